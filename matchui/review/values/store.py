"""The resolved value maps as rows. The learning job writes them, and only those whose inputs have changed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import astuple
from functools import partial
from statistics import mean
from typing import Any

from django.db import transaction

from matchui.advising.replies import counted_advice
from matchui.matching.advice.on_values import AdvisedValues
from matchui.matching.links import Pair
from matchui.matching.resolving import Resolution
from matchui.matching.value_maps.link import ValueLink
from matchui.matching.value_maps.resolving import (
    ResolvedValue,
    ValueAnswer,
    ValueInputs,
    Verdict,
    fuse_values,
    resolve_values,
)
from matchui.projects.matching.runs import loaded
from matchui.projects.models import Project, SchemaVersion
from matchui.review import log
from matchui.review.mapping.weighing import counted, weighing_of
from matchui.review.memory.values import RememberedValues
from matchui.review.models import ColumnValues, ValueList, ValueMap
from matchui.review.values.columns import MOST_VALUES, Declarations, counted_columns, options_of
from matchui.schemas.tabular.code_lists import MOST_ALLOWED

MOST_ASKED = 50
"""The queue asks only about a map's commonest values. The others are settled in its table."""


def values_of(stored: ValueMap) -> list[ResolvedValue]:
    return [value_of(stored.pair, row) for row in stored.values]


def value_of(pair: Pair, row: list) -> ResolvedValue:
    link, proposal, said, doubted, *remembered = row
    answers = tuple(ValueAnswer(pair, *each) for each in said)
    return ResolvedValue(_link(*link), _link(*(proposal or link)), answers, doubted, *remembered)


def _link(
    source: str, target: str | None, chance: float, accepted: bool, origin: Any, rivals: list, count: int
) -> ValueLink:
    return ValueLink(source, target, chance, accepted, origin, tuple(map(tuple, rivals)), count)


def _row(value: ResolvedValue) -> list:
    proposal = None if value.proposal == value.link else astuple(value.proposal)
    return [astuple(value.link), proposal, [each[1:] for each in value.said], value.doubted, value.remembered]


def store_value_maps(project: Project, resolution: Resolution) -> None:
    """What reviewers and a language model have shown on links is where they start on values."""
    links, reliability = resolution.accepted if project.target else [], resolution.work.reliability
    coded = {link.pair: link for link in links if link.target_schema == project.target}
    maps = {pair: (inputs, column) for pair, inputs, column in _inputs(project, list(coded))}
    stored = dict(project.value_maps.values_list("key", "digest"))
    if not (maps or stored):
        return
    answers = [
        each
        for each in log.value_answers(project, counted(project))
        if each.pair in maps and (each.target is None or each.target in maps[each.pair][0].allowed)
    ]
    fusion = weighing_of(project).fusion()
    fusion.start |= {reviewer: mean((trust.yes, trust.no)) for reviewer, trust in reliability.items()}
    verdicts = fuse_values(answers, fusion, project.answers_needed)
    decided = {
        (pair, value): each.target
        for pair, said in verdicts.items()
        for value, each in said.items()
        if each.decided
    }
    advised = AdvisedValues(counted_advice(project), resolution.work.advised.seen, decided)
    for pair, (inputs, column) in maps.items():
        # While a link is in doubt, its values are not worth anybody's time.
        asks = coded[pair].by_people or not coded[pair].priority
        said = verdicts.get(pair, {})
        digest = _digest(said, pair, inputs, asks, column.more, column.problem, *advised.bearing_on(pair))
        if stored.pop(project.key_of(pair), None) != digest:
            _store(
                project,
                pair,
                resolve_values(inputs, said, partial(advised.revised, pair, allowed=inputs.allowed)),
                asks,
                digest=digest,
                more=column.more,
                problem=column.problem,
            )
    project.value_maps.filter(key__in=stored).delete()
    ColumnValues.objects.filter(version__project=project, version__state=SchemaVersion.State.RETIRED).delete()


def _inputs(project: Project, pairs: list[Pair]) -> Iterator[tuple[Pair, ValueInputs, ColumnValues]]:
    """Of each link whose target has allowed values."""
    versions = {version.name: version for version in project.schemas.defer("pasts")} if pairs else {}
    if not (target := versions.get(project.target)):
        return
    declared, elements = Declarations(project, target.name), loaded(target).by_id
    kinds = {id: declared.kind(elements[id]) for *_, id in pairs if id in elements}
    counted_columns(target, (id for id, kind in kinds.items() if kind == ValueList.Kind.OWN), MOST_ALLOWED)
    allowed = {id: declared.allowed(elements[id], target.pk) for id in kinds}
    by_schema, remembered = defaultdict(list), RememberedValues(project)
    for pair in pairs:
        if allowed.get(pair.target_element) and pair.source_schema in versions:
            by_schema[pair.source_schema].append(pair)
    for name, found in by_schema.items():
        sources = loaded(versions[name]).by_id
        found = [pair for pair in found if pair.source_element in sources]
        columns = counted_columns(versions[name], (pair.source_element for pair in found), MOST_VALUES)
        for pair in found:
            column, labels = columns[pair.source_element], options_of(sources[pair.source_element])
            counts = dict(column.counts)
            counts |= {option: 0 for option in list(labels)[:MOST_VALUES] if option not in counts}
            yield pair, ValueInputs(counts, allowed[pair.target_element], labels, remembered.on(pair)), column


def _digest(verdicts: Mapping[str, Verdict], *others: object) -> str:
    said = [
        (value, each.said, each.decided, each.target, sorted(map(repr, each.refused)), each.doubted)
        for value, each in verdicts.items()
    ]
    return hashlib.sha256(ascii((said, others)).encode()).hexdigest()


def _store(project: Project, pair: Pair, values: list[ResolvedValue], asks: bool, **fields: Any) -> None:
    links = [value.link for value in values]
    rows = sum(link.count for link in links)
    fields |= pair._asdict() | {
        "values": [_row(value) for value in values],
        "questions": [
            [
                log.value_key(project, pair, value.link.source),
                value.link.source,
                (value.link.count + 1) / (rows + len(links)),
            ]
            for value in values[:MOST_ASKED]
            if asks and value.doubted
        ],
        "rows": rows,
        "open_rows": sum(link.count for link in links if not link.settled),
        "size": len(links),
        "open": sum(not link.settled for link in links),
    }
    with transaction.atomic():
        project.keep()
        ValueMap.objects.update_or_create(project=project, key=project.key_of(pair), defaults=fields)
