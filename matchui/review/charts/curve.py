"""The mapping's quality against the number of answers, where a project has a reference."""

import hashlib
from typing import Any

import plotly.graph_objects as go

from matchui.matching import Pair
from matchui.matching.resolving import Resolution
from matchui.projects import charts
from matchui.projects.models import Project
from matchui.projects.reference import Reference, reference_of
from matchui.review.mapping.replay import Replay
from matchui.review.models import Checkpoint

POINTS_REBUILT = 10
MOST_POINTS = 400


def extend(project: Project, replay: Replay, now: Resolution) -> None:
    """Adds the present state. After a new run or reference, the past is first worked out again."""
    reference, answers = reference_of(project), len(replay.answers)
    facts = [project.run_id, project.strict, sorted(reference.pairs), project.reference_partial]
    setting = hashlib.sha256(repr(facts).encode()).hexdigest()
    project.checkpoints.exclude(setting=setting, answers__lt=answers).delete()
    if not reference.pairs:
        return
    points = [_checkpoint([link.pair for link in now.accepted], reference, answers)]
    if not project.checkpoints.exists():
        for count in {answers * step // POINTS_REBUILT for step in range(POINTS_REBUILT)} - {answers}:
            points.append(_checkpoint(replay.accepted(first=count), reference, count))
    Checkpoint.objects.bulk_create(Checkpoint(project=project, setting=setting, **point) for point in points)


def _checkpoint(accepted: list[Pair], reference: Reference, answers: int) -> dict[str, int]:
    found = list(filter(reference.covers, accepted))
    right = sum(pair in reference for pair in found)
    return {"answers": answers, "right": right, "found": len(found), "wanted": len(reference.pairs)}


def curve_chart(project: Project) -> dict[str, Any] | None:
    points = list(project.checkpoints.order_by("-answers"))
    points = points[:: len(points) // MOST_POINTS + 1][::-1]
    if not points:
        return None
    lines = [
        ("F1", [point.f1 for point in points], {"color": charts.ACCENT, "width": 3}),
        ("Precision", [point.precision for point in points], {"color": charts.GOOD, "dash": "dash"}),
        ("Recall", [point.recall for point in points], {"color": charts.OPEN, "dash": "dot"}),
    ]
    answers = [point.answers for point in points]
    mode = "lines+markers" if len(points) < 15 else "lines"
    figure = go.Figure(
        [go.Scatter(x=answers, y=y, name=name, mode=mode, line=line) for name, y, line in lines]
    )
    charts.with_axes(figure, "Answers", {"tickformat": ".0%"})
    figure.update_xaxes(range=[-0.2, max(answers[-1], 10) * 1.02])
    return charts.for_page(figure)
