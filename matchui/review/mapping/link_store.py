"""The resolved links as rows. Only what has changed is written."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from matchui.matching.links import Answer, Conversion, Link, ModelAnswer, Pair
from matchui.matching.resolution.candidates import as_shown
from matchui.matching.resolving import Resolution, Seen
from matchui.projects.models import Project, StoredLink
from matchui.projects.short_writes import ROWS_AT_ONCE, short_write
from matchui.projects.sql import marks
from matchui.review import sql
from matchui.review.models import Assignment

KEYS_A_QUERY = 5000
PROJECTS_KEPT = 16
FEW, PAUSE = 5, 8
"""With more than a few at work, each write is followed by a rest so many times as long, for their answers."""
FIELDS = [field.name for field in StoredLink._meta.concrete_fields if field.name not in ("id", "project")]
STATE = (*Pair._fields, "probability", "prior", "accepted", "origin", "machine_accepts")
FLAGS = ("disputed", "turned_down")
_AS_THEY_ARE = (*STATE, "priority", "reason", "follows_from", "second_look")
_INSERT = sql.INSERT_LINK.format(
    columns=", ".join(FIELDS),
    marks=marks(["project", *FIELDS]),
    settings=", ".join(f"{name} = excluded.{name}" for name in FIELDS),
)

Row = dict[str, Any]


_last_stored: dict[UUID, tuple[tuple[int, UUID, int], Seen]] = {}
"""By project: the revision, lineage and number of the links that this process last stored, and what they were."""


@dataclass(frozen=True)
class LinkState(Link):
    """A link without who said what, but with what follows from that."""

    disputed: bool = False
    turned_down: bool = False


def row_of(project: Project, link: Link) -> Row:
    prior, probability, priority = as_shown(link.prior, link.probability, link.priority)
    key, (source_slot, target_slot) = project.key_of(link.pair), map(project.key_of, link.pair.slots)
    decisions = {
        "said": [
            [each.action, each.reviewer, each.stated_confidence, each.relation, each.ruling]
            for each in link.said
        ],
        "model_said": list(link.model_said or ()),
        "relation": link.relation if link.said else "",
        "decided": link.decided and link.decided.isoformat(),
        "chosen_for": list(link.chosen_for),
        "remembered": link.remembered,
        "conversion": list(link.conversion or ()),
    }
    return {name: getattr(link, name) for name in (*_AS_THEY_ARE, *FLAGS)} | {
        "key": key,
        "source_slot": source_slot,
        "target_slot": target_slot,
        "prior": prior,
        "probability": probability,
        "priority": priority,
        "basis": [list(pair) for pair in link.basis],
        "evidence": [[name, round(value, 2)] for name, value in link.evidence.items()],
        "decisions": {name: value for name, value in decisions.items() if value},
    }


def link_of(row: Row) -> Link:
    decisions = row["decisions"]
    return Link(
        **{name: row[name] for name in _AS_THEY_ARE},
        basis=tuple(Pair(*pair) for pair in row["basis"]),
        evidence=dict(row["evidence"]),
        said=tuple(Answer(*each) for each in decisions.get("said", ())),
        model_said=ModelAnswer(*decisions["model_said"]) if "model_said" in decisions else None,
        relation=decisions.get("relation", "exact"),
        decided=date.fromisoformat(decisions["decided"]) if "decided" in decisions else None,
        remembered=decisions.get("remembered", ""),
        chosen_for=tuple(decisions.get("chosen_for", ())),
        conversion=Conversion(*decisions["conversion"]) if "conversion" in decisions else None,
    )


def read(rows: QuerySet[StoredLink], only: tuple[str, ...] = ()) -> dict[str, Link]:
    """By key. Reading `only` each link's STATE and FLAGS is several times quicker."""
    if only:
        return {row.pop("key"): LinkState(**row) for row in rows.values("key", *only)}
    return {row["key"]: link_of(row) for row in rows.values(*FIELDS)}


def store_links(
    project: Project, resolution: Resolution, conflicts: list[tuple[str, list[str]]]
) -> list[Link]:
    """Returns those that may have changed, which include all that people answered on."""
    stamp, seen = _last_stored.pop(project.pk, (None, None))
    is_as_left = stamp == (project.storing_revision, project.lineage_key, project.links.count())
    changes = resolution.changes(seen if is_as_left else None)
    broken = {key: kind for kind, keys in reversed(conflicts) for key in keys}
    rows = (row_of(project, link) for link in changes.links)
    wanted = {row["key"]: row | {"conflict": broken.get(row["key"], "")} for row in rows}
    if changes.gone is None:
        _replace(project, [project.links.all()], wanted)
    else:
        keys = [*wanted, *map(project.key_of, changes.gone)]
        some = (keys[start : start + KEYS_A_QUERY] for start in range(0, len(keys), KEYS_A_QUERY))
        _replace(project, [project.links.filter(key__in=each) for each in some], wanted)
    _last_stored[project.pk] = (project.revision, project.lineage_key, project.links.count()), changes.seen
    for oldest in list(_last_stored)[:-PROJECTS_KEPT]:
        _last_stored.pop(oldest, None)
    return changes.links


def forget_links(project: Project) -> None:
    _replace(project, [project.links.all()], {})


def _replace(project: Project, old_rows: list[QuerySet[StoredLink]], wanted: dict[str, Row]) -> None:
    stored = {row["key"]: row for rows in old_rows for row in rows.values("pk", *FIELDS)}
    writes: defaultdict[str, list[list]] = defaultdict(list)
    for key, old in stored.items():
        # Only the columns that differ, since a write to any other would touch its index.
        if key in wanted and (names := [name for name in FIELDS if wanted[key][name] != old[name]]):
            statement = sql.UPDATE_LINK.format(", ".join(f"{name} = %s" for name in names))
            writes[statement].append([*_values(wanted[key], names), old["pk"]])
    writes[_INSERT] = [
        [project.pk.hex, *_values(row, FIELDS)] for key, row in wanted.items() if key not in stored
    ]
    writes[sql.DELETE_LINK] = [[old["pk"]] for key, old in stored.items() if key not in wanted]
    Project.objects.filter(pk=project.pk).update(storing_revision=project.revision)
    _write(project, [(statement, values) for statement, rows in writes.items() for values in rows])


def _write(project: Project, steps: list[tuple[str, list]]) -> None:
    is_busy = Assignment.objects.filter(expires__gt=timezone.now()).count() > FEW
    for start in range(0, len(steps), ROWS_AT_ONCE):
        with short_write(PAUSE if is_busy else 0), connection.cursor() as cursor:
            project.keep()
            for statement, alike in groupby(steps[start : start + ROWS_AT_ONCE], itemgetter(0)):
                cursor.executemany(statement, [values for _, values in alike])


def _values(row: Row, names: list[str]) -> list[Any]:
    return [json.dumps(row[name]) if isinstance(row[name], list | dict) else row[name] for name in names]
