"""Which link or value a reviewer is asked about next."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import timedelta
from functools import lru_cache
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple
from uuid import UUID

from django.db import connection
from django.template.defaultfilters import pluralize
from django.utils import timezone

from matchui.accounts.models import User
from matchui.matching import Pair
from matchui.projects.models import Project, pair_in
from matchui.projects.sql import rows
from matchui.review import sql
from matchui.review.asking.tables import Table, assigned_tables, table_of
from matchui.review.asking.whom import route_of

ASSIGNMENT_LIFE = timedelta(minutes=3)
LONGEST_QUEUE = 500
LISTS_KEPT = 16
WORTH_STAYING = 0.5
"""A run stays on its table while a question there is worth this share of the best one."""


class _Listed(NamedTuple):
    key: str
    source_slot: str
    target_slot: str
    second_look: bool
    priority: float
    source_added: int
    target_added: int
    tables: tuple[Table, Table]


class _Listing(NamedTuple):
    links: list[_Listed]
    by_slot: dict[str, list[str]]
    on_tables: dict[str, tuple[Table, Table]]
    """By key, the links whose ends are those tables themselves."""


class DoubtfulValue(NamedTuple):
    pair: Pair
    value: str


class Shown(NamedTuple):
    """The question on the screen, while the one after it is chosen."""

    key: str
    pair: Pair


class Queue:
    """What one reviewer can be asked now. Each list holds the keys of links, the first to ask first."""

    def __init__(self, project: Project, reviewer: User) -> None:
        self._project, self._reviewer, self._now = project, reviewer.pk, timezone.now()
        self.steps: list[str] = []
        """What the reviewer has done so far, rulings aside."""
        self.answered: dict[str, int] = {}
        self._asked: dict[str, int] = {}
        self._skipped: dict[str, int] = {}
        self._no_matches: dict[str, int] = {}
        self._times = Counter[str]()
        for revision, key, asked, action, ruling, seen_version in rows(
            sql.OWN_STEPS, project.pk.hex, reviewer.pk
        ):
            if not ruling:
                self.steps.append(action)
            if action == "value_no":  # It leaves the question standing.
                continue
            self._asked[asked] = revision
            if action in ("skip", "value_skip"):
                self._skipped[asked] = revision
                continue
            self.answered[key] = revision
            self._times[key] += 1
            if action == "no_match":
                self._no_matches[key] = seen_version
        self._met = self._asked.keys() | self.answered.keys()
        holding = project.pk.hex, self._stamp(), reviewer.pk
        self._own = {key for (key,) in rows(sql.OWN_LINK, *holding)}
        self._taken = _keys(sql.TAKEN_LINKS, *holding)
        self._unlearned = _keys(sql.UNLEARNED_LINKS, project.pk.hex, project.learned_revision)
        assigned = assigned_tables(project)
        self.own_tables = set(assigned.get(reviewer.pk, ()))
        self._assigned = {table for tables in assigned.values() for table in tables}

    def waiting(self, after: Pair | None = None, shown: Shown | None = None) -> list[str]:
        """Those on the reviewer's own tables first, and those on other people's last. Within each part the most
        useful come first, except that a run goes on along the table of the question that they come `after`, and
        that those which others would settle better are left to the end. So are the columns of two tables while the
        question on the tables is `shown`, or its answer is being learned from."""
        links: Iterable[_Listed] = self._askable()
        if self._assigned:
            links = nsmallest(LONGEST_QUEUE, links, key=lambda link: self._whose(link.tables))
        later = set(route_of(self._project, self._reviewer).later)
        pending = self._unlearned | {shown.key} if shown else self._unlearned
        on_tables = self._listed(sql.OPEN_LINKS).on_tables
        undecided = {on_tables[key] for key in pending & on_tables.keys()}

        parts: defaultdict[tuple[int, bool], list[_Listed]] = defaultdict(list)
        for link in islice(links, LONGEST_QUEUE):
            whose = self._whose(link.tables) if self._assigned else 0
            parts[whose, link.key in later or link.tables in undecided].append(link)
        ordered = [parts[part] for part in sorted(parts)]
        if ordered and after:
            table, bar = table_of(self._project, after.source), WORTH_STAYING * ordered[0][0].priority

            def leaves_run(link: _Listed) -> bool:
                return (
                    link.tables[0] != table
                    or link.tables[1].schema != after.target_schema
                    or link.priority < bar
                )

            ordered = [sorted(part, key=leaves_run) for part in ordered]
        return [link.key for part in ordered for link in part]

    def in_words(self, with_values: bool) -> str:
        """How many questions wait. Empty if none does."""
        lengths = [len(self.waiting()), len(self.values()) if with_values else 0]
        more = "or more " if max(lengths) >= LONGEST_QUEUE else ""
        return f"{sum(lengths):,} {more}question{pluralize(sum(lengths))} waiting" if any(lengths) else ""

    def waiting_by_table(self, values: bool) -> Counter[Table]:
        """Links and, if wanted, values. Each counts for the tables at both its ends."""
        ends = [link.tables for link in self._askable()]
        if values:
            ends += [_tables_at(self._project, doubtful.pair) for doubtful in self.values().values()]
        return Counter(table for tables in ends for table in tables)

    def passed_over(self, until: int) -> list[str]:
        """Open links that the reviewer skipped, or left for another candidate, up to that revision; the longest
        ago first. One that is skipped again so waits for the next round."""
        left = self._left(self._asked, until)
        keys = (link.key for link in self._unruled_out(sql.OPEN_LINKS) if link.key in left)
        return sorted(keys, key=self._asked.__getitem__)[:LONGEST_QUEUE]

    def values(self, skipped_until: int | None = None) -> dict[str, DoubtfulValue]:
        """By key, those that cover most of their column first: the ones waiting, or the ones passed over."""
        project = self._project
        doubtful = _values(project, project.learned_revision) if project.target else {}
        if skipped_until is None:
            keys = [key for key in doubtful if key not in self._met and key not in self._unlearned]
            if self._assigned:
                keys.sort(key=lambda key: self._whose(_tables_at(project, doubtful[key].pair)))
        else:
            left = doubtful.keys() & self._left(self._skipped, skipped_until)
            keys = sorted(left, key=self._asked.__getitem__)
        return {key: doubtful[key] for key in keys[:LONGEST_QUEUE]}

    def reference_question(self, shown: Shown | None = None) -> str | None:
        """A link that the reference can judge, and that looks like any other question."""
        barred = self._met | self._taken | self._rivals(shown, sql.JUDGED_LINKS)
        return next(
            (link.key for link in self._unruled_out(sql.JUDGED_LINKS) if link.key not in barred), None
        )

    def check_question(self, shown: Shown | None = None) -> str | None:
        """A link that others have settled, if a newcomer's route has one due. Each learning brings one at most."""
        checks = route_of(self._project, self._reviewer).checks
        is_busy = shown.key in checks if shown else self._own - self._met
        if is_busy or self._met.intersection(checks) - self._skipped.keys():
            return None
        return next((key for key in checks if key not in self._met), None)

    def take(self, keys: list[str], shown: Shown | None = None) -> str | None:
        """The link that the reviewer is looking at already, or else the first that nobody else is.

        Beside one that is `shown` it takes a second, whose worth does not hang on the answer to that one.
        """
        barred = self._taken | self._rivals(shown, sql.OPEN_LINKS)
        who = self._project.pk.hex, self._reviewer
        for key in keys if shown else (*self._own.intersection(keys), *keys):
            held = (shown.key, key) if shown else (key, "")
            if key not in barred and rows(
                sql.ASSIGN, *who, *held, self._stamp(ASSIGNMENT_LIFE), *who, key, self._stamp()
            ):
                return key
        return None

    def _rivals(self, shown: Shown | None, selection: str) -> set[str]:
        """It, and the links that share one of its slots."""
        if shown is None:
            return set()
        by_slot = self._listed(selection).by_slot
        return {shown.key}.union(*(by_slot.get(self._project.key_of(slot), ()) for slot in shown.pair.slots))

    def _askable(self) -> Iterable[_Listed]:
        """One that the reviewer has met returns only for a second look."""
        return (
            link
            for link in self._unruled_out(sql.OPEN_LINKS)
            if link.key not in self._unlearned
            and (link.key not in self._met or (link.second_look and self._looks_again(link.key)))
        )

    def _whose(self, tables: tuple[Table, Table]) -> int:
        """0 for the reviewer's own, 1 for nobody's and 2 for other people's."""
        if not self.own_tables.isdisjoint(tables):
            return 0
        return 1 if self._assigned.isdisjoint(tables) else 2

    def _left(self, met: dict[str, int], until: int) -> set[str]:
        early = {key for key, revision in met.items() if revision <= until}
        return early - self.answered.keys() - self._unlearned

    def _listed(self, selection: str) -> _Listing:
        return _links(selection, self._project, self._project.lineage_key, self._project.learned_revision)

    def _unruled_out(self, selection: str) -> Iterable[_Listed]:
        """Without the links that the reviewer's "no match" rejects."""
        seen, links = self._no_matches, self._listed(selection).links
        if not seen:
            return links
        return (
            link
            for link in links
            if seen.get(link.source_slot, -1) < link.target_added
            and seen.get(link.target_slot, -1) < link.source_added
        )

    def _looks_again(self, key: str) -> bool:
        """Once only, and not after skipping it."""
        return self._times[key] == 1 and self._skipped.get(key, 0) < self.answered[key]

    def _stamp(self, later: timedelta = timedelta()) -> object:
        return connection.ops.adapt_datetimefield_value(self._now + later)


