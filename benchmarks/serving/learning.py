"""From an answer until the questions reflect it, in large projects. Also their Overview."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.generated import network
from benchmarks.serving.scale import matched
from benchmarks.serving.server import Reviewer, installation, new_project
from matchui.jobs.memory import spare_the_collector

ANSWERS = 7


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def report(name: str, files: list[Path]) -> None:
    from django.test import Client

    from matchui.jobs.queue import run_next

    project, client = matched(new_project(files)), Client(headers={"host": "localhost"})
    owner, seconds = Reviewer(project, name, 0, "owner"), []
    client.force_login(owner.user)
    for number in range(ANSWERS):
        owner.page = client.get(f"{owner.home}review/").text
        assert client.post(f"{owner.home}review/decide/", owner.decision(number % 2 == 0)).status_code == 200
        seconds.append(cpu_seconds(partial(run_next, "quick")))
    overview, size = cpu_seconds(partial(client.get, owner.home)), len(client.get(owner.home).content)
    print(
        f"{name:22}{project.links.count():8}{median(seconds):13.2f}{overview:13.2f}{size / 1000:6.0f}",
        flush=True,
    )


def main() -> None:
    with installation():
        spare_the_collector()
        print(f"{'':22}{'links':>8}{'learning, s':>13}{'Overview, s':>13}{'kB':>6}")
        for schemas, elements in (2, 5000), (200, 8):
            with TemporaryDirectory() as folder:
                report(f"{schemas} schemas of {elements}", network(Path(folder), schemas, elements))


if __name__ == "__main__":
    main()
