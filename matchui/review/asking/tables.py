"""The tables of a project, and the people to whom an owner has assigned them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef

from matchui.accounts.models import User
from matchui.matching.links import End, Pair
from matchui.projects.matching.runs import loaded
from matchui.projects.models import Member, Project, StoredElement
from matchui.projects.sql import instances
from matchui.review import sql

PROJECTS_KEPT = 64


class Table(NamedTuple):
    schema: str
    id: str = ""
    """That of the table's own element. It is empty where the whole schema counts as one table."""

    def __str__(self) -> str:
        return f"{self.schema} › {self.id}" if self.id else self.schema


def table_of(project: Project, end: End) -> Table:
    """The table that an element is in, or is."""
    return _tables(project, project.lineage_key).get(end) or Table(end[0])


def tables_of(project: Project) -> list[Table]:
    """Schema by schema, in the order of their files."""
    found: dict[str, dict[Table, None]] = {
        name: {} for name in project.schemas.values_list("name", flat=True)
    }
    for table in _tables(project, project.lineage_key).values():
        found.get(table.schema, {})[table] = None
    return [table for name, tables in found.items() for table in tables or [Table(name)]]


def assignees(project: Project) -> dict[Table, list[User]]:
    """Only the tables that are assigned to someone who can review them."""
    assigned = assigned_tables(project)
    found = defaultdict(list)
    for person in User.objects.filter(pk__in=assigned).order_by("username"):
        for table in assigned[person.pk]:
            found[table].append(person)
    return dict(found)


def assigned_tables(project: Project) -> dict[int, list[Table]]:
    """By the person's key."""
    members = instances(Member, sql.ASSIGNED_TABLES, project.pk.hex)
    return {member.user_id: tables_of_member(member, project) for member in members}


def tables_of_member(member: Member, project: Project) -> list[Table]:
    """Under today's names, and without those that the project no longer has."""
    slots = (project.lineage.name(Pair(schema, identity, schema, "")) for schema, identity in member.tables)
    return [Table(*slot.source) for slot in slots if project.lineage.holds(slot)]


def assign(member: Member, tables: Iterable[Table]) -> None:
    """They take the place of those that the member had."""
    identify = member.project.lineage.identify
    member.tables = [list(identify(Pair(*table, "", "")).source) for table in tables]
    member.save(update_fields=["tables"])


@lru_cache(PROJECTS_KEPT)
def _tables(project: Project, lineage_key: UUID) -> dict[End, Table]:
    """For the elements of the schemas that have two levels: tables, and their columns."""
    elements = StoredElement.objects.filter(version=OuterRef("pk"))
    two_levels = project.schemas.filter(Exists(elements.filter(depth=1)), ~Exists(elements.filter(depth=2)))
    return {
        (schema.name, element.id): Table(schema.name, element.parent or element.id)
        for schema in map(loaded, two_levels.defer("pasts"))
        if schema.tables
        for element in schema.elements
    }
