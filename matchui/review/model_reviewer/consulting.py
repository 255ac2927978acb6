"""The job that puts one round of questions to a project's model. Each learning queues the next round."""

from collections.abc import Sequence
from dataclasses import asdict
from threading import Event

from django.db import transaction

from matchui.advising import replies
from matchui.advising.models import ModelServer, ModelUse
from matchui.advising.servers import connection
from matchui.jobs.queue import Progress, enqueue
from matchui.language_model.asking import ROUND, ask
from matchui.language_model.choosing import Column, Work
from matchui.language_model.client import Unreachable
from matchui.language_model.wording import Wording
from matchui.matching import Link, Pair
from matchui.matching.advice.model import Topic
from matchui.matching.resolving import Resolution
from matchui.projects.changes import changed
from matchui.projects.matching.runs import schemas_of
from matchui.projects.models import Project
from matchui.review.mapping.link_store import STATE
from matchui.review.values.columns import allowed_values
from matchui.review.values.store import values_of


def budget_of(use: ModelUse) -> int:
    return min(use.budget, use.server.largest_budget) if use.server else use.budget


def wording_of(use: ModelUse, server: ModelServer) -> Wording:
    return Wording(server.model, use.values, server.plain)


def _may_ask(use: ModelUse) -> bool:
    return bool(use.on and use.server and not use.problem) and use.replies.count() < budget_of(use)


def next_round(
    project: Project, use: ModelUse, links: Sequence[Link] | None = None
) -> tuple[list[Topic], Work]:
    """From these links, or the stored ones."""
    if links is None:
        links = [Link(**row) for row in project.links.values(*STATE, "priority")]
    schemas = {schema.name: schema for schema in schemas_of(project.run)} if project.run else {}
    columns = _columns(project) if use.values else {}
    held = {
        pair: column
        for pair, column in columns.items()
        if pair.source_schema in schemas and pair.source_element in schemas[pair.source_schema].by_id
    }
    work = Work(schemas, links, replies.advice_of(project, use), held if project.target in schemas else {})
    return work.topics(ROUND, budget_of(use)), work


def _columns(project: Project) -> dict[Pair, Column]:
    """The maps on which people would be asked too."""
    maps = (stored for stored in project.value_maps.filter(open__gt=0) if stored.questions)
    return {
        each.pair: Column(
            [value.link for value in values_of(each)], allowed_values(project, each.pair.target)
        )
        for each in maps
    }


def after_learning(project: Project, resolution: Resolution) -> None:
    if use := replies.use_in(project):
        ModelUse.objects.filter(pk=use.pk).update(trust=asdict(resolution.work.advised.trust))
        if _may_ask(use) and next_round(project, use, resolution.links)[0]:
            enqueue("consult", project.pk)


def consult(project_id: str, progress: Progress) -> None:
    project = Project.objects.filter(pk=project_id).first()
    use = project and replies.use_in(project)
    if not (project and use and use.server and _may_ask(use)) or project.stale:
        return  # If it is stale, the learning that is due queues this job again.
    topics, work = next_round(project, use)
    unchanged = ModelUse.objects.filter(pk=use.pk, on=True, server=use.server, values=use.values)

    def cached(digest: str) -> str | None:
        return project.model_replies.filter(digest=digest).values_list("reply", flat=True).first()

    try:
        stop, wording = Event(), wording_of(use, use.server)
        for number, exchange in enumerate(
            ask(topics, work, wording, connection(use.server), cached, stop), 1
        ):
            with transaction.atomic():
                if not ModelUse.objects.filter(pk=use.pk).exists():
                    return  # The owner has deleted the answers, or the project.
                changed(project)
                replies.store(project, exchange, use.values)
            if not unchanged.exists():
                stop.set()  # What is on its way is still recorded.
            progress(number / len(topics), f"Asking {use.model}")
    except Unreachable as error:
        unchanged.update(problem=str(error))


@transaction.atomic
def choose(project: Project, use: ModelUse) -> None:
    """Stores an owner's settings, which also tries again after a problem."""
    changed(project)
    chosen = {name: getattr(use, name) for name in ("server", "on", "values", "budget")}
    model = use.server.model if use.server else use.model
    ModelUse.objects.update_or_create(project=project, defaults=chosen | {"model": model, "problem": ""})


@transaction.atomic
def forget(project: Project) -> None:
    changed(project)
    project.model_replies.all().delete()
    ModelUse.objects.filter(project=project).delete()
