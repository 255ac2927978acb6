"""Kills the server and a worker at random, restarts Redis, fills the disk and has the database refuse writes.

Meanwhile reviewers answer, and a script imports, adopts new versions and converts rows.
"""

import argparse
import itertools
import random
import resource
import sqlite3
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from benchmarks.services import Redis, scaled_out
from benchmarks.serving.crowd import run_crowd
from benchmarks.serving.script import Script
from benchmarks.serving.server import (
    PATIENCE_SECONDS,
    Reviewer,
    Server,
    Worker,
    installation,
    match,
    new_project,
)
from matchui.matching.links import Pair

KILLS, REVIEWERS, SECONDS_A_KILL, REFUSAL_SECONDS = 200, 8, 5, 25


def restart(service: Server | Worker | Redis) -> None:
    service.close()
    time.sleep(0.5)
    service.start()


def refuse_writes() -> None:
    from django.db import connection

    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=20)) as other:
            other.execute("BEGIN IMMEDIATE")
            time.sleep(REFUSAL_SECONDS)
        return
    with connection.cursor() as cursor:
        for value, wait in ("on", REFUSAL_SECONDS), ("off", 0):
            cursor.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
            cursor.execute("SELECT pg_reload_conf()")
            time.sleep(wait)
    connection.close()


def fill_disk(server: Server) -> None:
    """For this process, no file can grow or be written past its first byte. Only Linux can do that to another."""
    before = resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    time.sleep(REFUSAL_SECONDS)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, before)


def work_by_script(script: Script, goes_on: Callable[[], bool]) -> list[str]:
    """Returns how each round ended. It raises if one ended wrongly without saying so."""
    from matchui.demo import FILES

    ends = []
    with TemporaryDirectory() as folder:
        source, links = Path(folder, "shelter.csv"), Path(folder, "links.csv")
        header, *rows = (FILES / "shelter.csv").read_text().splitlines()
        script.upload(
            "/schemas", "files", FILES / "shelter.csv", FILES / "pet-register.sql"
        ).raise_for_status()
        script.call("POST", "/match", json={"target": "pet-register", "method": "coma"})
        links.write_text(f"{','.join(Pair._fields)}\nshelter,called,pet-register,pet/name\n")
        for number in itertools.takewhile(lambda _: goes_on(), itertools.count(1)):
            source.write_text("\n".join([header, *rows * number]))
            try:
                version = script.upload("/schemas/shelter/versions", "file", source)
                version.raise_for_status()
                script.call(
                    "POST", f"/schemas/shelter/versions/{version.json()['number']}/adopt", json={}
                ).raise_for_status()
                script.upload("/imports", "file", links, params={"role": "decisions"}).raise_for_status()
                run = script.call("POST", "/conversions")
                run.raise_for_status()
                result = script.call("GET", f"/conversions/{run.json()['id']}/result")
                result.raise_for_status()
            except requests.HTTPError as error:
                ends.append(str(error.response is not None and error.response.text)[:120])
            else:
                accounted = len(result.text.splitlines()) - 1 + int(result.headers["Rejected-Rows"])
                assert accounted % len(rows) == 0 and accounted, (
                    f"round {number} accounts for {accounted} rows"
                )
                ends.append("converted")
    return ends


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sqlite", action="store_true", help="on SQLite, where the server runs the jobs too")
    parser.add_argument("--kills", type=int, default=KILLS)
    args, chance = parser.parse_args(), random.Random(0)
    on_sqlite = args.sqlite
    with ExitStack() as stack:
        redis = None if on_sqlite else stack.enter_context(scaled_out())
        stack.enter_context(installation())
        from matchui.demo import FILES, SCHEMAS
        from matchui.jobs.models import Job
        from matchui.projects.changes import changed

        victims: list[Server | Worker] = [server := stack.enter_context(closing(Server()))]
        victims += [] if on_sqlite else [stack.enter_context(closing(Worker()))]
        project, *others = (
            new_project((FILES / name for name in SCHEMAS), answers_needed=7) for _ in range(6)
        )
        match(project)
        reviewers = [Reviewer(project, f"simulated-{number}", server.port) for number in range(REVIEWERS)]
        faults: list[Callable[[], None]] = [
            partial(restart, victims[kill % len(victims)]) for kill in range(args.kills)
        ]
        faults += [refuse_writes, *([partial(restart, redis)] if redis else [partial(fill_disk, server)])]
        faults += [partial(match, other, wait=False) for other in others]
        chance.shuffle(faults)

        def wreck() -> None:
            for fault in faults:
                time.sleep(chance.uniform(0.5, SECONDS_A_KILL))
                fault()

        wrecker = threading.Thread(target=wreck)
        script, pool = Script(server.port), stack.enter_context(ThreadPoolExecutor(1))
        wrecker.start()
        rounds = pool.submit(work_by_script, script, wrecker.is_alive)
        record = run_crowd(reviewers, wrecker.is_alive)
        print(
            f"The script sent {script.retries} requests again. Its rounds: {dict(Counter(rounds.result()))}"
        )
        project.refresh_from_db()
        if project.failure:  # Its page then offers to try again.
            changed(project)
        active = Job.objects.filter(state__in=["queued", "running"])
        deadline = time.monotonic() + PATIENCE_SECONDS
        while active.exists() and time.monotonic() < deadline:
            time.sleep(1)
        failed = Job.objects.filter(state="failed")
        seen = sum(count for kind, count in record.failures.items() if kind.startswith("answer"))
        print(f"Acknowledged: {len(record.decisions)} decisions and {len(record.batches)} batches.")
        print(f"Saves that a reviewer saw fail, and sent again: {seen}.")
        print(f"Jobs that failed with a message: {failed.exclude(message='').count()}.")
        if lost := record.audit():
            sys.exit(lost)
        if stuck := active.count() + failed.filter(message="").count():
            sys.exit(f"{stuck} jobs did not end visibly")
        if not seen:
            sys.exit("no save failed")
        print("Each acknowledged decision and batch is stored once, and every job has ended.")


if __name__ == "__main__":
    main()
