"""Storing much in many short transactions. SQLite has one write lock, for which answers must never wait long."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from django.db import connection, transaction
from django.db.models import Model, QuerySet

ROWS_AT_ONCE = 250
PART_BYTES = 2 * 2**20


@contextmanager
def short_write(pause: float | None = None) -> Iterator[None]:
    """A rest follows, `pause` times as long as it took.

    SQLite's lock has no queue: those who wait try it now and then. So there the rest is by default as long again.
    """
    with transaction.atomic():
        started = time.monotonic()
        yield
    if not connection.in_atomic_block:
        usual = 1 if connection.vendor == "sqlite" else 0
        time.sleep((usual if pause is None else pause) * (time.monotonic() - started))


def store_rows(rows: Sequence[Model]) -> None:
    for start in range(0, len(rows), ROWS_AT_ONCE):
        with short_write():
            type(rows[0])._default_manager.bulk_create(rows[start : start + ROWS_AT_ONCE])


def store_file(file: IO[bytes], parts: Any, **fields: Any) -> None:
    """`parts` is the manager of rows that have a `content`."""
    for content in iter(partial(file.read, PART_BYTES), b""):
        with short_write():
            parts.create(content=content, **fields)


def content_of(parts: QuerySet) -> Iterator[bytes]:
    """One part is in memory at a time."""
    for pk in list(parts.order_by("pk").values_list("pk", flat=True)):
        yield bytes(parts.values_list("content", flat=True).get(pk=pk))
