"""Reading the stored mapping: for a page as it is about to be, and for an export as of one revision."""

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic, sleep
from typing import Self, TypeVar

from django.db.models import Q, QuerySet

from matchui.accounts.models import User
from matchui.jobs.queue import Progress
from matchui.matching.links import LIKELY, PEOPLE, Link, Pair
from matchui.matching.resolution.opinions import unanswered
from matchui.projects.models import Project, StoredLink
from matchui.review.log import opinions_on
from matchui.review.mapping.link_store import FLAGS, STATE, read
from matchui.review.mapping.weighing import counted
from matchui.review.models import ANSWERS, Action
from matchui.schemas import InputError

Read = TypeVar("Read")

PATIENCE_SECONDS = 10
ALL = Q(pk__isnull=False)
IN_MAPPING = Q(accepted=True) | Q(target_element="")
"""The accepted links, and the slots with "no match"."""


class NotReady(InputError):
    """The stored mapping does not hold the latest changes yet."""


@dataclass(frozen=True)
class Scope:
    """The links of a schema, and of those the ones with another schema; or else those of some slots."""

    schema: str = ""
    other: str = ""
    slots: frozenset[Pair] = frozenset()

    @classmethod
    def around(cls, *slots: Pair) -> Self:
        return cls(slots=frozenset(slots))

    def rows(self, project: Project) -> QuerySet[StoredLink]:
        links = project.links.all()
        if self.slots:  # A union, since SQLite uses no index for an OR of the two ends.
            keys = [project.key_of(slot) for slot in self.slots]
            ends = links.filter(source_slot__in=keys).values("pk")
            return StoredLink.objects.filter(
                pk__in=ends.union(links.filter(target_slot__in=keys).values("pk"))
            )
        for name in filter(None, (self.schema, self.other)):
            links = links.filter(Q(source_schema=name) | Q(target_schema=name))
        return links

    def holds(self, pair: Pair) -> bool:
        if self.slots:
            return not self.slots.isdisjoint(pair.slots)
        return {self.schema, self.other} <= {"", pair.source_schema, pair.target_schema}


EVERYTHING = Scope()


def links(
    project: Project,
    scope: Scope = EVERYTHING,
    wanted: Q = IN_MAPPING,
    blind: User | None = None,
    state_only: bool = False,
) -> dict[str, Link]:
    """The stored links that are `wanted`, and any that are `unlearned`; by key.

    Someone who is `blind` to the others' answers gets the machine's view, their own answers and rulings on those.
    """
    if blind:
        rows = scope.rows(project).filter(wanted | Q(prior__gte=LIKELY)).exclude(target_element="")
        stored = read(rows, STATE if state_only else ())
        return {key: unanswered(link) for key, link in stored.items()} | unlearned(project, scope, blind)
    stored = read(scope.rows(project).filter(wanted), STATE + FLAGS if state_only else ())
    return stored | unlearned(project, scope)


def link(project: Project, key: str) -> Link | None:
    return (read(project.links.filter(key=key)) or unlearned(project)).get(key)


def unlearned(project: Project, scope: Scope = EVERYTHING, blind: User | None = None) -> dict[str, Link]:
    """The links that entries since the last learning touch, as those entries are likely to leave them."""
    if not (blind or project.stale):
        return {}
    if blind:
        log = project.decisions.filter(Q(reviewer=blind) | Q(ruling=True))
        news = project.decisions.filter(reviewer=blind, action__in=ANSWERS).standing().order_by()
    else:
        log = counted(project)
        news = log.filter(revision__gt=project.learned_revision).exclude(
            action__in=(Action.SKIP, Action.RECIPE)
        )
    keys = news.values("key")
    touched = Q(key__in=keys) | Q(source_slot__in=keys) | Q(target_slot__in=keys)
    if news.filter(Q(action=Action.PREFER) | Q(undoes__action=Action.PREFER)).exists():
        touched |= Q(key__in=log.filter(action=Action.PREFER).values("key"))
    found = read(scope.rows(project).filter(touched))
    for key, *identities in news.filter(action__in=ANSWERS).values_list("key", *Pair._fields):
        pair = project.lineage.name(Pair(*identities))
        if key not in found and scope.holds(pair) and project.matches(pair):
            found[key] = Link(*project.directed(pair), probability=0, accepted=False)
    opinions = opinions_on(project, log, (link.pair for link in found.values()))
    return {key: opinions.foresee(link) for key, link in found.items()}


def decided(project: Project, revision: int | None = None) -> list[Link]:
    """The accepted links and all that people decided."""
    wanted = Q(accepted=True) | Q(origin__in=PEOPLE)
    found = once_learned(project, lambda: read(project.links.filter(wanted)), revision)
    return sorted(found.values(), key=lambda link: link.pair)


def once_learned(project: Project, reading: Callable[[], Read], revision: int | None = None) -> Read:
    """What `reading` gives of the links as one learning left them, at this revision or a later.

    It waits for that learning, and leaves `project` as it was then.
    """
    project.refresh_from_db()
    revision, run = project.revision if revision is None else min(revision, project.revision), project.run_id
    deadline = monotonic() + PATIENCE_SECONDS
    while True:
        if project.learned_revision >= max(revision, project.storing_revision):
            found = reading()
            if Project.objects.filter(
                pk=project.pk, run=run, storing_revision=project.storing_revision
            ).exists():
                return found
        if project.failure or monotonic() > deadline:
            raise NotReady("The mapping is still being brought up to date. Try again in a moment.")
        sleep(0.05)
        project.refresh_from_db()
        if project.run_id != run:
            revision, run = project.revision, project.run_id


def once_ready(project: Project, progress: Progress, read: Callable[[], Read]) -> Read:
    """For a job, which can wait for learning for as long as that takes."""
    while True:
        try:
            return read()
        except NotReady:
            if project.failure:
                raise InputError(f"The links could not be brought up to date. {project.failure}") from None
            progress(0, "Waiting for the latest answers to be taken in")
