"""Writing to the decision log, and reading it as the entries that `matching` takes."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any
from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from experts import Manner
from matchui.accounts.models import User
from matchui.matching.links import Answer, Choice, Conversion, Entry, Pair
from matchui.matching.resolution.opinions import Opinions
from matchui.matching.value_maps.resolving import ValueAnswer
from matchui.projects.changes import changed
from matchui.projects.matching import runs
from matchui.projects.models import Project, pair_in
from matchui.projects.sql import instances, marks, rows
from matchui.review import sql
from matchui.review.models import ANSWERS, VALUE_ANSWERS, Action, Comment, Decision, Log

MOST_KEYS = 3000
"""With more, reading the whole log is quicker than naming them."""
FIELDS = (
    *Pair._fields,
    "action",
    "confidence",
    "relation",
    "ruling",
    "server_time",
    "seconds",
    "seen_version",
    "conversion",
)


@transaction.atomic(savepoint=False)
def record(project: Project, reviewer: User, client_id: UUID, decisions: Sequence[Decision]) -> None:
    """Appends one step, which is undone as one. A step with the same id is stored once, and so is an undo."""
    changed(project)
    if rows(sql.STORED, reviewer.pk, client_id.hex):
        return
    if undoing := [each.undoes_id for each in decisions if each.undoes_id]:
        undone = set(project.decisions.filter(undoes__gte=min(undoing)).values_list("undoes", flat=True))
        decisions = [each for each in decisions if each.undoes_id not in undone]
    for number, each in enumerate(decisions):
        each.reviewer, each.revision = reviewer, project.revision
        each.client_id = uuid5(client_id, str(number)) if number else client_id
        each.batch = client_id if len(decisions) > 1 else None
    Decision.objects.bulk_create(decisions)


def decision(project: Project, pair: Pair, action: str, **fields: Any) -> Decision:
    """Unless the fields say otherwise it was not given on a review page, and so has no times of its own."""
    untimed = {"client_time": timezone.now(), "seconds": 0, "hidden_seconds": 0, "mode": Decision.Mode.BULK}
    seen = {"shown": {}, "seen_version": project.lineage.latest(pair.target_schema)}
    made = Decision.about(project, pair, action=action, **untimed | seen | fields)
    if made.source_value:
        made.key = value_key(project, pair, made.source_value)
    made.asked = made.asked or made.key
    return made


def value_key(project: Project, pair: Pair, value: str) -> str:
    """A short name for one source value of a link, which is the same after a rename."""
    return hashlib.blake2b(
        json.dumps([project.lineage.identify(pair), value]).encode(), digest_size=12
    ).hexdigest()


def undos(project: Project, undone: Iterable[Decision], **fields: Any) -> list[Decision]:
    return [
        decision(
            project,
            each.pair,
            Action.UNDO,
            undoes=each,
            asked=each.asked,
            source_value=each.source_value,
            **fields,
        )
        for each in undone
    ]


@transaction.atomic
def comment(project: Project, author: User, client_id: UUID, pair: Pair, text: str) -> None:
    project.lock()
    if not Comment.objects.filter(author=author, client_id=client_id).exists():
        Comment.about(project, pair, author=author, client_id=client_id, text=text).save()


def entries(project: Project, log: Log, manners: Mapping[int, Manner] | None = None) -> list[Entry]:
    """Those that stand, on elements that the project has now."""
    standing = (
        log.standing()
        .filter(action__in=(*ANSWERS, Action.PREFER, Action.CONVERT))
        .annotate(name=F("reviewer__username"))
    )
    found = (
        entry_of(project, row, row.name, manners.get(row.id) if manners else None)
        for row in standing.values_list(*FIELDS, "id", "name", named=True)
    )
    return [entry for entry in found if project.matches(entry.pair)]


def entry_of(project: Project, row: Any, reviewer: str, manner: Manner | None = None) -> Entry:
    pair = project.lineage.name(pair_in(row))
    if row.action == Action.PREFER:
        return Entry(pair, Choice())
    if row.action == Action.CONVERT:
        return Entry(pair, Conversion(*row.conversion))
    day, seconds = row.server_time.date(), row.seconds or None
    answer = Answer(
        row.action,
        reviewer,
        row.confidence,
        row.relation,
        row.ruling,
        day,
        seconds,
        row.seen_version,
        manner=manner,
    )
    return Entry(pair, answer)


def on_values_of(project: Project, log: Log, pair: Pair) -> Log:
    return log.filter(**project.lineage.identify(pair)._asdict()).exclude(source_value="")


def value_answers(project: Project, log: Log) -> list[ValueAnswer]:
    """Those that stand, oldest first."""
    standing = log.standing().filter(action__in=VALUE_ANSWERS).annotate(name=F("reviewer__username"))
    return [
        ValueAnswer(
            project.lineage.name(pair_in(row)),
            row.source_value,
            row.target_value or None,
            row.action != Action.VALUE_NO,
            row.name,
            row.confidence,
            row.ruling,
            row.seconds or None,
        )
        for row in standing.values_list(*FIELDS, "source_value", "target_value", "name", named=True)
    ]


def opinions_on(project: Project, log: Log, pairs: Iterable[Pair]) -> Opinions:
    keys = _keys(project, pairs)
    found = entries(project, log.filter(key__in=keys) if len(keys) <= MOST_KEYS else log)
    return Opinions(found, project.lineage, lambda end: runs.table_of(project, end))


def own_opinions(
    project: Project, reviewer: User, pairs: Iterable[Pair], answered: Set[str] | None = None
) -> Opinions:
    """The keys that the reviewer has `answered`, where the caller has them, mostly save the query."""
    keys = _keys(project, pairs) if answered is None else _keys(project, pairs) & answered
    found = (
        instances(Decision, sql.OWN_ANSWERS.format(marks(keys)), project.pk.hex, reviewer.pk, *keys)
        if keys
        else []
    )
    return Opinions((entry_of(project, row, reviewer.username) for row in found), project.lineage)


def _keys(project: Project, pairs: Iterable[Pair]) -> set[str]:
    return {project.key_of(each) for pair in pairs for each in (pair, *pair.slots)}
