"""What an owner has to rule on: reviewers who disagree, and links that break a constraint."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from matchui.accounts.models import User
from matchui.matching.links import Link, Pair
from matchui.projects.models import Project
from matchui.review import log
from matchui.review.mapping import current
from matchui.review.mapping.link_store import STATE, read
from matchui.review.models import VERDICTS, Action, Comment, Decision, Outlook

MOST_ORPHANS = 10_000
Group = tuple[str, list[str]]
"""A kind of case, and the keys of its links."""


@dataclass(frozen=True)
class Case:
    kind: str
    items: list[tuple[Link, list[Comment]]]


class Agenda:
    def __init__(self, project: Project) -> None:
        self._project, self._unlearned = project, current.unlearned(project)

    def groups(self) -> dict[str, list[Group]]:
        unlearned = self._unlearned.items()
        disputed = self._keys(Q(disputed=True), {key: link.disputed for key, link in unlearned})
        ruled = self._keys(Q(origin="owner"), {key: link.origin == "owner" for key, link in unlearned})
        return {
            "disagreements": [("disagreement", [key]) for key in disputed],
            "conflicts": self._conflicts(set(ruled)),
            "rulings": [("ruling", [key]) for key in ruled],
        }

    def cases(self, groups: Sequence[Group]) -> list[Case]:
        keys = {key for _, keys in groups for key in keys}
        links = read(self._project.links.filter(key__in=keys)) | self._unlearned
        comments = list(self._project.comments.filter(key__in=keys).select_related("author"))
        items = {
            key: (links[key], [each for each in comments if each.key == key]) for key in keys & links.keys()
        }
        return [Case(kind, [items[key] for key in keys if key in items]) for kind, keys in groups]

    def _keys(self, stored: Q, unlearned: dict[str, bool]) -> list[str]:
        keys = self._project.links.filter(stored).order_by(*Pair._fields).values_list("key", flat=True)
        return [key for key, wanted in (dict.fromkeys(keys, True) | unlearned).items() if wanted]

    def _conflicts(self, ruled: set[str]) -> list[Group]:
        """Those around reviewers' answers first, then by name, so that a case stays put while it is ruled on."""
        found = (
            Outlook.objects.filter(project=self._project).values_list("conflicts", flat=True).first() or []
        )
        links = read(self._project.links.exclude(conflict=""), STATE)
        groups = [
            (kind, sorted(keys, key=lambda key: links[key].pair))
            for kind, keys in found
            if links.keys() >= set(keys) and not ruled.issuperset(keys)
        ]

        def place(group: Group) -> tuple[bool, list[Pair]]:
            members = [links[key] for key in group[1]]
            return all(link.origin != "reviewers" for link in members), [link.pair for link in members]

        return sorted(groups, key=place)


def orphans(project: Project) -> list[Decision]:
    """Each reviewer's last answers on elements that are no longer in the project."""
    answers, lineage = (
        project.decisions.standing().filter(action__in=(*VERDICTS, Action.NO_MATCH)),
        project.lineage,
    )
    rows = answers.values_list("pk", *Pair._fields)
    lost = [pk for pk, *identities in rows if not lineage.holds(lineage.name(Pair(*identities)))]
    found = answers.filter(pk__in=lost[:MOST_ORPHANS]).select_related("reviewer")
    return list({(each.key, each.reviewer_id): each for each in found}.values())


def rule(project: Project, owner: User, client_id: UUID, pair: Pair, action: str, relation: str = "") -> None:
    ruling = log.decision(project, pair, action, ruling=True, mode=Decision.Mode.SINGLE, relation=relation)
    log.record(project, owner, client_id, [ruling])


def withdraw(project: Project, owner: User, client_id: UUID, pair: Pair, which: Q) -> None:
    standing = project.decisions.standing().filter(which, key=project.key_of(pair))
    log.record(project, owner, client_id, log.undos(project, standing))
