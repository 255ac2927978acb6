"""What is known of a source table and its columns, and the form in which a conversion is proposed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from matchui.schemas import Element, Schema
from matchui.schemas.building.values import MISSING
from matchui.transform.sources import MAX_VALUES, Source, Table
from matchui.transform.steps import Step

MARKERS = {marker for marker in MISSING if marker and "inf" not in marker}


class Option(NamedTuple):
    """One way to convert a column. Where there are several, a person must choose."""

    steps: tuple[Step, ...] = ()
    key: str = ""
    label: str = ""
    question: str = ""

    def then(self, other: "Option") -> "Option":
        return Option(
            self.steps + other.steps,
            "-".join(filter(None, (self.key, other.key))),
            ", ".join(filter(None, (self.label, other.label))),
            f"{self.question} {other.question}".strip(),
        )


@dataclass(frozen=True)
class Observed:
    element: Element
    counts: Sequence[tuple[str, int]]
    """Its commonest values, as written."""
    separator: str = ","

    @cached_property
    def markers(self) -> list[str]:
        """Such as NA."""
        return sorted({value.strip() for value, _ in self.counts if value.strip().lower() in MARKERS})

    @cached_property
    def values(self) -> list[str]:
        return [text for value, _ in self.counts if (text := value.strip()) and text.lower() not in MARKERS]


@dataclass(frozen=True)
class ObservedTable:
    schema: Schema
    name: str
    source: Source | None
    _observed: dict[str, Observed] = field(default_factory=dict)

    @cached_property
    def rows(self) -> Table | None:
        return self.source.table(self.name) if self.source and self.source.has(self.name) else None

    @cached_property
    def columns(self) -> dict[str, Element]:
        return {element.name: element for element in self.schema.tables[self.name]}

    def observed(self, name: str) -> Observed:
        element = self.columns[name]
        if not self.rows:
            return Observed(element, element.values.common or [(option, 1) for option in element.options])
        if name not in self._observed:
            counts = self.rows.value_counts(name, MAX_VALUES)
            self._observed[name] = Observed(element, counts, self.rows.files[0].separator)
        return self._observed[name]

    def measure(self, names: Sequence[str], aggregate: str) -> float:
        """Of the columns as `s0`, `s1` and so on. It is 0 where there are no rows."""
        if not self.rows:
            return 0
        return (
            self.rows.query(f"SELECT {aggregate} FROM ({self.rows.select(names)}) WHERE fault IS NULL")[0][0]
            or 0
        )
