"""How far a job is: every element that needs a partner in one of four states, table by table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

from matchui.matching.resolution.coverage import STATES, Row, Statuses, counterparts, coverage
from matchui.review.mapping import current
from matchui.schemas import Schema
from matchui.workbench.grid.sides import PROBLEMS, Sides, is_table


@dataclass(frozen=True)
class Tally:
    schema: str = ""
    table: str = ""
    """Its id. Empty for a whole schema."""
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def states(self) -> list[tuple[str, str, int]]:
        return [(name, label, self.counts[name]) for name, label in STATES.items()]

    @property
    def size(self) -> int:
        return self.counts.total()

    @property
    def settled(self) -> int:
        return self.counts["confirmed"] + self.counts["no-match"]

    @property
    def linked(self) -> int:
        return self.counts["confirmed"] + self.counts["proposed"]

    @property
    def query(self) -> str:
        """Opens its rows in the grid."""
        return urlencode({"schema": self.schema} | ({"table": self.table} if self.table else {}))


@dataclass(frozen=True)
class Progress:
    tables: list[Tally]
    """Those of the sources or, with no target, of all schemas."""
    target: Tally | None
    problems: list[tuple[str, str, int]]
    """The target's, each as the grid's name for it, its label and its number of rows."""

    @property
    def total(self) -> Tally:
        return Tally(counts=sum((each.counts for each in self.tables), Counter()))


def progress(sides: Sides) -> Progress:
    name, tables, target, marks = sides.access.project.target, list[Tally](), None, Counter[str]()
    found = Statuses(sides.states(current.EVERYTHING).values())
    for schema in sides.schemas:
        rows = [
            row
            for row in coverage(schema, counterparts(schema, sides.schemas, name), found)
            if not (is_table(schema, row.element) or sides.leaves_out(schema, row))
        ]
        if schema.name == name:
            target = Tally(name, counts=Counter(row.state for row in rows))
            problems_of = replace(sides, others=sides.counterparts).problems
            marks.update(mark for row in rows for mark in problems_of(row))
        else:
            tables += _by_table(schema, rows)
    problems = [(kind, label, marks[kind]) for kind, label in PROBLEMS.items() if marks[kind]]
    return Progress(tables, target, problems)


def _by_table(schema: Schema, rows: Iterable[Row]) -> Iterator[Tally]:
    counts = defaultdict[str, Counter[str]](Counter)
    for row in rows:
        counts[(row.element.parent or "") if len(schema.tables) > 1 else ""][row.state] += 1
    return (Tally(schema.name, table, each) for table, each in counts.items())
