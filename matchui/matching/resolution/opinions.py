"""What people say now: each reviewer's last word, and the owners' rulings and choices."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import log

from matchui.matching.lineage import Lineage
from matchui.matching.links import (
    LIKELY,
    Answer,
    Choice,
    Conversion,
    End,
    Entry,
    Link,
    Pair,
    stated_relations,
)


class Opinions:
    """`table_of` names the table of a column, since each source table has a chosen source of its own."""

    def __init__(
        self, entries: Iterable[Entry], lineage: Lineage, table_of: Callable[[End], str] = lambda end: ""
    ) -> None:
        self._lineage, self._table_of = lineage, table_of
        self.on_pairs: dict[Pair, dict[str, Answer]] = {}
        self.on_slots: dict[Pair, dict[str, Answer]] = {}
        self.rulings: dict[Pair, Answer] = {}
        self._yeses = defaultdict[tuple[Pair, str], set[Pair]](set)
        self._choices: dict[tuple[Pair, str], Pair] = {}
        self._chosen: set[Pair] = set()
        self._conversions: dict[Pair, Conversion] = {}
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> list[Pair]:
        """Returns the pairs on which a "no match" takes back its reviewer's yes."""
        pair, says = entry
        if isinstance(says, Choice):
            place = pair.turned().onto(""), self._table_of(pair.source)
            self._chosen.discard(self._choices.get(place, pair))
            self._chosen.add(pair)
            self._choices[place] = pair
        elif isinstance(says, Conversion):
            self._conversions[pair] = says
        elif pair.is_slot:
            return self._add_no_match(pair, says)
        else:
            key = pair.undirected()
            self._add_verdict(key, says if key == pair else says.turned())
        return []

    @property
    def annotated(self) -> set[Pair]:
        """The pairs that an owner has chosen as a source, or given a conversion."""
        return self._chosen | self._conversions.keys()

    def withdraw(self, pair: Pair, reviewer: str) -> None:
        if not _remove(self.on_pairs, pair.undirected(), reviewer):
            for slot in pair.slots:
                _remove(self.on_slots, slot, reviewer)

    def covers(self, no_match: Answer, other: End) -> bool:
        return self._lineage.added(other) <= no_match.seen_version

    def last_words(self, pair: Pair) -> dict[str, Answer]:
        """By reviewer, rulings aside. Where both ends are said to have no match, the surer answer stands."""
        said: dict[str, Answer] = {}
        if self.on_slots:
            for slot, other in zip(pair.slots, (pair.target, pair.source), strict=True):
                for reviewer, answer in self.on_slots.get(slot, {}).items():
                    if (
                        self.covers(answer, other)
                        and answer.confidence >= said.get(reviewer, answer).confidence
                    ):
                        said[reviewer] = answer
        key = pair.undirected()
        for reviewer, answer in self.on_pairs.get(key, {}).items():
            answer = answer if key == pair else answer.turned()
            said[reviewer] = replace(answer, repeated=True) if reviewer in said else answer
        return dict(sorted(said.items()))

    def on(self, pair: Pair) -> tuple[Answer, ...]:
        """Each reviewer's last word in this direction. A ruling comes last, in place of its owner's answer."""
        said, key = self.last_words(pair), pair.undirected()
        if ruling := self.rulings.get(key):
            said.pop(ruling.reviewer, None)
            said[ruling.reviewer] = ruling if key == pair else ruling.turned()
        return tuple(said.values())

    def describe(self, link: Link) -> Link:
        """Adds all that people say of a link but its verdict."""
        pair = link.pair
        said = self.on(pair) if link.by_people else ()
        chosen = [way for way in (pair, pair.turned()) if link.accepted and way in self._chosen]
        conversion = self._conversions.get(pair)
        if back := self._conversions.get(pair.turned()):
            conversion = conversion or back.turned()
        if not (said or chosen or conversion):
            return link
        return replace(
            link,
            said=said,
            relation=next(iter(stated_relations(said)), "exact"),
            decided=max((answer.day for answer in said if answer.day), default=None),
            chosen_for=tuple(sorted(way.target_schema for way in chosen)),
            conversion=conversion,
        )

    def foresee(self, link: Link) -> Link:
        """A link's state by these opinions alone, before they are weighed and learned from."""
        link, said = unanswered(link), self.on(link.pair)
        if not said:
            return self.describe(link)
        if said[-1].ruling:
            link = replace(link, origin="owner", accepted=said[-1].verdict)
        else:
            lead = sum(_weight(answer) if answer.verdict else -_weight(answer) for answer in said)
            link = replace(link, origin="reviewers", accepted=lead > 0 if lead else link.prior >= 0.5)
        return self.describe(replace(link, follows_from=""))

    def _add_verdict(self, pair: Pair, answer: Answer) -> None:
        earlier = (
            self.rulings.get(pair) if answer.ruling else self.on_pairs.get(pair, {}).get(answer.reviewer)
        )
        if earlier:
            kept = earlier.relation if answer.verdict and earlier.verdict else ""
            answer = replace(answer, relation=answer.relation or kept, repeated=True)
        if answer.ruling:
            self.rulings[pair] = answer
            return
        self.on_pairs.setdefault(pair, {})[answer.reviewer] = answer
        for slot in pair.slots if answer.verdict else ():
            self._yeses[slot, answer.reviewer].add(pair)

    def _add_no_match(self, slot: Pair, answer: Answer) -> list[Pair]:
        reviewer, withdrawn = answer.reviewer, []
        for pair in sorted(self._yeses.pop((slot, reviewer), ())):
            standing = self.on_pairs.get(pair, {}).get(reviewer)
            if standing and standing.verdict:
                _remove(self.on_pairs, pair, reviewer)
                withdrawn.append(pair)
        said = self.on_slots.setdefault(slot, {})
        said[reviewer] = replace(answer, repeated=True) if withdrawn or reviewer in said else answer
        return withdrawn


def unanswered(link: Link) -> Link:
    """The link with no trace of what people said of it."""
    if link.by_people:
        link = replace(link, origin="machine", probability=link.prior, accepted=link.prior >= LIKELY)
    return replace(link, said=(), relation="exact", decided=None, chosen_for=(), conversion=None)


def _weight(answer: Answer) -> float:
    confidence = min(max(answer.confidence, 0.5), 0.99)
    return log(confidence / (1 - confidence))


def _remove(answers: dict[Pair, dict[str, Answer]], pair: Pair, reviewer: str) -> bool:
    removed = answers.get(pair, {}).pop(reviewer, None)
    if removed and not answers[pair]:
        del answers[pair]
    return removed is not None
