"""The job that keeps a project's stored mapping up to date, off the request path."""

from dataclasses import asdict

from django.db import transaction

from experts import Reliability
from matchui.accounts.models import User
from matchui.jobs.queue import Progress, enqueue
from matchui.matching import Pair
from matchui.matching.resolution.routing import Route
from matchui.matching.resolving import Resolution
from matchui.projects.models import Project
from matchui.review.charts import curve
from matchui.review.mapping.link_store import forget_links, store_links
from matchui.review.mapping.replay import Replay
from matchui.review.mapping.weighing import disputes
from matchui.review.memory.recalling import recall
from matchui.review.model_reviewer.consulting import after_learning
from matchui.review.models import Outlook, Standing
from matchui.review.values.store import store_value_maps


def learn(project_id: str, progress: Progress) -> None:
    project = Project.objects.filter(pk=project_id).first()
    if project is None or not project.stale:
        return
    # The participants of a study must not influence each other.
    resolution = None if project.kind else _learn(project)
    with transaction.atomic():
        Project.objects.filter(pk=project.pk).update(learned_revision=project.revision)
        enqueue("assess", project.pk)
    if resolution:
        after_learning(project, resolution)


def _learn(project: Project) -> Resolution | None:
    recall(project)
    replay = Replay(project)
    resolution = replay.whole()
    if resolution is None:
        forget_links(project)
        project.value_maps.all().delete()
        project.standings.all().delete()
        Outlook.objects.filter(project=project).delete()
        return None
    conflicts = [(str(each.kind), list(map(project.key_of, each.pairs))) for each in resolution.conflicts]
    changed, work = store_links(project, resolution, conflicts), resolution.work
    store_value_maps(project, resolution)
    curve.extend(project, replay, resolution)
    people = User.objects.filter(username__in=work.reliability).values_list("pk", "username")
    standings = [_standing(project, pk, work.reliability[name], work.route(name)) for pk, name in people]
    found = asdict(work.outlook()) | {
        "conflicts": conflicts,
        "experience": work.fusion.learned.dump(),
        "slopes": work.fusion.slopes,
        "disputes": disputes(project, changed),
    }
    with transaction.atomic():
        project.keep()
        Outlook.objects.update_or_create(project=project, defaults=found)
        project.standings.all().delete()
        Standing.objects.bulk_create(standings)
    return resolution


def _standing(project: Project, reviewer: int, trust: Reliability, route: Route[Pair]) -> Standing:
    keys = {name: list(map(project.key_of, pairs)) for name, pairs in route._asdict().items()}
    return Standing(project=project, reviewer_id=reviewer, on_matches=trust.yes, on_others=trust.no, **keys)
