"""The process that works through one lane: `python -m matchui.jobs.worker LANE`."""

import itertools
import os
import socket
import sys
import threading
import time
from contextlib import suppress

import django
from django.conf import settings
from filelock import FileLock, Timeout

from matchui.jobs.memory import spare_the_collector

IDLE_SECONDS = 0.1
DIGEST_SECONDS = 600
NICENESS = 5
"""On Linux it gets a quarter of a core that a page, or another program, also wants."""


def _exit_with_parent() -> None:
    """The parent holds our standard input open, so it closes however the parent ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _claim_name(lane: str) -> tuple[str, FileLock]:
    """The first name on this machine that no living worker has. A successor so inherits a dead one's jobs."""
    for number in itertools.count():
        lock = FileLock(settings.DATA / f"worker-{lane}-{number}.lock")
        with suppress(Timeout):
            lock.acquire(timeout=1)
            break
    return f"{socket.gethostname()} {lock.lock_file}", lock


def work(lane: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if lane != "quick" and hasattr(os, "nice"):
        os.nice(NICENESS)  # Learning writes often, and must not dawdle with the write lock.
    django.setup()
    from matchui.jobs.work_loop import keep_queueing, relieve, work_off

    spare_the_collector()
    name, lock = _claim_name(lane)
    with lock:
        if lane == "slow" and settings.MAILS:
            threading.Thread(target=keep_queueing, args=["digest", DIGEST_SECONDS], daemon=True).start()
        if settings.REDIS_URL:
            from matchui.jobs import broker

            broker.serve(lane, name)
        else:
            if lane == "quick":
                threading.Thread(target=relieve, args=[lane, name], daemon=True).start()
            while True:
                work_off(lane, name)
                time.sleep(IDLE_SECONDS)


if __name__ == "__main__":
    work(sys.argv[1])
