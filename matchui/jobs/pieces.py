"""Celery hands the pieces of a large job to idle workers, and Redis brings back what they found."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from redis import RedisError

from matchui.jobs import broker
from matchui.jobs.shared import shared_redis
from matchui.jobs.tasks import Lane
from matchui.matching.sharing import Arrays, Share, Stage

LEAST_PATIENCE_SECONDS = 5
KEPT_SECONDS = 3600
TAKEN = b""

WorkOut = Callable[[int], Arrays]


class Pieces:
    """Whoever starts a piece marks it as taken. A lost message, worker or Redis costs only time."""

    def __init__(self, task: Any, subject: str) -> None:
        """The Celery `task` is called with the job's subject, a stage and a piece's number."""
        self._task, self._subject = task, subject

    @contextmanager
    def sharing(self) -> Iterator[Share]:
        self.forget()
        try:
            yield self.share
        finally:
            self.forget()

    def share(self, stage: Stage, count: int, work_out: WorkOut) -> list[Arrays]:
        """The job's own worker starts at the first piece, and the others at the last."""
        broker.dispatch(
            self._task, Lane.LONG, [(self._subject, stage, each) for each in reversed(range(1, count))]
        )
        done, slowest = {}, 0.0
        for number in range(count):
            if self.take(stage, number):
                started = time.monotonic()
                done[number] = work_out(number)
                slowest = max(slowest, time.monotonic() - started)
                if stage == "embedding":  # The others need these to compare.
                    self.put(stage, number, done[number])
        deadline = time.monotonic() + LEAST_PATIENCE_SECONDS + 2 * slowest
        return [done.get(each) or self.get(stage, each, deadline) or work_out(each) for each in range(count)]

    def take(self, stage: Stage, number: int) -> bool:
        with suppress(RedisError):
            return bool(shared_redis().set(self._key(stage, number), TAKEN, ex=KEPT_SECONDS, nx=True))
        return True

    def contribute(self, stage: Stage, number: int, work_out: WorkOut) -> None:
        if self.take(stage, number):
            self.put(stage, number, work_out(number))

    def is_free(self, stage: Stage, number: int) -> bool:
        return not shared_redis().exists(self._key(stage, number))

    def put(self, stage: Stage, number: int, piece: Arrays) -> None:
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **piece)
        with suppress(RedisError):
            shared_redis().set(self._key(stage, number), packed.getvalue(), ex=KEPT_SECONDS, xx=True)

    def get(self, stage: Stage, number: int, deadline: float = 0) -> Arrays | None:
        with suppress(RedisError):
            while (
                data := shared_redis().get(self._key(stage, number))
            ) == TAKEN and time.monotonic() < deadline:
                time.sleep(0.05)
            return (
                dict(np.load(io.BytesIO(data), allow_pickle=False))
                if isinstance(data, bytes) and data
                else None
            )
        return None

    def forget(self) -> None:
        with suppress(RedisError):
            for key in shared_redis().scan_iter(self._key("*", "*")):
                shared_redis().delete(key)

    def _key(self, stage: str, number: object) -> str:
        return f"matchui:piece:{self._task.name}:{self._subject}:{stage}:{number}"
