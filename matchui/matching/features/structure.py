"""How the elements of a network's schemas relate, in terms that fit trees, tables and ontologies alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse

from matchui.matching.features.keys import referenced_tables
from matchui.matching.network import Network
from matchui.schemas.model import Element, Schema

ONTOLOGY_KINDS = ("class", "object property", "data property")
MAX_RELATED = 8

Related = Iterable[Sequence[str]]
"""For each element of a schema, the ids of some others."""


def holders(element: Element) -> tuple[str, ...]:
    """What an element is a part of. A superclass is no holder: it does not qualify its subclass's name."""
    if element.kind in ONTOLOGY_KINDS:
        return element.domain[:MAX_RELATED]
    return () if element.parent is None else (element.parent,)


class Structure:
    """Each relation is a square matrix with a 1 from an element to each related one."""

    def __init__(self, network: Network) -> None:
        self._network = network
        elements = network.elements
        self.holders = self._relation(lambda schema: map(holders, schema.elements))
        self.ranges = self._relation(_ranges)
        self.broader = self._relation(lambda schema: (element.broader for element in schema.elements))
        self.inverses = self._relation(lambda schema: (element.inverse for element in schema.elements))
        self.previous = self._relation(_previous_siblings)
        self.ontological = np.array([element.kind in ONTOLOGY_KINDS for element in elements])
        self.classes = np.array([element.kind == "class" for element in elements])
        self.inner = (self.holders.sum(axis=0) > 0) | self.classes
        self.held = self.holders.sum(axis=1) > 0
        labels = np.array([element.label for element in elements], object)
        parts, wholes = self.holders.nonzero()
        unlike = np.bincount(wholes, labels[parts] != labels[wholes], len(elements))
        self.boxes = self.inner & ~self.ontological & (unlike == 0) & (labels != "")
        """A group whose parts all have its label is one field in several boxes, such as a range or a date."""
        self.refers = (self.ranges.sum(axis=1) > 0) & ~self.ontological
        groups = np.bincount(network.schema_of, self.inner)[network.schema_of]
        held_share = np.bincount(network.schema_of, self.held) / np.diff(network.starts)
        self.flat = ((groups <= 1) | (held_share < 0.5)[network.schema_of]) & ~self.ontological
        self.in_database = np.array([len(schema.tables) > 1 for schema in network.schemas])[network.schema_of]
        self.family = len(elements) + network.schema_of
        """Each element's first holder. Those without one share a number in each schema."""
        members = self.held & ~self.ontological
        self.family[members] = self.holders.indices[self.holders.indptr[:-1][members]]

    def _relation(self, related: Callable[[Schema], Related]) -> sparse.csr_array:
        number = self._network.element_number
        rows = [
            [number(schema.name, key) for key in keys[:MAX_RELATED] if key in schema.by_id]
            for schema in self._network.schemas
            for keys in related(schema)
        ]
        columns = np.array([column for row in rows for column in row], np.intp)
        starts = np.cumsum([0, *map(len, rows)])
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows),) * 2)


def _ranges(schema: Schema) -> Related:
    """A foreign key is to its table what a property is to its range."""
    tables = referenced_tables(schema)
    return ((tables[element.id],) if element.id in tables else element.range for element in schema.elements)


def _previous_siblings(schema: Schema) -> Related:
    last: defaultdict[str | None, tuple[str, ...]] = defaultdict(tuple)
    for element in schema.elements:
        yield () if element.kind in ONTOLOGY_KINDS else last[element.parent]
        last[element.parent] = (element.id,)
