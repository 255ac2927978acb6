"""The mouse's path during each answer, measured once so that learning need not read the recordings."""

from collections.abc import Iterator
from datetime import UTC, datetime

from django.db.models import Exists, Max, OuterRef

from experts.features.movement import path_of
from matchui.accounts.models import User
from matchui.profiles.sessions import recording
from matchui.projects.models import Project
from matchui.projects.short_writes import ROWS_AT_ONCE, short_write
from matchui.review.models import ANSWERS, Decision, MousePath

BATCH_SECONDS = 60
"""The page sends a batch every second, and a busy or hidden one somewhat later."""


def measure_paths(project: Project) -> None:
    """An answer waits until a later batch has come, since its own may still be on the way."""
    paths: list[tuple[int, MousePath]] = []
    for reviewer, latest in project.mouse_batches.values_list("reviewer").annotate(Max("client_time")):
        waiting = project.decisions.filter(
            reviewer=reviewer,
            action__in=ANSWERS,
            mode=Decision.Mode.SINGLE,
            path=None,
            client_time__lte=latest,
        )
        spans = {
            pk: (end.timestamp() - seconds - hidden, end.timestamp())
            for pk, end, seconds, hidden in waiting.values_list(
                "pk", "client_time", "seconds", "hidden_seconds"
            )
        }
        if spans:
            paths += ((reviewer, path) for path in _measured(project, reviewer, spans))
    for start in range(0, len(paths), ROWS_AT_ONCE):
        some = paths[start : start + ROWS_AT_ONCE]
        recordings = project.mouse_batches.filter(reviewer=OuterRef("pk"))
        people = User.objects.filter(Exists(recordings), pk__in={reviewer for reviewer, _ in some})
        with short_write():
            recorded = set(people.values_list("pk", flat=True))  # A recording may have been erased meanwhile.
            MousePath.objects.bulk_create(
                (path for who, path in some if who in recorded), ignore_conflicts=True
            )


def _measured(project: Project, reviewer: int, spans: dict[int, tuple[float, float]]) -> Iterator[MousePath]:
    since = datetime.fromtimestamp(max(min(start for start, _ in spans.values()) - BATCH_SECONDS, 0), UTC)
    mouse = recording(project.mouse_batches.filter(reviewer=reviewer, client_time__gte=since), origin=0)
    for decision, span in spans.items():
        travel, turns = path_of(mouse.between(*span)) if mouse else (None, None)
        yield MousePath(decision_id=decision, travel=travel, turns=turns)
