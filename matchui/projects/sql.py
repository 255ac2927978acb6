"""Plain SQL for the few queries that run for every answer, where building a query cost more than running it."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

Row = TypeVar("Row", bound=Model)

WITH_ID = "WHERE id = %s"
MEMBER = "WHERE project_id = %s AND user_id = %s"
RAISE_REVISION = "UPDATE projects_project SET revision = revision + 1 WHERE id = %s RETURNING revision"
KEEP_PROJECT = "SELECT 1 FROM projects_project WHERE id = %s FOR KEY SHARE"
"""PostgreSQL's weakest lock, for which the ORM has no call. It holds up only a deletion."""
ELEMENTS_NAMED = "WHERE version_id IN {} AND key IN {}"
VERSIONS_NAMED = (
    "SELECT id, name FROM projects_schemaversion WHERE project_id = %s AND state = 'in use' AND name IN {}"
)
ELEMENT_NUMBERED = """SELECT key, version_id, state FROM projects_storedelement element, projects_schemaversion version
WHERE version.id = version_id AND element.id = %s AND project_id = %s AND version.name = %s"""


def rows(sql: str, *parameters: Any) -> list[tuple]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def instances(model: type[Row], condition: str, *parameters: Any) -> list[Row]:
    """The model's rows, called `it` in the condition. `Manager.raw` works out anew each time how to read them."""
    selection, names, converters = _reading(model)
    found = list(map(list, rows(f"{selection} {condition}", *parameters)))
    for place, column, convert in converters:
        for row in found:
            row[place] = convert(row[place], column, connection)
    return [model.from_db(connection.alias, names, row) for row in found]


@cache
def _reading(model: type[Model]) -> tuple[str, list[str], list[tuple[int, Any, Callable]]]:
    fields, table = model._meta.concrete_fields, model._meta.db_table
    columns: list[Any] = [field.get_col(table) for field in fields]
    converters = [
        (place, column, convert)
        for place, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    listed = ", ".join(f'it."{field.column}"' for field in fields)
    return f"SELECT {listed} FROM {table} it", [field.attname for field in fields], converters


def marks(values: Collection) -> str:
    """The placeholders for `IN`."""
    return f"({', '.join(['%s'] * len(values)) or 'NULL'})"
