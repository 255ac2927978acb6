"""Exports, archives and releases. A small one is made in the request, and a large one by a job."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from io import BytesIO
from tempfile import TemporaryFile
from time import monotonic, sleep
from typing import IO, NamedTuple

from django.db import transaction
from django.db.models import Sum
from django.http import HttpResponseBase
from django.utils import timezone

from matchui.exchange.formats import FORMATS, write_mapping
from matchui.exchange.mapping import Mapping
from matchui.jobs.models import Job
from matchui.jobs.queue import Progress, enqueue
from matchui.projects import downloads
from matchui.projects.matching import runs
from matchui.projects.models import FilePart, Project
from matchui.projects.short_writes import store_file
from matchui.review.mapping import current
from matchui.schemas import InputError
from matchui.workbench import releases
from matchui.workbench.models import Errand, Release
from matchui.workbench.transfer.archive import write_archive
from matchui.workbench.transfer.export import current_mapping, within

SMALL = 4000
"""Elements and links together. The slowest format takes under a second for so many."""
ROWS_A_PART = 2000
"""A part of an upload takes as long to archive as so many rows."""
KEPT = timedelta(hours=1)
SCRIPTS_PATIENCE_SECONDS = 240


class Naming(NamedTuple):
    title: str
    extension: str
    media_type: str


def mapping_named(project: Project, release: str, revision: int | None = None) -> Mapping:
    """That of a release or, with no name, the mapping as it is now."""
    if not release:
        return current_mapping(project, revision)
    if found := project.releases.filter(name=release).first():
        return releases.thaw(found)
    raise InputError(f'The project has no release "{release}".')


def _export(errand: Errand, file: IO[bytes]) -> Naming:
    project, chosen = errand.project, errand.options
    whole, extension = mapping_named(project, chosen["release"], chosen["revision"]), chosen["format"]
    if chosen.get("todays_names"):
        whole = whole.for_versions(runs.todays_schemas(project))
    mapping = within(whole, chosen["scope"], for_sign_off=extension == ".xlsx")
    file.write(write_mapping(mapping, extension, chosen["dialect"]))
    return Naming(f"{mapping.name} {chosen['scope']}", extension, FORMATS[extension].media_type)


def _archive(errand: Errand, file: IO[bytes]) -> Naming:
    write_archive(errand.project, file)
    return Naming(errand.project.name, ".matchui.zip", "application/zip")


def _release(errand: Errand, file: IO[bytes]) -> None:
    """After a crash, it may be there already."""
    name, since = errand.options["name"], errand.created
    if not errand.project.releases.filter(name=name, author=errand.author, created__gte=since).exists():
        releases.freeze(errand.project, name, errand.author, errand.options["revision"])


MAKERS: dict[str, Callable[[Errand, IO[bytes]], Naming | None]] = {
    Errand.Kind.EXPORT: _export,
    Errand.Kind.ARCHIVE: _archive,
    Errand.Kind.RELEASE: _release,
}


def carry_out(errand: Errand, patience: float = SCRIPTS_PATIENCE_SECONDS) -> HttpResponseBase | Release:
    """Raises `NotReady` if its job takes longer than that. `outcome` has it once the job is done."""
    errand.options["revision"] = errand.options.get("revision") or errand.project.revision
    if _is_small(errand):
        with suppress(current.NotReady):
            naming = MAKERS[errand.kind](errand, file := BytesIO())
            return downloads.attachment([file.getvalue()], *naming) if naming else _frozen(errand)
    job, deadline = _start(errand), monotonic() + patience
    while job.active:
        if monotonic() > deadline:
            raise current.NotReady(f"The {errand.kind} is still being made. Ask again in a moment.")
        sleep(0.1)
        job.refresh_from_db()
    return outcome(errand)


def outcome(errand: Errand) -> HttpResponseBase | Release:
    if errand.job is None or errand.job.state != Job.State.DONE:
        raise InputError((errand.job and errand.job.message) or f"The {errand.kind} was cancelled.")
    return downloads.stored(errand.parts.all(), *errand.job.result) if errand.job.result else _frozen(errand)


def _frozen(errand: Errand) -> Release:
    return errand.project.releases.defer("content", "conversions").get(name=errand.options["name"])


def _is_small(errand: Errand) -> bool:
    project = errand.project
    size = (project.schemas.aggregate(size=Sum("size"))["size"] or 0) + project.links.filter(
        accepted=True
    ).count()
    if errand.kind == Errand.Kind.ARCHIVE:
        parts = FilePart.objects.filter(version__project=project).count() - project.schemas.count()
        size += project.decisions.count() + project.mouse_batches.count() + ROWS_A_PART * parts
    return size < SMALL


@transaction.atomic
def _start(errand: Errand) -> Job:
    """Asking again for what is still being made joins that job."""
    errand.project.keep()
    Errand.objects.filter(created__lt=timezone.now() - KEPT).delete()
    same = errand.project.errands.filter(author=errand.author, kind=errand.kind, options=errand.options)
    if earlier := same.filter(job__state__in=[Job.State.QUEUED, Job.State.RUNNING]).first():
        errand.pk, errand.job = earlier.pk, earlier.job
    if errand.job is None:
        errand.job = enqueue("errand", errand.pk)
        errand.save()
    return errand.job


def run(errand_id: str, progress: Progress) -> Naming | None:
    errand = Errand.objects.select_related("project", "author").filter(pk=errand_id).first()
    if errand is None:
        return None
    progress(0.1, f"Making the {errand.kind}")
    with TemporaryFile() as file:
        naming = current.once_ready(errand.project, progress, partial(MAKERS[errand.kind], errand, file))
        progress(0.9, "Storing it")
        errand.parts.all().delete()
        file.seek(0)
        store_file(file, errand.parts)
    return naming
