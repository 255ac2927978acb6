"""Whose elements the rows are, whose their partners, and the links between them that a person may know."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q

from matchui.accounts.models import User
from matchui.matching.links import End, Link, Pair
from matchui.matching.resolution.coverage import Row, counterparts
from matchui.projects.access import Access
from matchui.projects.matching import runs
from matchui.projects.scope import tables_out_of_scope
from matchui.review.mapping import current
from matchui.schemas import Element, Schema

PROBLEMS = {"required": "Required but unmapped", "clash": "Type clash", "several": "Two sources"}
MOST_OTHERS = 12
"""With more counterparts than this, the grid shows one at a time."""


@dataclass(frozen=True)
class Sides:
    access: Access
    user: User
    schemas: list[Schema]
    """All that the run in use matched."""
    schema: Schema
    counterparts: list[Schema]
    others: list[Schema]
    """The counterparts that are shown."""

    @property
    def is_fed(self) -> bool:
        return self.access.project.target in ("", self.schema.name)

    @property
    def shows_problems(self) -> bool:
        """Gaps, types and rival sources matter only where the partners feed the rows."""
        return self.is_fed and self.access.sees_answers

    @cached_property
    def has_rows(self) -> bool:
        """Whether any of the sources came with data."""
        sources = (each for each in self.schemas if each.name != self.access.project.target)
        return any(element.values.count for schema in sources for element in schema.elements)

    @property
    def may_show_all(self) -> bool:
        return 1 < len(self.counterparts) <= MOST_OTHERS

    @property
    def whole(self) -> current.Scope:
        return current.Scope(self.schema.name, self.others[0].name if len(self.others) == 1 else "")

    @cached_property
    def other_by_name(self) -> dict[str, Schema]:
        return {other.name: other for other in self.others}

    @cached_property
    def out_of_scope(self) -> frozenset[End]:
        return tables_out_of_scope(self.access.project)

    def leaves_out(self, schema: Schema, row: Row) -> bool:
        """Of a table that is out of scope, only what people decided is listed and counted."""
        is_out = (schema.name, row.element.parent or row.element.id) in self.out_of_scope
        return is_out and row.state == "unmapped"

    def slot(self, id: str, other: str) -> Pair:
        return Pair(self.schema.name, id, other, "")

    def links(self, scope: current.Scope, wanted: Q, state_only: bool = False) -> dict[str, Link]:
        blind = None if self.access.sees_answers else self.user
        return current.links(self.access.project, scope, wanted, blind, state_only)

    def states(self, scope: current.Scope, wanted: Q = current.IN_MAPPING) -> dict[str, Link]:
        """Quicker than `links`: it reads whole only the few links with a chosen source or a conversion."""
        if not self.access.sees_answers:
            return self.links(scope, wanted, state_only=True)
        marked = Q(accepted=True, decisions__has_any_keys=["chosen_for", "conversion"])
        found = self.links(scope, wanted | Q(turned_down=True) | Q(disputed=True), state_only=True)
        return found | self.links(scope, marked)

    def is_tried(self, source: Element) -> bool:
        """Whether its real values are converted and checked, which says more than its type."""
        return bool(self.access.project.target and self.schema.tables and source.values.count)

    def problems(self, row: Row) -> set[str]:
        if not (row.cells and self.shows_problems):
            return set()
        clashing = (
            self.other_by_name[cell.source].by_id[feed.link.source_element]
            for cell in row.cells
            for feed in cell.feeds
            if feed.clash
        )
        return (row.marks & PROBLEMS.keys()) - ({"clash"} if all(map(self.is_tried, clashing)) else set())


def choose(access: Access, user: User, schema: str = "", other: str = "") -> Sides | None:
    """By default the target, with all its sources. None before the first match."""
    project = access.project
    schemas = runs.schemas_of(project.run) if project.run else []
    if len(schemas) < 2:
        return None
    by_name = {each.name: each for each in schemas}
    shown = by_name.get(schema) or by_name.get(project.target) or schemas[0]
    matched = counterparts(shown, schemas, project.target)
    others = [each for each in matched if each.name == other]
    return Sides(
        access, user, schemas, shown, matched, others or (matched[:1] if matched[MOST_OTHERS:] else matched)
    )


def is_table(schema: Schema, element: Element) -> bool:
    return element.kind == "group" and bool(schema.tables)
