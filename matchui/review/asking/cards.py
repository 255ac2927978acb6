"""What the review page shows of an element beyond its description: its values, and their spread."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from matchui.matching import Pair
from matchui.projects.access import Access
from matchui.projects.models import StoredElement
from matchui.review.asking.surroundings import Surroundings
from matchui.review.models import ValueList
from matchui.review.values.columns import Declarations, options_of

MOST_VALUES = 120
FEW_VALUES = 12
"""Of a column with very many, such as ids and amounts."""
WIDEST_COLUMN, LONGEST_TEXT = 40, 200
BINS = 24


class Value(NamedTuple):
    text: str
    label: str
    rows: int
    spellings: set[str]
    """Two values are shared if they have one of these in common."""


class Spread(NamedTuple):
    name: str
    deciles: tuple[float, ...]
    heights: list[int]
    """In percent of the highest bin."""


@dataclass(frozen=True)
class Card:
    access: Access
    schema: str
    row: StoredElement
    declarations: Declarations | None = None
    source: "Card | None" = None
    """The card that this candidate is compared with."""

    @property
    def identity(self) -> tuple:
        """All that its looks depend on. A stored element never changes."""
        compared = (
            self.source.row.pk if self.source and (self.allowed or self.row.element.values.count) else None
        )
        shown = self.access.sees_values, compared, hash(tuple(self.allowed.items()))
        return self.access.project.pk.int, self.row.pk, self.schema, *shown

    @cached_property
    def allowed(self) -> Mapping[str, str]:
        element = self.row.element
        if self.declarations and self.declarations.kind(element) == ValueList.Kind.UPLOADED:
            return self.declarations.allowed(element, self.row.version_id)
        return options_of(element)

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(self.row.element.values.common) if self.access.sees_values else {}

    @cached_property
    def values(self) -> list[Value]:
        """The commonest that it holds, then the others that it allows."""
        allowed, counts = self.allowed, self.counts
        folded = {text: " ".join(text.casefold().split()) for text in counts | dict(allowed)}
        lead = _leading_word(list(folded.values()))
        found = []
        for text, plain in folded.items():
            label = allowed.get(text, "")
            spellings = {plain, plain.removeprefix(lead), label.casefold()} - {""}
            found.append(Value(text, label, counts.get(text, 0), spellings))
        return found

    @cached_property
    def spellings(self) -> set[str]:
        return set().union(*(value.spellings for value in self.values))

    @cached_property
    def listed(self) -> list[Value]:
        """Those that the source has too come first."""
        values, summary = self.values, self.row.element.values
        if self.source:
            values = sorted(values, key=self._is_shared, reverse=True)
        codes = summary.distinct == len(summary.common) and not (
            self.deciles and summary.distinct > FEW_VALUES
        )
        return values[: MOST_VALUES if self.allowed or codes else FEW_VALUES]

    @property
    def width(self) -> int:
        """In letters, of a column that holds most of its values on one line."""
        lengths = sorted(len(value.text) + len(value.label) for value in self.listed)
        return min(lengths[len(lengths) * 3 // 4], WIDEST_COLUMN)

    @property
    def unlisted(self) -> int:
        return max(len(self.values), self.row.element.values.distinct if self.counts else 0) - len(
            self.listed
        )

    @cached_property
    def shared(self) -> list[int]:
        """The places, in the source's list, of the values that this element has too."""
        listed = self.source.listed if self.source else []
        return [place for place, value in enumerate(listed) if value.spellings & self.spellings]

    @property
    def items(self) -> SafeString:
        """A template's loop takes ten times as long, and a question has hundreds of these."""
        most = max(self.counts.values(), default=0)
        return format_html_join(
            "",
            '<li class="{}" style="--share: {}"><span>{} <small>{}</small></span> <small>{}</small></li>',
            (
                (
                    "shared" * self._is_shared(value),
                    round(value.rows / most, 2) if most > 1 else 0,
                    _clipped(value.text),
                    _clipped(value.label),
                    f"{value.rows:,}" if value.rows and most > 1 else "",
                )
                for value in self.listed
            ),
        )

    @property
    def spreads(self) -> list[Spread]:
        """Its own and, on the same scale, the source's."""
        cards = [card for card in (self, self.source) if card and card.deciles] if self.deciles else []
        ends = [number for card in cards for number in card.deciles]
        return [
            Spread(card.row.element.name, card.deciles, histogram(card.deciles, min(ends), max(ends)))
            for card in cards
        ]

    @property
    def deciles(self) -> tuple[float, ...]:
        deciles = self.row.element.values.quantiles if self.access.sees_values else ()
        return deciles if len(set(deciles)) > 1 else ()

    @property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.access.project.pk, self.row)

    def _is_shared(self, value: Value) -> bool:
        return bool(self.source and value.spellings & self.source.spellings)


def histogram(deciles: Sequence[float], low: float, high: float) -> list[int]:
    """An estimate: each tenth of the values is spread evenly over the bins between its two deciles."""
    span = Fraction(high) - Fraction(low)  # As a float, it could overflow.
    places = [min(BINS - 1, int((Fraction(number) - Fraction(low)) / span * BINS)) for number in deciles]
    mass = [0.0] * BINS
    for first, last in pairwise(places):
        for place in range(first, last + 1):
            mass[place] += 1 / (last + 1 - first)
    return [ceil(each / max(mass) * 100) for each in mass]


def _leading_word(texts: list[str]) -> str:
    """With its space, the word that most of them begin with: "Stage II" among stages is "II" too."""
    leads = Counter(text.partition(" ")[0] for text in texts if " " in text)
    return next((f"{word} " for word, count in leads.most_common(1) if count > max(1, len(texts) / 2)), "")


def _clipped(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"


def cards_for(
    access: Access, pair: Pair, source: StoredElement, candidates: Iterable[StoredElement]
) -> tuple[Card, list[Card]]:
    project, left = access.project, Card(access, pair.source_schema, source)
    declarations = Declarations(project, project.target) if pair.target_schema == project.target else None
    return left, [Card(access, pair.target_schema, row, declarations, left) for row in candidates]
