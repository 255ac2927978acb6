"""Deleting projects and versions. A large one is hidden at once, and a job deletes it in many short transactions."""

from collections.abc import Iterator
from datetime import timedelta
from uuid import uuid4

from django.db import connection, transaction
from django.db.models import CASCADE, BinaryField, Model, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete
from django.utils import timezone

from matchui.jobs.models import Job
from matchui.jobs.queue import Progress, cancel, enqueue
from matchui.projects.changes import changed
from matchui.projects.models import Invitation, Project, SchemaVersion
from matchui.projects.short_writes import ROWS_AT_ONCE, short_write
from matchui.projects.sql import marks

ABANDONED = timedelta(hours=6)
"""What has been arriving for so long was left by a process that was killed. What is hidden here counts as such."""
FEW_STEPS = 20
"""What would take no more short transactions than this is deleted in one."""


@transaction.atomic
def delete_project(project: Project) -> None:
    # The lock makes writers wait, so that no row arrives after those to be deleted are collected.
    rows = Project.objects.filter(pk=project.pk)
    for locked in rows.select_for_update():
        remembering = list(Project.objects.filter(memories__earlier=locked).order_by("pk"))
        _cancel_jobs(rows)
        if _is_small(rows):
            locked.delete()
        else:
            for ways_in in locked.members, locked.remembered_by, Invitation.objects.filter(project=locked):
                ways_in.all().delete()
            rows.update(
                name="A deleted project",
                description="",
                kind=Project.Kind.ARRIVING,
                created=timezone.now() - ABANDONED,
            )
            enqueue("erase", "hidden")
        for other in remembering:
            changed(other)


@transaction.atomic
def delete_versions(versions: QuerySet[SchemaVersion]) -> None:
    if not versions.exists():
        return
    if _is_small(versions):
        versions.delete()
        return
    hidden = {"state": SchemaVersion.State.ARRIVING, "filename": "", "created": timezone.now() - ABANDONED}
    for version in versions.only("pk"):
        version.runs.clear()
        SchemaVersion.objects.filter(pk=version.pk).update(name=uuid4().hex, **hidden)
    enqueue("erase", "hidden")


def _abandoned() -> list[QuerySet]:
    long_ago = timezone.now() - ABANDONED
    return [
        Project.objects.filter(kind=Project.Kind.ARRIVING, created__lte=long_ago),
        SchemaVersion.objects.filter(state=SchemaVersion.State.ARRIVING, created__lte=long_ago),
    ]


def clear_away_abandoned() -> None:
    if any(rows.exists() for rows in _abandoned()):
        enqueue("erase", "hidden")


def erase(subject: str, progress: Progress) -> None:
    for hidden in _abandoned():
        for rows in _dependants_first(hidden):
            while keys := list(rows.order_by("-pk").values_list("pk", flat=True)[: _at_once(rows.model)]):
                with short_write():
                    _delete(rows.model, keys)


def _dependants_first(rows: QuerySet) -> Iterator[QuerySet]:
    for relation in _relations(rows.model):
        if relation.on_delete is CASCADE and relation.related_model is not rows.model:
            below = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": rows})
            yield from _dependants_first(below)
    yield rows


def _cancel_jobs(root: QuerySet) -> None:
    for rows in _dependants_first(root):
        for field in (field for field in rows.model._meta.fields if field.related_model is Job):
            for job in Job.objects.filter(pk__in=rows.values(field.name), ended=None):
                cancel(job)


def _relations(model: type[Model]) -> list:
    return list(get_candidate_relations_to_delete(model._meta))


def _at_once(model: type[Model]) -> int:
    holds_files = any(
        isinstance(field, BinaryField) and field.name == "content" for field in model._meta.fields
    )
    return 2 if holds_files else 4 * ROWS_AT_ONCE


def _is_small(root: QuerySet) -> bool:
    return sum(rows.count() / _at_once(rows.model) for rows in _dependants_first(root)) <= FEW_STEPS


def _delete(model: type[Model], keys: list) -> None:
    """Plain SQL does not set off the wiping of SQLite's file, which follows once, when the project itself goes."""
    if _relations(model) or not isinstance(keys[0], int) or model._meta.pk.column != "id":
        model._base_manager.filter(pk__in=keys).delete()
        return
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE id IN {marks(keys)}", keys)