def _keys(selection: str, *parameters: object) -> set[str]:
    joined = "group_concat" if connection.vendor == "sqlite" else "string_agg"
    ((text,),) = rows(selection.format(joined=joined), *parameters)
    return set((text or "").split())


@lru_cache(LISTS_KEPT)
def _values(project: Project, learned_revision: int) -> dict[str, DoubtfulValue]:
    maps = project.value_maps.values_list(*Pair._fields, "questions", named=True)
    found = [
        (-share, key, DoubtfulValue(pair_in(row), value))
        for row in maps
        for key, value, share in row.questions
    ]
    return {key: doubtful for _, key, doubtful in sorted(found)}


@lru_cache(LISTS_KEPT)
def _links(selection: str, project: Project, lineage_key: UUID, learned_revision: int) -> _Listing:
    """Links change only by learning, so all reviewers share a list until the next."""
    added, found = project.lineage.added, _Listing([], defaultdict(list), {})
    for row in rows(selection, project.pk.hex):
        pair = Pair(*row[-4:])
        link = _Listed._make([*row[:-4], added(pair.source), added(pair.target), _tables_at(project, pair)])
        found.links.append(link)
        for slot in link.source_slot, link.target_slot:
            found.by_slot[slot].append(link.key)
        if link.tables == (pair.source, pair.target):
            found.on_tables[link.key] = link.tables
    return found


def _tables_at(project: Project, pair: Pair) -> tuple[Table, Table]:
    return table_of(project, pair.source), table_of(project, pair.target)
