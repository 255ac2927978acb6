"""How much sooner two workers finish a large match than one, each held to one core. For Linux."""

import io
import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import generated
from benchmarks.services import scaled_out
from benchmarks.serving.server import Worker, installation, match, new_project

START_SECONDS = 8
JOBS: dict[str, Callable[[Path], list[Path]]] = {
    "2 schemas of 10,000": partial(generated.network, schemas=2, elements=10_000),
    "40 schemas of 200": partial(generated.network, schemas=40, elements=200),
}


def timed_match(files: list[Path], cores: list[int]) -> tuple[float, dict[str, np.ndarray]]:
    """With new workers, which remember no embeddings. Until the proposal is stored, and before its links are."""
    from matchui.projects.models import Proposal

    project, own = new_project(files), os.sched_getaffinity(0)
    with ExitStack() as stack:
        for core in cores:
            os.sched_setaffinity(0, [core])
            stack.enter_context(closing(Worker()))
        os.sched_setaffinity(0, own)
        time.sleep(START_SECONDS)
        started = time.monotonic()
        match(project, wait=False)
        while not Proposal.objects.filter(run__project=project).exists():
            time.sleep(0.2)
        seconds = time.monotonic() - started
    with np.load(io.BytesIO(Proposal.objects.get(run__project=project).data)) as stored:
        proposal = dict(stored)
    project.delete()
    return seconds, proposal


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        sys.exit("This needs two cores.")
    with scaled_out(), installation():
        print(f"{'':22}{'one, s':>8}{'two, s':>8}{'times as fast':>15}")
        for name, write in JOBS.items():
            with TemporaryDirectory() as folder:
                files = write(Path(folder))
                (one, alone), (two, shared) = (timed_match(files, cores[:count]) for count in (1, 2))
            np.testing.assert_equal(shared, alone)
            print(f"{name:22}{one:8.1f}{two:8.1f}{one / two:15.2f}", flush=True)


if __name__ == "__main__":
    main()
