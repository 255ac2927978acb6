"""Takes an erased person, project or recording out of SQLite's files, whichever code deleted it.

`secure_delete` overwrites a row where it is. Its earlier versions stay in the write-ahead log until that is
emptied, and a row that was moved to another page may leave a copy, which only VACUUM removes.
"""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db import OperationalError, connection, connections, transaction

from matchui.operating import sql

ERASABLE = (
    "accounts.User",
    "accounts.Digest",
    "projects.Project",
    "review.MouseBatch",
    "profiles.ImportedWork",
    "studies.Study",
)
LARGEST_REWRITTEN_AT_ONCE = 100 * 2**20
"""Answers wait while VACUUM runs, so a larger database is rewritten at the next start."""
UNWIPED, WIPED = 0, 1
"""Kept as the database's `user_version`, so that it outlasts a crash. A database starts with 0."""
CHECKPOINT_PATIENCE_MS = 200
RETRY_SECONDS = 3


def watch(connection: Any, **signal: Any) -> None:
    """A `post_delete` signal would make Django load every mouse batch before deleting it."""
    watched = any(isinstance(wrapper, _Watcher) for wrapper in connection.execute_wrappers)
    if connection.vendor == "sqlite" and not connection.is_in_memory_db() and not watched:
        connection.execute_wrappers.insert(0, _Watcher())


class _Watcher:
    def __init__(self) -> None:
        self.erasing = tuple(f'DELETE FROM "{apps.get_model(name)._meta.db_table}"' for name in ERASABLE)
        self.erased = False

    def __call__(self, execute: Callable, statement: str, params: Any, many: bool, context: dict) -> Any:
        result = execute(statement, params, many, context)
        if statement.startswith(self.erasing) and context["cursor"].rowcount > 0:
            connection.cursor().execute(sql.SET_USER_VERSION.format(UNWIPED))
            self.erased = True
            transaction.on_commit(self.wipe_once, robust=True)
        return result

    def wipe_once(self) -> None:
        if self.erased:
            self.erased = False
            if Path(connection.settings_dict["NAME"]).stat().st_size <= LARGEST_REWRITTEN_AT_ONCE:
                _rewrite()
            _empty_log()


def finish_wiping() -> None:
    """Does what a large database, a crash or an earlier release left undone."""
    if connection.vendor == "sqlite":
        if connection.cursor().execute(sql.USER_VERSION).fetchone() == (UNWIPED,):
            _rewrite()
        _empty_log()


def _rewrite() -> None:
    """On a full disk, it is left to the next start."""
    with suppress(OperationalError), closing(connections.create_connection("default")) as own:
        own.cursor().execute(sql.REWRITE_DATABASE)
        own.cursor().execute(sql.SET_USER_VERSION.format(WIPED))


def _empty_log() -> None:
    """A long read, such as a backup, still needs the log. Answers would wait for it too, so this gives way."""
    with closing(connections.create_connection("default")) as own:
        own.cursor().execute(sql.WAIT_AT_MOST.format(milliseconds=CHECKPOINT_PATIENCE_MS))
        busy, _, _ = own.cursor().execute(sql.EMPTY_LOG).fetchone()
    if busy:
        again = threading.Timer(RETRY_SECONDS, _empty_log)
        again.daemon = True
        again.start()
