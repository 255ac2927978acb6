"""Template filters."""

import re
from functools import lru_cache

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from matchui.projects.access import Access
from matchui.schemas import Element

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    return "undefined" if share is None else f"{share:.0%}"


@register.filter
def chance(probability: float) -> str:
    """A probability, which is never shown as certain."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


@register.filter
def signed(value: float | None) -> str:
    return "undefined" if value is None else f"{value:+z.2f}"


@register.filter
def samples(element: Element, access: Access) -> tuple[str, ...]:
    """The one way by which sample values reach a page. The options that a schema lists are no secret."""
    return element.samples if access.sees_values else element.options


@register.filter
def pairs(mapping: dict) -> list[tuple]:
    """`mapping.items` would give the value of a user's key named "items"."""
    return list(mapping.items())


@register.filter
@lru_cache(4096)
def breakable(path: str) -> SafeString:
    """Lets a long name wrap between its parts."""
    return format_html_join("", "{}<wbr>", ([part] for part in re.split(r"(?<=[/_.])", path)))


@register.filter
def aside(element: Element) -> str:
    """What tells an element of a tree from others of its name: its label if that differs, or else its parent."""
    if element.label and element.label.casefold() != element.name.casefold():
        return element.label
    return f"in {element.parent}" if element.parent else ""


@register.filter(is_safe=True)
def unindented(html: str) -> str:
    """Indentation is most of the bytes of a long table."""
    return re.sub(r"\n\s+", "\n", html)
