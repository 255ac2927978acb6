"""What a review page shows: one element, and its candidates in another schema."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from django.core import signing

from matchui.accounts.models import User
from matchui.matching.links import Answer, End, Link, Pair
from matchui.matching.resolution.opinions import Opinions
from matchui.projects.models import Project, StoredElement, StoredLink
from matchui.projects.schemas import catalogue
from matchui.projects.sql import instances
from matchui.review import sql
from matchui.review.log import own_opinions
from matchui.review.mapping import current
from matchui.review.mapping.link_store import link_of, read

PROJECTS_KEPT, ELEMENTS_KEPT = 4, 1024
RIVALS = 7
RANKED = 12
FOUND = 20
RIVAL_CLAIM = 0.3
ANOTHER_OPINION = "It needs another opinion."


@dataclass(frozen=True)
class Step:
    """One step of the scale that gives verdict and confidence together."""

    key: int
    label: str
    verdict: bool
    confidence: float


SCALE = (
    Step(1, "Certainly not", False, 0.97),
    Step(2, "Probably not", False, 0.8),
    Step(3, "Maybe not", False, 0.6),
    Step(4, "Maybe", True, 0.6),
    Step(5, "Probably", True, 0.8),
    Step(6, "Certainly", True, 0.97),
)


@dataclass(frozen=True)
class Candidate:
    row: StoredElement
    link: Link | None
    my_answer: Answer | None

    @property
    def probability(self) -> float | None:
        return self.link.machine_probability if self.link else None


@dataclass(frozen=True)
class Question:
    project: Project
    pair: Pair
    """In the browse view no one link is asked about, and this is a slot."""
    source: StoredElement
    candidates: list[Candidate]
    link: Link | None = None
    claims: list[Link] = field(default_factory=list)
    """Other elements of the source schema that may belong to the same target."""
    ruled: list[Link] = field(default_factory=list)

    @property
    def pairs(self) -> list[Pair]:
        return [self.pair.onto(each.row.key) for each in self.candidates]

    @property
    def by_likelihood(self) -> list[Candidate]:
        return sorted(self.candidates, key=lambda each: -(each.probability or 0))

    @property
    def ticket(self) -> str:
        """What was shown, by identity and signed, for the browser to hand back with the answer."""
        identify = self.project.lineage.identify
        shown = {
            "run": self.project.run_id,
            "version": self.project.lineage.latest(self.pair.target_schema),
            "reason": self.link.reason if self.link else "",
            "candidates": [
                [identify(pair).target_element, each.probability]
                for pair, each in zip(self.pairs, self.candidates, strict=True)
            ],
        }
        return signing.dumps([identify(self.pair), shown], salt=str(self.project.pk), compress=True)


class Ticket(NamedTuple):
    pair: Pair
    shown: dict[str, Any]
    candidates: list[Pair]


def read_ticket(project: Project, ticket: str) -> Ticket:
    identities, shown = signing.loads(ticket, salt=str(project.pk))
    asked, name = Pair(*identities), project.lineage.name
    return Ticket(name(asked), shown, [name(asked.onto(identity)) for identity, _ in shown["candidates"]])


def without_machine(question: Question) -> Question:
    """Only the pair in question and the reviewer's own answers, with no rank, score or reason."""
    asked = question.pair.target_element
    kept = [each for each in question.candidates if each.my_answer or each.row.key == asked]
    kept.sort(key=lambda each: (each.row.key != asked, each.row.key))
    return replace(question, candidates=unscored(kept), link=None, claims=[])


def unscored(candidates: list[Candidate]) -> list[Candidate]:
    return [replace(each, link=None) for each in candidates]


