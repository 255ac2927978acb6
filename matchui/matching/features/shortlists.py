"""The few plausible partners of each element in each other schema, with their similarities."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from matchui.matching.features.element_features import ElementFeatures
from matchui.matching.features.similarities import Columns, Comparison
from matchui.matching.features.twins import twins
from matchui.matching.network import Network
from matchui.matching.ranking import ranks
from matchui.matching.text.learned_synonyms import rewording

LENGTH = 10
"""Partners kept for each element of the smaller schema. The larger one's elements share as many."""
MIN_LENGTH = 2
FAMILIES, A_FAMILY = 12, 3
"""Beside those, a table or group is paired with so many others, and its parts keep so many partners in each."""
MOST_LINKS = 1_200_000
"""In a network so large that its shortlists would hold more than about this, they are shorter."""
BLOCK_CELLS = 1_000_000
PARTS, PARTED_CELLS = 4, 8_000_000
"""Two schemas with more pairs than this are compared in so many parts, which workers can share."""
ROUGH = {
    "name words": 0.2,
    "name meaning": 0.1,
    "labels shared": 0.2,
    "whole meaning": 0.3,
    "path meaning": 0.15,
    "path words least": 0.15,
    "path words most": 0.15,
    "content meaning": 0.15,
    "value rare overlap": 0.2,
    "value meaning": 0.1,
    "value distribution": 0.3,
}
"""The weights of the rough score that picks the shortlists."""


@dataclass(frozen=True)
class Shortlist:
    """Links as parallel arrays, with a named column for each thing known about them."""

    sources: np.ndarray
    targets: np.ndarray
    columns: Columns

    def take(self, rows: np.ndarray) -> "Shortlist":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return Shortlist(self.sources[rows], self.targets[rows], columns)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.sources for part in parts]),
            np.concatenate([part.targets for part in parts]),
            {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns},
        )


class Batch(NamedTuple):
    """Some rows of one schema, and a run of the schemas that it is matched with."""

    one: int
    others: range
    rows: range


def batches(network: Network) -> list[Batch]:
    """Small schemas are compared many at a time, and two large ones in a few parts."""
    runs: defaultdict[int, list[range]] = defaultdict(list)
    for one, other in network.pairs:
        last = runs[one][-1] if runs[one] else range(0)
        if last.stop == other and _cells(network, one, range(last.start, other + 1)) <= BLOCK_CELLS:
            runs[one][-1] = range(last.start, other + 1)
        else:
            runs[one].append(range(other, other + 1))
    found = []
    for one, run in ((schema, run) for schema in runs for run in runs[schema]):
        start, stop = network.starts[one : one + 2].tolist()
        step = math.ceil((stop - start) / (PARTS if _cells(network, one, run) > PARTED_CELLS else 1))
        found += [Batch(one, run, range(at, min(at + step, stop))) for at in range(start, stop, step)]
    return found


def _cells(network: Network, one: int, others: range) -> int:
    width = network.starts[others.stop] - network.starts[others.start]
    return len(network.schemas[one].elements) * int(width)


