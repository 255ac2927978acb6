"""Reviewers who each answer every 3 s and send a mouse batch every second, through a whole large match.

For Linux.
"""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import cycle
from pathlib import Path
from threading import Timer
from uuid import uuid4

import numpy as np

from benchmarks.services import scaled_out
from benchmarks.serving.crowd import ANSWER_EVERY_SECONDS, ARRIVAL_SECONDS, run_crowd
from benchmarks.serving.server import (
    Reviewer,
    Server,
    Worker,
    installation,
    large_project,
    match,
    new_project,
)

CROWDS, ANSWERS_NEEDED = (150, 200, 250), 30
"""Each link needs so many answers that the questions do not run out."""
COSTED_CROWD, COSTED_SECONDS = 100, 15


def stored_bytes() -> int:
    """Of the tables that grow with reviewing, indexes included."""
    from django.db import connection

    tables = "('review_decision', 'review_mousebatch')"
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT SUM(pgsize) FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name IN {tables}"
            if connection.vendor == "sqlite"
            else f"SELECT SUM(pg_total_relation_size(oid)) FROM pg_class WHERE relname IN {tables}"
        )
        return int(cursor.fetchone()[0])


def crowd_of(size: int, data: Path, servers: list[Server]) -> list[Reviewer]:
    """In a project of its own, with a question on each one's screen."""
    files = sorted((data / "networks/university/schemas").iterdir())
    match(project := new_project(files, answers_needed=ANSWERS_NEEDED))
    ports = cycle(server.port for server in servers)
    crowd = [Reviewer(project, f"simulated-{uuid4().hex}", next(ports)) for _ in range(size)]
    for reviewer in crowd:
        reviewer.open()
    return crowd


def report_costs(crowd: list[Reviewer], servers: list[Server]) -> None:
    for thing, answering in ("an answer", True), ("a mouse batch", False):
        timer = Timer(ARRIVAL_SECONDS + COSTED_SECONDS, lambda: None)
        timer.start()
        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(run_crowd, crowd, timer.is_alive, answering, not answering)
            time.sleep(ARRIVAL_SECONDS)
            spent = -sum(server.cpu_seconds() for server in servers)
            timer.join()
            spent += sum(server.cpu_seconds() for server in servers)
        working.result()
        count = len(crowd) * COSTED_SECONDS / (ANSWER_EVERY_SECONDS if answering else 1)
        print(f"The web processes' CPU for {thing}: {1000 * spent / count:.2f} ms")


def report_crowd(crowd: list[Reviewer]) -> None:
    large, before, started = large_project(), stored_bytes(), time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        matching = pool.submit(match, large)
        record = run_crowd(crowd, lambda: not matching.done())
        matching.result()
    median, slow, slowest = np.percentile(record.seconds, [50, 95, 100]) * 1000
    hours = len(record.seconds) * ANSWER_EVERY_SECONDS / 3600
    grown, errors = (stored_bytes() - before) / hours / 1e6, record.failures.total()
    print(
        f"{len(crowd):9} {len(record.seconds):8} {median:10.0f} {slow:7.0f} {slowest:11.0f} {errors:7}",
        f"{grown:19.1f} {time.monotonic() - started:9.0f}",
        flush=True,
    )
    if lost := record.audit():
        sys.exit(lost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument(
        "--postgres", action="store_true", help="on PostgreSQL and Redis, with two web processes"
    )
    parser.add_argument("--reviewers", type=int, nargs="+", default=CROWDS, metavar="N")
    args = parser.parse_args()
    with ExitStack() as stack:
        if args.postgres:
            stack.enter_context(scaled_out())
        stack.enter_context(installation())
        if args.postgres:
            stack.enter_context(closing(Worker()))
        servers = [stack.enter_context(closing(Server())) for _ in range(2 if args.postgres else 1)]
        report_costs(crowd_of(COSTED_CROWD, args.data, servers), servers)
        print("reviewers  answers  median ms  p95 ms  slowest ms  errors  MB a reviewer-hour  match, s")
        for size in args.reviewers:
            report_crowd(crowd_of(size, args.data, servers))


if __name__ == "__main__":
    main()
