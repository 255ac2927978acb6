"""The elements of a project's schemas in the database: storing, loading and searching them."""

from django.db.models import QuerySet

from matchui.matching.lineage import Lineage
from matchui.matching.links import End, Pair
from matchui.projects import sql
from matchui.projects.models import Project, SchemaVersion, StoredElement
from matchui.schemas import Element, ReadOptions, Schema
from matchui.schemas.model import Past

MOST_SEARCH_WORDS = 10
CHILDREN_NAMED = 10


def load(version: SchemaVersion) -> Schema:
    elements = tuple(Element.from_json(data) for data in version.elements.values_list("data", flat=True))
    options, pasts = ReadOptions(**version.options), Past.from_json(version.pasts)
    return Schema(version.name, version.format, elements, tuple(version.notes), options, pasts)


def load_all(project: Project) -> list[Schema]:
    return [load(version) for version in project.schemas]


def elements_named(project: Project, ends: set[End]) -> dict[End, StoredElement]:
    schemas, ids = {schema for schema, _ in ends}, {id for _, id in ends}
    names = dict(sql.rows(sql.VERSIONS_NAMED.format(sql.marks(schemas)), project.pk.hex, *schemas))
    rows = sql.instances(
        StoredElement, sql.ELEMENTS_NAMED.format(sql.marks(names), sql.marks(ids)), *names, *ids
    )
    return {end: row for row in rows if (end := (names[row.version_id], row.key)) in ends}


def filled(project: Project, slot: Pair, row_id: int | None) -> Pair | None:
    """The slot with the element of this row in it. A page may have shown the row before a new version."""
    for id, version_id, state in sql.rows(sql.ELEMENT_NUMBERED, row_id, project.pk.hex, slot.target_schema):
        if state == SchemaVersion.State.IN_USE:
            return slot.onto(id)
        then = Lineage({slot.target_schema: Past.from_json(SchemaVersion.objects.get(pk=version_id).pasts)})
        pair = slot.onto(project.lineage.name(then.identify(slot.onto(id))).target_element)
        return pair if project.matches(pair) else None
    return None


def search(version: SchemaVersion, query: str) -> QuerySet[StoredElement]:
    """The elements whose path, label or description hold every word of the query."""
    found = version.elements.all()
    for word in query.casefold().split()[:MOST_SEARCH_WORDS]:
        found = found.filter(words__contains=word[:200])
    return found


def rows_of(schema: Schema) -> list[StoredElement]:
    """One row an element, depth first, so that reading them in order shows the tree."""
    children: dict[str | None, list[Element]] = {}
    for element in schema.elements:
        children.setdefault(element.parent, []).append(element)
    place = {element.id: index for family in children.values() for index, element in enumerate(family)}
    rows = []
    stack = [(element, 0) for element in reversed(children.get(None, []))]
    while stack:
        element, depth = stack.pop()
        below, index = children.get(element.id, []), place[element.id]
        # The order of an ontology's file means nothing, so its elements have no neighbours.
        near = [] if element.iri else children[element.parent][max(0, index - 2) : index + 3]
        context = {
            "children": [child.name for child in below[:CHILDREN_NAMED]]
            + ["…"] * (len(below) > CHILDREN_NAMED),
            "siblings": [sibling.name for sibling in near if sibling is not element],
        }
        words = " ".join([element.id, element.label, *element.synonyms, element.description]).casefold()
        rows.append(
            StoredElement(
                key=element.id,
                parent=element.parent or "",
                name=element.name,
                type=element.type,
                required=element.required,
                depth=depth,
                words=words,
                data=element.to_json(),
                context=context,
            )
        )
        stack.extend((child, depth + 1) for child in reversed(below))
    return rows
