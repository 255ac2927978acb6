"""Real workers on PostgreSQL and Redis."""

import io
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import numpy as np
import pytest

from benchmarks import services
from benchmarks.generated import network
from benchmarks.serving.server import Worker, installation, new_project
from matchui.matching import Reconciliation
from tests.transform.plans import proposed
from tests.transform.test_running import FILES, LINKS


def running(task):
    from matchui.jobs.models import Job

    return Job.objects.create(task=task, lane="long", state="running")


def share_a_match(folder):
    from matchui.projects.matching import pieces, runs
    from matchui.projects.models import Run
    from matchui.projects.schemas import catalogue

    project = new_project(network(folder, schemas=4, elements=100))
    runs.create_run(run := Run(project=project, job=running("match")))
    pieces.FEWEST_SHARED = 0
    pieces.match(str(run.pk), lambda *_: None)
    dumps = run.proposal.data, Reconciliation(catalogue.load_all(project)).dump()
    np.testing.assert_equal(*(dict(np.load(io.BytesIO(data))) for data in dumps))


def share_a_conversion(folder):
    from matchui.workbench.data import converting, pieces
    from matchui.workbench.models import DataRun

    plan = proposed(folder, FILES, LINKS)
    project = new_project(folder / name for name in FILES)
    run = DataRun.objects.create(
        pk=uuid4(), project=project, plan=plan.to_json(), format=".csv", job=running("convert")
    )
    pieces.LEAST_SHARED = 0
    pieces.convert(str(run.pk), lambda *_: None)
    shared = b"".join(converting.content(run, "result"))
    converting.convert(run, lambda *_: None, None)
    assert b"Flo,,,south" in shared and shared == b"".join(converting.content(run, "result"))


def share_both():
    """In a process of its own, since Django's settings are read once. It plays each job's own worker."""
    with services.scaled_out(), installation(), closing(Worker()), tempfile.TemporaryDirectory() as folder:
        from matchui.jobs.pieces import Pieces
        from matchui.jobs.shared import shared_redis

        take, helped = Pieces.take, []

        def take_after_the_other(self, stage, number):
            if stage != "embedding" and number == 0:
                while not self.get(stage, 1):
                    time.sleep(0.1)
                helped.append(stage)
            return take(self, stage, number)

        Pieces.take = take_after_the_other
        share_a_match(Path(folder))
        share_a_conversion(Path(folder))
        assert helped == ["comparing", "converting"] and not shared_redis().keys("matchui:piece:*")


@pytest.mark.skipif(not services.installed(), reason="PostgreSQL or Redis is not installed")
def test_two_workers_share_a_match_and_a_conversion_and_give_the_same_results_as_one():
    command = [sys.executable, "-c", "from tests.test_scale_out import share_both; share_both()"]
    subprocess.run(command, cwd=Path(__file__).parents[1], check=True, timeout=200)