def shortlist(features: ElementFeatures, batch: Batch) -> Shortlist:
    """Compares a block of rows at a time, so that memory does not grow with the number of pairs."""
    one, others, starts = batch.one, batch.others, features.network.starts
    columns = slice(starts[others.start], starts[others.stop])
    twin_of = np.array([twins(features.twin_keys[one], features.twin_keys[other]) for other in others])
    twin_of = np.where(twin_of < 0, -1, twin_of + starts[others.start : others.stop, None])
    step = max(1, BLOCK_CELLS // (columns.stop - columns.start))
    blocks, leading = [], np.zeros((0, columns.stop - columns.start), np.float32)
    for start in batch.rows[::step]:
        rows = slice(start, min(start + step, batch.rows.stop))
        own_twins = twin_of[:, rows.start - starts[one] : rows.stop - starts[one]]
        block, leading = _block(features, rows, columns, own_twins, leading)
        blocks.append(block)
    links = _best(features, Shortlist.join(blocks))
    links.columns["usual rewording"] = np.zeros(len(links.sources), np.float32)
    for other in others:
        at = np.flatnonzero(features.network.schema_of[links.targets] == other)
        names = features.name_numbers[links.sources[at]], features.name_numbers[links.targets[at]]
        links.columns["usual rewording"][at] = rewording(features.frames[one], features.frames[other], *names)
    return links


def merged(features: ElementFeatures, batches: Sequence[Batch], found: Sequence[Shortlist]) -> Shortlist:
    """From the shortlist of each batch."""
    wholes = []
    for _, alike in groupby(zip(batches, found, strict=True), lambda each: (each[0].one, each[0].others)):
        parts = [links for _, links in alike]
        wholes.append(_best(features, Shortlist.join(parts)) if parts[1:] else parts[0])
    links = Shortlist.join(wholes)
    del links.columns["in likely family"]
    return links


def _block(
    features: ElementFeatures, rows: slice, columns: slice, twin_of: np.ndarray, leading: np.ndarray
) -> tuple[Shortlist, np.ndarray]:
    """`leading` has each column's best rough scores in the blocks before. It is returned with this block's."""
    comparison, structure = Comparison(features, rows, columns), features.structure
    least = np.full_like(comparison.matrices["name words"], 0.01)
    rough = sum((weight * comparison.matrices[name] for name, weight in ROUGH.items()), least)
    rough[np.not_equal.outer(structure.inner[rows], structure.inner[columns])] *= 0.7
    # Between ontologies, a class is never a property.
    ontological = np.outer(structure.ontological[rows], structure.ontological[columns])
    rough[ontological & np.not_equal.outer(structure.classes[rows], structure.classes[columns])] = 0
    likely, in_family, twinned = np.zeros((3, *rough.shape), bool)
    so_far = np.vstack([leading, rough])
    most_families = min(FAMILIES, (_room(features.network) - LENGTH) // A_FAMILY)
    for span, per_source, per_target in _spans(features.network, rows, columns):
        by_target = _top(so_far[:, span].T, per_target).T[len(leading) :]
        if len(leading) >= per_target:
            by_target &= rough[:, span] > leading[-per_target, span]
        likely[:, span] = _top(rough[:, span], per_source) | by_target
        families = structure.family[columns][span]
        if (
            most_families > 0
            and structure.held[rows].any()
            and not structure.flat[columns][span][0]
            and np.ptp(families)
        ):
            alike = comparison.matrices["family meaning"][:, span]
            in_family[:, span] = _top_by_family(rough[:, span], alike, families, most_families)
    schemas, sources = np.nonzero(twin_of >= 0)
    twinned[sources, twin_of[schemas, sources] - columns.start] = True
    at = np.nonzero(((likely | in_family) & (rough > 0)) | twinned)
    i, j = at[0] + rows.start, at[1] + columns.start
    picked = {"rough": rough[at], "twins": twinned[at], "in likely family": in_family[at]}
    return Shortlist(i, j, comparison.cells(i, j) | picked), np.sort(so_far, axis=0)[-2 * LENGTH :]


def _spans(network: Network, rows: slice, columns: slice) -> Iterator[tuple[slice, int, int]]:
    """The columns of each schema in a block, and how many partners a row and a column keep there."""
    height = len(network.schemas[network.schema_of[rows.start]].elements)
    for other in range(network.schema_of[columns.start], network.schema_of[columns.stop - 1] + 1):
        start, stop = (network.starts[other : other + 2] - columns.start).tolist()
        yield slice(start, stop), *_lengths(height, stop - start, _room(network))


def _best(features: ElementFeatures, links: Shortlist) -> Shortlist:
    """Each block of rows has brought its own best for every column. Only the best of all stay."""
    network = features.network
    sizes, schemas = np.diff(network.starts).tolist(), network.schema_of[links.targets]
    height = sizes[network.schema_of[links.sources[0]]] if len(schemas) else 1
    lengths = np.array([_lengths(height, width, _room(network)) for width in sizes])[schemas].T
    places = [ranks(slots, links.columns["rough"]) for slots in network.slots(links.sources, links.targets)]
    return links.take(
        (places < lengths).any(axis=0) | links.columns["twins"] | links.columns["in likely family"]
    )


@lru_cache(maxsize=1)
def _room(network: Network) -> int:
    """How many links a source element can have in each other schema."""
    return max(
        MOST_LINKS // sum(len(network.schemas[one].elements) for one, _ in network.pairs), MIN_LENGTH + 1
    )


def _lengths(height: int, width: int, room: int) -> tuple[int, int]:
    return _length(height, width, room), _length(width, height, room)


def _length(own: int, other: int, room: int) -> int:
    most = min(2 * LENGTH if other > 3 * own else LENGTH, other // 3, room)
    return max(MIN_LENGTH, min(round(LENGTH * other / own), most))


def _top(scores: np.ndarray, count: int) -> np.ndarray:
    count = min(count, scores.shape[1])
    chosen = np.zeros(scores.shape, bool)
    chosen[np.arange(len(scores))[:, None], np.argpartition(-scores, count - 1, axis=1)[:, :count]] = True
    return chosen


def _top_by_family(rough: np.ndarray, alike: np.ndarray, families: np.ndarray, most: int) -> np.ndarray:
    """For each row: its best partners in each of the families that are most like its own."""
    _, first, numbers = np.unique(families, return_index=True, return_inverse=True)
    i, j = np.nonzero((_top(alike[:, first], most) & (alike[:, first] > 0))[:, numbers])
    best = ranks(i * len(first) + numbers[j], rough[i, j]) < A_FAMILY
    chosen = np.zeros(rough.shape, bool)
    chosen[i[best], j[best]] = True
    return chosen
