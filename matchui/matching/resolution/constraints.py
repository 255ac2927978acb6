"""The one-to-one and cycle constraints on a network of links."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse, groupby, islice, product

import numpy as np
from scipy import sparse

from matchui.matching.links import Conflict
from matchui.matching.network import Ends, Network

MAX_CONFLICTS = 500
"""Of each kind."""


class Partners(dict[int, dict[int, list[int]]]):
    """Each element's partners by their schema, worked out when they are first asked for."""

    def __init__(self, network: Network, links: Sequence[Ends]) -> None:
        size, ends = len(network.names), np.array(links, np.intp).reshape(-1, 2).T
        one_way = sparse.csr_array((np.ones(len(links)), tuple(ends)), (size, size))
        self.graph, self._schema_of = (one_way + one_way.T).sorted_indices(), network.schema_of.tolist()

    def __missing__(self, element: int) -> dict[int, list[int]]:
        partners = self.graph.indices[self.graph.indptr[element] : self.graph.indptr[element + 1]].tolist()
        self[element] = {schema: list(own) for schema, own in groupby(partners, self._schema_of.__getitem__)}
        return self[element]


def one_to_one(slots: np.ndarray, scores: np.ndarray, accepted: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Keep the fixed accepted links, and then each best link whose two slots are still free."""
    kept = accepted & fixed
    taken = set(slots[:, kept].ravel().tolist())
    rows = np.flatnonzero(accepted & ~fixed)
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    for row, both in zip(rows.tolist(), slots[:, rows].T.tolist(), strict=True):
        if taken.isdisjoint(both):
            taken.update(both)
            kept[row] = True
    return kept


def find_conflicts(
    network: Network, links: Sequence[Ends], meant: frozenset[Ends] = frozenset()
) -> list[Conflict]:
    """The conflicts among these links. Where there are too many, those of the earlier links are given.

    Links that are `meant` as they are make no conflict among themselves.
    """
    partners = Partners(network, links)
    crowded = _in_crowded_components(network, partners.graph)
    suspects = [ends for ends in links if crowded[ends[0]]]
    found = {"one-to-one": _rivals(network, suspects, partners), "cycle": _broken_cycles(suspects, partners)}
    conflicts = []
    for kind in "one-to-one", "cycle":
        groups = ([(min(ends), max(ends)) for ends in group] for group in found[kind])
        for group in islice(filterfalse(meant.issuperset, groups), MAX_CONFLICTS):
            conflicts.append(Conflict(kind, tuple(network.pair(*ends) for ends in group)))
    return conflicts


def _in_crowded_components(network: Network, graph: sparse.csr_array) -> list[bool]:
    """For each element. Only a component with two elements of one schema can hold a conflict."""
    from scipy.sparse.csgraph import connected_components  # `matchui match` has no use for it.

    component = connected_components(graph, directed=False)[1]
    places, counts = np.unique(network.slot(component, network.schema_of), return_counts=True)
    return np.isin(component, places[counts > 1] // len(network.schemas)).tolist()


def _rivals(network: Network, links: list[Ends], partners: Partners) -> Iterator[list[Ends]]:
    """An element with several partners in one schema."""
    seen = set()
    for ends in links:
        for element, partner in (ends, ends[::-1]):
            schema = int(network.schema_of[partner])
            rivals = partners[element][schema]
            if len(rivals) > 1 and (element, schema) not in seen:
                seen.add((element, schema))
                yield [(element, rival) for rival in rivals]


def _broken_cycles(links: list[Ends], partners: Partners) -> Iterator[list[Ends]]:
    """A walk through three schemas that comes back to another element than the one it left."""
    for one, other in links:
        for schema in sorted(partners[one].keys() & partners[other].keys()):
            starts, stops = partners[one][schema], partners[other][schema]
            for start, stop in product(starts, stops):
                if start not in stops and stop not in starts:
                    yield [(start, one), (one, other), (other, stop)]
