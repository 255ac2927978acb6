"""The job of a match, and its pieces."""

import time
from functools import lru_cache

from django.conf import settings
from django.db import connection

from matchui.jobs import broker
from matchui.jobs.models import Job
from matchui.jobs.pieces import LEAST_PATIENCE_SECONDS, Pieces, WorkOut
from matchui.jobs.queue import Progress
from matchui.matching.sharing import Arrays, Stage, alone
from matchui.projects.matching import runs
from matchui.projects.models import Run

FEWEST_SHARED = 2000
"""Elements. A smaller match is over before another worker could join it."""


def match(run_id: str, progress: Progress) -> None:
    run = Run.objects.filter(pk=run_id).first()
    if run is None:
        return None
    size = sum(run.schemas.values_list("size", flat=True))
    if not (settings.REDIS_URL and run.method == "auto" and size >= FEWEST_SHARED):
        return runs.propose(run, progress, alone)
    with Pieces(help_with, run_id).sharing() as share:
        return runs.propose(run, progress, share)


@broker.app.task(name="match-piece")
def help_with(run_id: str, stage: Stage, number: int) -> None:
    pieces = Pieces(help_with, run_id)
    try:
        run = Run.objects.filter(pk=run_id, job__state=Job.State.RUNNING).first()
        if run and pieces.is_free(stage, number):
            pieces.contribute(stage, number, _way_to_work_out(run, stage))
        elif run and stage == "embedding":  # All are taken, so it gets ready while the run's own worker does.
            _way_to_work_out(run, "comparing")
        else:
            _way_to_work_out.cache_clear()
    finally:
        connection.close()


class _Reached(Exception):
    pass


@lru_cache(maxsize=1)
def _way_to_work_out(run: Run, wanted: Stage) -> WorkOut:
    """Follows the match as far as that stage, with the pieces of the stage before as others found them."""

    def share(stage: Stage, count: int, work_out: WorkOut) -> list[Arrays]:
        if stage == wanted:
            raise _Reached(work_out)
        pieces, deadline = Pieces(help_with, str(run.pk)), time.monotonic() + LEAST_PATIENCE_SECONDS
        return [pieces.get(stage, number, deadline) or work_out(number) for number in range(count)]

    try:
        runs.reconcile(run, lambda *_: None, share)
    except _Reached as reached:
        return reached.args[0]
    raise LookupError(f"The match has no stage {wanted}.")
