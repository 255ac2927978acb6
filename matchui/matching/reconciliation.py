"""The loop that the browser, the command line and the benchmarks share: propose, ask, answer."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from experts import Fusion, Reliability
from matchui.matching.advice.model import Advice
from matchui.matching.advice.on_links import Advised
from matchui.matching.lineage import Lineage
from matchui.matching.links import Answer, Conflict, End, Entry, Link, Outlook, Pair
from matchui.matching.loops import loop_class
from matchui.matching.memory.finding import Recollection
from matchui.matching.memory.weighing import Memory
from matchui.matching.methods import propose
from matchui.matching.network import Ends, Network
from matchui.matching.proposal import Progress, Proposal, Settings
from matchui.matching.resolution.candidates import Candidates, Snapshot
from matchui.matching.resolution.constraints import find_conflicts
from matchui.matching.resolution.evidence import OWNER, Tally
from matchui.matching.resolution.opinions import Opinions
from matchui.matching.resolution.question_order import Questions
from matchui.matching.resolution.routing import Route
from matchui.matching.resolution.states import State
from matchui.matching.rules import RuleBook
from matchui.matching.rules.analysis import Analysis, Preview, compare
from matchui.matching.rules.cases import Cases, Features, features_of
from matchui.matching.rules.evaluation import Conclusions
from matchui.matching.rules.reach import reach
from matchui.matching.rules.recall import Recalled
from matchui.matching.sharing import Share, alone
from matchui.schemas.display import Listing, library_of
from matchui.schemas.errors import InputError
from matchui.schemas.model import Schema
from matchui.schemas.reading import as_schemas

LINK_COLUMNS = (*Pair._fields, "probability", "accepted", "origin", "relation")


class Reconciliation:
    """The machine's proposal, the rules and people's answers. The mapping follows from them when it is read.

    `schemas` may also hold whatever `read_schema` takes, and be a dict that names them.
    `target` names one schema that the others map onto, and `pairs` limits the work to those pairs of schemas.
    With `strict` the machine gives no element two partners in one schema. `model` is a folder that holds the
    embedding model. `progress` is called with the fraction done and what is being done. `method` is one of
    METHODS, and `Settings` says what `glossary`, `labels`, `base`, `word_vectors` and `share` hold.

    `loop` is one of LOOPS. A link that has been asked about stays open until `answers_needed` reviewers have
    answered it or, with 0, while doubt remains. `fusion` weighs the answers. `known` truths teach it who is
    reliable, and never set a link's state.
    """

    def __init__(
        self,
        schemas: Iterable[Any] | Mapping[str, Any],
        target: str | None = None,
        pairs: Iterable[tuple[str, str]] | None = None,
        seed: int = 0,
        *,
        strict: bool = False,
        progress: Progress | None = None,
        method: str = "auto",
        model: Path | None = None,
        glossary: str = "",
        labels: Mapping[Pair, bool] | None = None,
        base: str | Iterable[Pair] = "coma",
        word_vectors: Path | None = None,
        share: Share = alone,
        loop: str = "default",
        answers_needed: int = 0,
        fusion: Fusion | None = None,
        known: Mapping[Pair, bool] | None = None,
    ) -> None:
        settings = Settings(
            seed, model, progress or Settings.progress, glossary, labels or {}, base, word_vectors, share
        )
        chosen, network = loop_class(loop), Network(as_schemas(schemas), target, pairs)
        _check(answers_needed)
        proposal = chosen.prepare(propose(method, network, settings), settings)
        self._start(replace(proposal, loop=loop, glossary=glossary), strict, answers_needed, fusion, known)

    @classmethod
    def resume(
        cls,
        schemas: Iterable[Schema],
        data: bytes,
        *,
        strict: bool = False,
        answers_needed: int = 0,
        fusion: Fusion | None = None,
        known: Mapping[Pair, bool] | None = None,
    ) -> Self:
        """Take up what `dump` gave, in the same loop and with no answers."""
        _check(answers_needed)
        work = cls.__new__(cls)
        work._start(Proposal.load(schemas, data), strict, answers_needed, fusion, known)
        return work

    def _start(
        self,
        proposal: Proposal,
        strict: bool,
        answers_needed: int,
        fusion: Fusion | None,
        known: Mapping[Pair, bool] | None,
    ) -> None:
        self._proposal = self._unaided = proposal
        self._memory = Memory(proposal.network, ())
        self._network = network = proposal.network
        self._loop = loop_class(proposal.loop)(proposal)
        self._strict, self._answers_needed, self._fusion = strict, answers_needed, fusion or Fusion()
        self._known: dict[Ends, bool] = {}
        for pair, truth in (known or {}).items():
            with suppress(InputError):  # A reference may cover more schemas than the work does.
                self._known[network.ends(Pair(*pair))] = truth
        self._opinions = Opinions((), Lineage.of(network.schemas), network.table_of)
        self._suggestions: dict[Ends, float] = {}
        self._recalled: set[Ends] = set()
        self._rules = RuleBook()
        self._advice: tuple[Advice, ...] = ()
        self._brought: set[Ends] = set()
        self._out_of_scope: list[int] = []

    @property
    def schemas(self) -> list[Schema]:
        return self._network.schemas

    @property
    def target(self) -> str | None:
        return self._network.target

    def _repr_html_(self) -> str:
        return self.links()._repr_html_()

    def dump(self) -> bytes:
        """The machine's proposal, without the answers."""
        return self._unaided.dump()

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about how the proposal was made."""
        return self._proposal.notes

    @property
    def reliability(self) -> Mapping[str, Reliability]:
        return self._tally.reliability

    @property
    def fusion(self) -> Fusion:
        """Fitted to the answers so far."""
        return self._tally.fusion

    def record(self, *entries: Entry) -> None:
        """Take in entries of the decision log, oldest first."""
        network = self._network
        for entry in entries:
            (network.slot_number if entry.pair.is_slot else network.ends)(
                entry.pair
            )  # An unknown name raises.
            self._opinions.add(entry)
        self._forget()

    def answer(
        self,
        link: Link | Pair,
        verdict: bool,
        confidence: float = 1.0,
        *,
        reviewer: str = "",
        seconds: float | None = None,
        relation: str = "",
    ) -> None:
        """Record a verdict and the confidence that it is right, in place of this reviewer's earlier one."""
        answer = Answer("yes" if verdict else "no", reviewer, confidence, relation, seconds=seconds)
        self.record(Entry(_pair_of(link), answer))

    def no_match(
        self, schema: str, element: str, other_schema: str, confidence: float = 1.0, *, reviewer: str = ""
    ) -> None:
        """Record that an element has no partner in the other schema. A later yes stands over it."""
        self.record(Entry(Pair(schema, element, other_schema, ""), Answer("no_match", reviewer, confidence)))

    def settle(self, link: Link | Pair, verdict: bool) -> None:
        """Record an owner's ruling, which stands over all answers and shows who answered well."""
        self.record(Entry(_pair_of(link), Answer("yes" if verdict else "no", OWNER, ruling=True)))

    def recall(self, links: Iterable[Link]) -> None:
        """Take a resolved mapping as it stands, in place of its log, to try rules on it. Nothing is learned."""
        by_ends = {self._network.ends(link): link for link in links}
        self._loop = Recalled(self._proposal, by_ends, self._loop.one_to_one)
        self._recalled = set(by_ends)
        for link in by_ends.values():
            if link.by_people:
                self.settle(link, link.accepted)
        self._forget()

    def suggest(self, probabilities: Mapping[Pair, float]) -> None:
        """Take another tool's links as proposals: likely, but open to question."""
        self._suggestions = {self._network.ends(pair): value for pair, value in probabilities.items()}
        self._forget()

    def advise(self, advice: Iterable[Advice]) -> None:
        """Take a language model's answers, in place of any others. They count as far as it earns trust."""
        self._advice = tuple(advice)
        self._forget()

    def put_out_of_scope(self, tables: Iterable[End]) -> None:
        """Neither propose nor ask about these tables, in place of any others, or their columns. Answers stand."""
        numbers = [self._network.element_number(*table) for table in tables]
        self._out_of_scope = [
            *numbers,
            *(part for table in numbers for part in self._network.parts.get(table, ())),
        ]
        self._forget()

    def remember(self, recollections: Iterable[Recollection]) -> None:
        """Take what people decided in earlier work, in place of any taken before, as evidence on the proposal."""
        recollections = list(recollections)
        self._memory = Memory(self._network, recollections)
        self._proposal = self._memory.inform(self._unaided) if recollections else self._unaided
        self._loop = loop_class(self._proposal.loop)(self._proposal)
        self._forget()

    def use_rules(self, book: RuleBook) -> None:
        """Put these rules, in place of any others, over the machine's probability and under people's answers."""
        self._rules = book
        self._brought = self._reach(book)
        self._forget()

    def desk(self, *pairs: Pair) -> Analysis:
        """For making and judging rules, as things are now. It can open these pairs even if they are unlisted."""
        work = self._also_with(map(self._network.ends, pairs))
        return Analysis(work._state, work._cases)

    def preview(self, book: RuleBook) -> Preview:
        """What would change if these were the rules."""
        work = self._also_with(self._reach(book))
        return compare(
            work._state,
            State(work._tally, self._loop, self._strict, Conclusions(book, work._cases), work.advised),
        )

    def withdraw(self, link: Link | Pair, *, reviewer: str = "") -> None:
        """Take back this reviewer's answer on a pair or, failing that, the `no_match` that covers it."""
        self._opinions.withdraw(self._network.pair(*self._network.ends(link)), reviewer)
        self._forget()

    def next_question(self, reviewer: str = "") -> Link | None:
        """The link most worth asking about that is new to this reviewer or needs a second look."""
        return next(iter(self.next_questions(1, reviewer)), None)

    def next_questions(self, count: int, reviewer: str = "") -> list[Link]:
        """Up to this many, the best first, to be answered before anything is learned."""
        return [self._candidates.link(row) for row in self._questions.rows_for(reviewer)[:count]]

    def route(self, reviewer: str) -> Route[Pair]:
        """How this reviewer's questions depart from the order of the priorities."""
        return Route(
            *([self._tally.pair(row) for row in rows] for rows in self._questions.routing.route(reviewer))
        )

    def links(self) -> Listing[Link]:
        """The mapping now: the accepted links, by schema and then in the order of the elements."""
        return self._links(self._state.accepted)

    def candidates(self) -> Listing[Link]:
        """Every link that is accepted, answered or worth asking about, and each element's best rivals."""
        return self._links(self._candidates.worth_showing())

    def changes(
        self, before: Snapshot | None, marked: Iterable[Pair]
    ) -> tuple[list[Link], list[Pair], Snapshot]:
        """For keeping a copy of the candidates up to date. `Candidates.since` says how."""
        return self._candidates.since(before, marked)

    def outlook(self) -> Outlook:
        """How many errors the mapping is likely to hold, and whether more answers would pay."""
        return self._questions.outlook()

    def no_matches(self) -> list[Link]:
        """The slots on which someone said "no match", even if another's yes has filled them."""
        slots = sorted(self._opinions.on_slots)
        return [self._opinions.describe(Link(*slot, 0, False, "reviewers")) for slot in slots]

    def conflicts(self, open_only: bool = False) -> list[Conflict]:
        """Accepted links that break a constraint together, those around people's answers first.

        A conflict is not open once owners have ruled on all its links or, unless the work is strict, once
        people have confirmed them all.
        """
        state, tally = self._state, self._tally
        rows = np.flatnonzero(state.accepted)
        rows = rows[np.argsort(~tally.answered[rows], kind="stable")]
        ends = zip(tally.sources[rows].tolist(), tally.targets[rows].tolist(), strict=True)
        meant = (ends for ends, row in tally.row_of.items() if row in tally.ruled or not self._strict)
        return find_conflicts(self._network, list(ends), frozenset(meant if open_only else ()))

    @cached_property
    def _tally(self) -> Tally:
        cases = self._brought | self._recalled
        return Tally(
            self._proposal,
            self._opinions,
            self._fusion,
            self._known,
            self._suggestions,
            cases,
            self._out_of_scope,
        )

    @cached_property
    def advised(self) -> Advised:
        return Advised(self._tally, self._advice)

    @cached_property
    def _cases(self) -> Cases:
        return Cases(self._features, self._tally.sources, self._tally.targets, self._tally.prior)

    @cached_property
    def _state(self) -> State:
        return State(
            self._tally, self._loop, self._strict, Conclusions(self._rules, self._cases), self.advised
        )

    @cached_property
    def _questions(self) -> Questions:
        return Questions(self._state, self._loop, self._answers_needed)

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates(self._state, self._questions, self._proposal.evidence, self._memory, self._opinions)

    def _forget(self) -> None:
        for name in ("_tally", "advised", "_cases", "_state", "_questions", "_candidates"):
            vars(self).pop(name, None)

    def _features(self) -> Features:
        return features_of(tuple(self._network.schemas), self._network.target, self._proposal.glossary)

    def _reach(self, book: RuleBook) -> set[Ends]:
        return reach(book, self._network, self._features()) if book.parents else set()

    def _also_with(self, pairs: Iterable[Ends]) -> Self:
        work = copy(self)
        work._brought = {*self._brought, *pairs}
        work._forget()
        return work

    def _links(self, chosen: np.ndarray) -> Listing[Link]:
        library = library_of(schema.format for schema in self.schemas)
        return Listing(self._candidates.links(chosen), LINK_COLUMNS, library)


def _pair_of(link: Link | Pair) -> Pair:
    return link.pair if isinstance(link, Link) else link


def _check(answers_needed: int) -> None:
    if answers_needed < 0:
        raise InputError(f"A link cannot need {answers_needed} answers. Give 1 or more, or 0 for adaptive.")
