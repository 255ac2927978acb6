"""The server's memory while it sends the data of 200 simulated participants with 40,000 mouse events each."""

import time
import uuid
import zipfile
from datetime import timedelta
from tempfile import TemporaryFile
from typing import TYPE_CHECKING
from urllib.request import Request, urlopen

import numpy as np

from benchmarks.serving.server import PATIENCE_SECONDS, Reviewer, Server, new_project

if TYPE_CHECKING:
    from matchui.projects.models import Project
    from matchui.studies.models import Study

PEOPLE, BATCHES_EACH, EVENTS_A_BATCH = 200, 1000, 40
PANES = {name: [0, 0, 640, 300] for name in ("source", "target", "reason", "candidates", "answers")}


def unmatched_project() -> "Project":
    from matchui.demo import FILES, SCHEMAS
    from matchui.projects.reference import replace_reference

    project = new_project(FILES / name for name in SCHEMAS)
    replace_reference(project, FILES / "model-labelled-reference.csv")
    return project


def open_study(project: "Project", coordinator: Reviewer) -> "Study":
    from matchui.studies import lifecycle
    from matchui.studies.template import new_study

    coordinator.user.coordinator = True
    coordinator.user.save()
    study = new_study("Benchmark", coordinator.user)
    study.quota = PEOPLE
    study.save()
    study.tasks.create(source=project, left="clinic", right="shelter")
    lifecycle.move(study, "open")
    return study


def add_participant(study: "Study", number: int) -> None:
    from django.utils import timezone

    from experts.mouse import EVENT
    from matchui.review import log
    from matchui.review.models import MouseBatch
    from matchui.studies import admission, progress

    participation = admission.admit(study, f"simulated {number}", {}, [1280, 720])
    participation.step = participation.steps.index("task")
    seat = progress.start_task(participation)
    participation.save()
    who, chance = {"project": seat.project, "reviewer": seat.user}, np.random.default_rng(number)
    fields = {"confidence": 0.8, "mode": "single", "seconds": 3}
    answers = [
        log.decision(seat.project, link.pair, "yes" if chance.random() < link.prior else "no", **fields)
        for link in seat.project.links.filter(key__in=seat.setup["questions"])
    ]
    log.record(seat.project, seat.user, uuid.uuid4(), answers)
    events = np.zeros((BATCHES_EACH, EVENTS_A_BATCH), EVENT)
    events["ms"] = np.sort(chance.integers(1000, size=events.shape))
    events["x"], events["y"] = (chance.integers(size, size=events.shape) for size in (1280, 720))
    page = who | {"visit": uuid.uuid4(), "width": 1280, "height": 720, "panes": PANES}
    MouseBatch.objects.bulk_create(
        MouseBatch(
            number=at,
            client_time=timezone.now() + timedelta(seconds=at),
            count=len(batch),
            events=batch.tobytes(),
            **page,
        )
        for at, batch in enumerate(events)
    )


def download(study: "Study", cookie: str) -> str:
    """From a new server, so that memory which an earlier download left it cannot hide growth."""
    from django.urls import reverse

    def get(page: str) -> Request:
        address = f"http://127.0.0.1:{server.port}{reverse(page, args=[study.pk])}"
        return Request(address, headers={"Cookie": cookie})

    server = Server()
    try:
        urlopen(get("design"), timeout=PATIENCE_SECONDS).close()
        memory, cpu, wall = [server.megabytes()], server.cpu_seconds(), time.perf_counter()
        with urlopen(get("study-data"), timeout=PATIENCE_SECONDS) as reply, TemporaryFile() as file:
            while chunk := reply.read1(2**16):
                file.write(chunk)
                memory.append(server.megabytes())
            wall, cpu, size = time.perf_counter() - wall, server.cpu_seconds() - cpu, file.tell() / 1e6
            with zipfile.ZipFile(file).open("mouse_events.csv") as table:
                events = sum(block.count(b"\n") for block in iter(lambda: table.read(2**20), b"")) - 1
    finally:
        server.close()
    return f"{events:13,} {size:7.0f} {wall:7.1f} {cpu:6.1f} {memory[0]:10.0f} {max(memory):8.0f}"


def report(project: "Project") -> None:
    coordinator = Reviewer(project, "coordinator", 0, "owner")
    study = open_study(project, coordinator)
    print("participants  mouse events  zip MB  wall s  CPU s  MB before  peak MB")
    for numbers in range(PEOPLE // 10), range(PEOPLE // 10, PEOPLE):
        for number in numbers:
            add_participant(study, number)
        print(f"{numbers.stop:12} {download(study, coordinator.cookie)}", flush=True)