def question_about(
    project: Project, key: str, reviewer: User, disguised: bool = False, answered: Set[str] | None = None
) -> Question | None:
    """None if the link or one of its elements has just gone. A disguised link does not look settled."""
    found = instances(StoredLink, sql.LINK_AND_RIVALS, *[project.pk.hex, key] * 2)
    around = {row.key: link_of(vars(row)) for row in found}
    link = around.pop(key, None)
    if link is None:
        return None
    if disguised and not link.priority:
        link = replace(link, reason=ANOTHER_OPINION, basis=())
    pair, others = link.pair, _ranked(filter(_known_to_machine, around.values()))
    links = [link, *[other for other in others if other.pair.source == pair.source][:RIVALS]]
    ends = {pair.source, *(each.pair.target for each in links)}
    rows = _elements(project, ends)
    if len(rows) < len(ends):
        return None
    mine = own_opinions(project, reviewer, [each.pair for each in links], answered)
    candidates = [Candidate(rows[each.pair.target], each, _answer(mine, each.pair)) for each in links]
    claims = [each for each in others if each.pair.source != pair.source and each.prior >= RIVAL_CLAIM]
    return Question(project, pair, rows[pair.source], candidates, link, claims[:3])


def question_on(project: Project, source: StoredElement, slot: Pair, reviewer: User, blind: bool) -> Question:
    """An element with its ranked candidates, and whatever else it is linked to or the reviewer answered on."""
    scope = current.Scope.around(slot)
    around = current.links(project, scope, current.ALL, reviewer if blind else None).values()
    links = [
        link if link.pair.source == slot.source else link.turned() for link in around if not link.pair.is_slot
    ]
    ranked = _ranked(filter(_known_to_machine, links))[:RANKED]
    for link in _ranked(links):
        answered = any(
            answer.reviewer == reviewer.username and answer.action != "no_match" for answer in link.said
        )
        if answered or (link.accepted and not blind):
            ranked.append(link)
    ends = list(dict.fromkeys(link.pair.target for link in ranked))
    rows = catalogue.elements_named(project, set(ends))
    listed = [rows[end] for end in ends if end in rows]
    ruled = [link for link in links if link.origin == "owner"]
    return Question(project, slot, source, candidates_for(project, reviewer, slot, listed), ruled=ruled)


def _elements(project: Project, ends: set[End]) -> dict[End, StoredElement]:
    """Those that no recent question showed are read together."""
    recent = _recent_elements(project, project.lineage_key)
    found = {end: row for end in ends if (row := recent.get(end))}
    if missing := ends - found.keys():
        found |= catalogue.elements_named(project, missing)
        if len(recent) > ELEMENTS_KEPT:
            recent.clear()
        recent.update(found)
    return found


@lru_cache(PROJECTS_KEPT)
def _recent_elements(project: Project, lineage_key: UUID) -> dict[End, StoredElement]:
    return {}


def _known_to_machine(link: Link) -> bool:
    """Any other link is there only because of somebody's answer, and would give that away."""
    return bool(link.evidence or link.rule)


def _ranked(links: Iterable[Link]) -> list[Link]:
    return sorted(links, key=lambda link: (-link.machine_probability, link.pair))


def _answer(mine: Opinions, pair: Pair) -> Answer | None:
    return next(iter(mine.on(pair)), None)


def search(project: Project, reviewer: User, pair: Pair, query: str) -> list[Candidate]:
    """Elements of the target schema that hold the query's words; those that hold them in their name first."""
    version = project.schemas.filter(name=pair.target_schema).first()
    if version is None:
        return []
    wanted = query.casefold().strip()

    def rank(found: tuple[int, str]) -> tuple[bool, int]:
        name = found[1].rpartition("/")[2].casefold()
        return wanted not in name, len(name)

    best = sorted(catalogue.search(version, query).values_list("pk", "key"), key=rank)[:FOUND]
    rows = StoredElement.objects.in_bulk([pk for pk, _ in best])
    return candidates_for(project, reviewer, pair, [rows[pk] for pk, _ in best])


def candidates_for(
    project: Project, reviewer: User, pair: Pair, rows: list[StoredElement]
) -> list[Candidate]:
    pairs = {project.key_of(each): each for each in (pair.onto(row.key) for row in rows)}
    links = {key: link for key, link in read(project.links.filter(key__in=pairs)).items() if link.evidence}
    mine = own_opinions(project, reviewer, pairs.values())
    return [
        Candidate(row, links.get(key), _answer(mine, each))
        for row, (key, each) in zip(rows, pairs.items(), strict=True)
    ]
