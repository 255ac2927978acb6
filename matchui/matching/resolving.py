"""The one way from a proposal, rules, weights and the decision log to the mapping."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from experts import Fusion
from matchui.matching.advice.model import Advice
from matchui.matching.links import Conflict, End, Entry, Link, Pair
from matchui.matching.memory import Recollection
from matchui.matching.reconciliation import Reconciliation
from matchui.matching.resolution.candidates import Snapshot
from matchui.matching.rules import RuleBook
from matchui.schemas.model import Schema


@dataclass(frozen=True)
class Inputs:
    """All that the mapping depends on beside the log. `Reconciliation` says what each means."""

    schemas: list[Schema]
    proposal: bytes
    suggestions: Mapping[Pair, float]
    rules: RuleBook
    strict: bool
    answers_needed: int = 0
    fusion: Fusion | None = None
    known: Mapping[Pair, bool] | None = None
    recollections: Sequence[Recollection] = ()
    advice: Sequence[Advice] = ()
    out_of_scope: frozenset[End] = frozenset()

    @cached_property
    def _ids(self) -> dict[str, set[str]]:
        return {schema.name: {"", *schema.by_id} for schema in self.schemas}

    def holds(self, pair: Pair) -> bool:
        return all(id in self._ids.get(schema, ()) for schema, id in (pair.source, pair.target))

    def start(self) -> Reconciliation:
        work = Reconciliation.resume(
            self.schemas,
            self.proposal,
            strict=self.strict,
            answers_needed=self.answers_needed,
            fusion=self.fusion,
            known=self.known,
        )
        work.put_out_of_scope(
            (schema, id) for schema, id in self.out_of_scope if id in self._ids.get(schema, ())
        )
        work.remember(self.recollections)
        work.use_rules(self.rules)
        work.suggest({pair: value for pair, value in self.suggestions.items() if self.holds(pair)})
        work.advise(self.advice)
        return work


@dataclass(frozen=True)
class Seen:
    """What a copy of a resolution's links holds."""

    origin: int
    """A hash of the inputs that a snapshot takes for granted."""
    snapshot: Snapshot
    slots: set[Pair]


@dataclass(frozen=True)
class Changes:
    links: list[Link]
    """It always holds those that people answered on."""
    gone: list[Pair] | None
    """None if `links` holds all, and so every other has gone."""
    seen: Seen


class Resolution:
    """Each part is worked out when it is first read."""

    def __init__(self, inputs: Inputs, log: Iterable[Entry]) -> None:
        self.work = inputs.start()
        self.work.record(*log)
        self._origin = hash((inputs.proposal, *inputs.recollections))

    @cached_property
    def links(self) -> list[Link]:
        """The candidates, and then each slot on which someone said "no match"."""
        return self.work.candidates() + self.work.no_matches()

    @cached_property
    def accepted(self) -> list[Link]:
        return self.work.links()

    @cached_property
    def conflicts(self) -> list[Conflict]:
        return self.work.conflicts(open_only=True)

    def changes(self, seen: Seen | None) -> Changes:
        """Of `links`. One that is in a conflict, or was, counts as changed."""
        seen = seen if seen and seen.origin == self._origin else None
        in_conflict = (pair for conflict in self.conflicts for pair in conflict.pairs)
        links, gone, snapshot = self.work.changes(seen.snapshot if seen else None, in_conflict)
        no_matches = self.work.no_matches()
        now = Seen(self._origin, snapshot, {link.pair for link in no_matches})
        return Changes(links + no_matches, [*gone, *seen.slots - now.slots] if seen else None, now)
