"""Template filters for links and answers."""

from collections.abc import Mapping
from html import escape

from django import template
from django.utils.safestring import SafeString

from matchui.accounts.models import User
from matchui.matching.links import Answer, Link, Pair
from matchui.projects.access import Access
from matchui.projects.filters import samples
from matchui.projects.matching import runs
from matchui.projects.models import Project
from matchui.review.asking.tables import tables_of_member
from matchui.review.match_form import PLAIN_NAMES
from matchui.review.models import VERDICTS, Action, Decision
from matchui.review.mouse.batches import consent_of
from matchui.schemas import Element

GIST_LETTERS = 110
NAMED = 2

register = template.Library()
register.filter(runs.joins_databases)
register.filter(runs.active_run)
register.filter(tables_of_member)


@register.filter
def agrees_to_recording(user: User) -> bool | None:
    return consent_of(user)


@register.filter
def plain_name(method_or_loop: str) -> str:
    return PLAIN_NAMES.get(method_or_loop, method_or_loop)


@register.filter
def key_in(pair: Pair, project: Project) -> str:
    return project.key_of(pair)


@register.filter
def gist(element: Element, access: Access) -> str:
    """A line that tells an element from its neighbours."""
    told = element.description or ", ".join(samples(element, access)) or element.type
    return told if len(told) <= GIST_LETTERS else f"{told[:GIST_LETTERS]}…"


@register.filter
def similarities(evidence: Mapping[str, float]) -> SafeString:
    """Quicker than a template's loop, and a question has dozens of these."""
    bar = '<span class="bar" style="--share: {1:f}"></span> <span class="number">{1:.0%}</span>'
    line = f'<span class="similarity">{{0}} {bar}</span>'
    return SafeString(" ".join(line.format(escape(name), value) for name, value in evidence.items()))


@register.filter
def amount(number: float) -> str:
    """Years and codes stay as they are written, and a small number keeps its digits."""
    if abs(number) >= 1e15 or abs(number) < 1:
        return f"{number:.3g}"
    thousands = "," if abs(number) >= 10_000 else ""
    return f"{number:{thousands}.2f}".rstrip("0").rstrip(".")


@register.filter
def in_words(answer: Answer | Decision, feeds: bool = False) -> str:
    """Where the question is whether one element `feeds` another, a yes does not say that they are the same."""
    words = str(Action(answer.action).label)
    if answer.action == Action.YES and answer.relation:
        words = f"Yes ({answer.relation})"
    elif feeds and answer.action in VERDICTS:
        words = answer.action.capitalize()
    if answer.action == Action.SKIP and answer.stated_confidence:
        return "Cannot tell"
    if answer.ruling:
        return f"Ruled: {words}"
    return f"{words}, {answer.stated_confidence:.0%} sure" if answer.stated_confidence else words


@register.filter
def author(answer: Answer, access: Access) -> str:
    return access.name_of(answer.reviewer)


@register.filter
def deciders(link: Link, access: Access) -> str:
    """Those whose word made the link what it is."""
    if not link.by_people:
        return {"inferred": "Inference", "rule": "A rule", "model": "Language model"}.get(
            link.origin, link.origin.capitalize()
        )
    agreeing = [each for each in link.said if each.verdict == link.accepted]
    deciding = [each for each in agreeing if each.ruling] or agreeing
    names = ", ".join(author(each, access) for each in deciding[:NAMED])
    return f"{names} and {len(deciding) - NAMED} more" if deciding[NAMED:] else names
