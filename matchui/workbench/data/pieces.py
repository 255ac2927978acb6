"""The job of a conversion, and its pieces: one for each source table that looks nothing up."""

from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from django.conf import settings
from django.db import connection

from matchui.jobs import broker
from matchui.jobs.models import Job
from matchui.jobs.pieces import Pieces, WorkOut
from matchui.jobs.queue import Progress
from matchui.matching.sharing import Stage
from matchui.projects.models import FilePart
from matchui.projects.short_writes import PART_BYTES
from matchui.schemas import InputError
from matchui.transform import Plan
from matchui.workbench.data import converting
from matchui.workbench.models import Chunk, DataRun

LEAST_SHARED = 40 * 2**20
"""Bytes. A smaller delivery is converted before another worker could join in."""


def convert(run_id: str, progress: Progress) -> None:
    run = DataRun.objects.select_related("project").filter(pk=run_id).first()
    if run and settings.REDIS_URL and _is_worth_sharing(run):
        with Pieces(help_with, run_id).sharing() as share:
            converting.convert(run, progress, share)
    elif run:
        converting.convert(run, progress, None)


def _is_worth_sharing(run: DataRun) -> bool:
    own = FilePart.objects.filter(version__in=run.project.schemas)
    size = PART_BYTES * (run.chunks.filter(role=Chunk.Role.DELIVERY) if run.delivery else own).count()
    return size >= LEAST_SHARED and len(Plan.from_json(run.plan).parts) > 1


class _Helped(Exception):
    pass


@broker.app.task(name="conversion-piece")
def help_with(run_id: str, stage: Stage, number: int) -> None:
    """Follows the conversion as far as that piece. Its own worker reports whatever is wrong with the input."""
    pieces = Pieces(help_with, run_id)

    def share(stage: Stage, count: int, work_out: WorkOut) -> NoReturn:
        pieces.contribute(stage, number, work_out)
        raise _Helped

    with closing(connection), suppress(_Helped, InputError), TemporaryDirectory() as folder:
        run = DataRun.objects.filter(pk=run_id, job__state=Job.State.RUNNING).first()
        if run and pieces.is_free(stage, number):
            converting.apply(run, Path(folder), lambda *_: None, share)
