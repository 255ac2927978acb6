"""A new version of a schema: what changed, which answers that touches, and adopting it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from django.db import transaction

from matchui.exchange.fields import one_line
from matchui.exchange.names import Names
from matchui.matching.changes import Changes, compare
from matchui.matching.links import Pair
from matchui.projects.erasing import delete_versions
from matchui.projects.matching import runs
from matchui.projects.models import Project, SchemaVersion
from matchui.projects.schemas import catalogue, versions
from matchui.projects.schemas.versions import State
from matchui.review.models import ANSWERS
from matchui.schemas import InputError


def changes_in(waiting: SchemaVersion) -> tuple[SchemaVersion, Changes]:
    """The version that it would follow, and what has changed since."""
    base = versions.upcoming(waiting.project)[waiting.name]
    return base, compare(runs.loaded(base), catalogue.load(waiting))


def answers_on(project: Project, version: SchemaVersion) -> Counter[str]:
    """The number of standing answers on each element."""
    answers = project.decisions.standing().filter(action__in=ANSWERS).values_list(*Pair._fields)
    counts = Counter(end for pair in map(Pair._make, answers) for end in (pair.source, pair.target))
    schema = runs.loaded(version)
    return Counter({id: counts[schema.name, schema.past(id).identity] for id in schema.by_id})


def adopt(waiting: SchemaVersion, ticked: Collection[str], typed: Mapping[str, str]) -> None:
    """`ticked` holds the old ids of the confirmed renames, and `typed` the new ids of further ones.

    A project that has been matched is matched again.
    """
    base, changes = changes_in(waiting)
    _adopt(waiting, base, _renames(changes, ticked, typed))


def _adopt(waiting: SchemaVersion, base: SchemaVersion, renames: Mapping[str, str]) -> None:
    project = waiting.project
    with transaction.atomic():
        project.lock()
        state = project.versions.filter(pk=waiting.pk).values_list("state", flat=True).first()
        if state not in (None, State.WAITING):
            return  # A second click.
        if state is None or versions.upcoming(project).get(waiting.name) != base:
            raise InputError(f"{waiting} has changed meanwhile. Look at it again.")
        versions.adopt(waiting, base, renames)
        if before := runs.active_run(project) or project.run:
            runs.match_again(project, before)
        else:
            versions.put_in_use(project, [waiting])


def adopt_with(waiting: SchemaVersion, renames: Mapping[str, str] | None) -> None:
    """With just these renames or, with None, the proposed ones that are in no doubt."""
    base, changes = changes_in(waiting)
    if renames is None:
        renames = {old: new for old, new in changes.renamed if old not in changes.doubtful}
    gone = (*changes.removed, *(old for old, _ in changes.renamed))
    for old in sorted(renames.keys() - set(gone)):
        raise InputError(f'"{old}" is not among the elements that this version lacks.')
    none_proposed = replace(
        changes, removed=gone, renamed=(), added=(*changes.added, *dict(changes.renamed).values())
    )
    _adopt(waiting, base, _renames(none_proposed, (), renames))


def _renames(changes: Changes, ticked: Collection[str], typed: Mapping[str, str]) -> dict[str, str]:
    ticked = set(map(one_line, ticked))  # A form respells line breaks.
    renames = {old: new for old, new in changes.renamed if one_line(old) in ticked}
    arrived = {*changes.added, *(new for _, new in changes.renamed)}
    free = Names(arrived.difference(renames.values()), "added element")
    renames |= {old: free.resolve(typed[old]) for old in changes.removed if typed.get(old, "").strip()}
    for new, count in Counter(renames.values()).most_common(1):
        if count > 1:
            raise InputError(f'{count} elements cannot all have been renamed to "{new}".')
    return renames


@transaction.atomic
def discard(version: SchemaVersion) -> None:
    """One that is not in use yet, with any match that was to bring it in."""
    project = version.project
    project.lock()
    if project.versions.filter(pk=version.pk, state__in=[State.WAITING, State.ADOPTED]).exists():
        runs.abandon(project.runs.filter(schemas=version))
        delete_versions(project.versions.filter(pk=version.pk))
