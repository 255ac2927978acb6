"""The rows behind a schema. Every value is text as it is written, and an empty cell is no value."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from duckdb import DuckDBPyConnection

from matchui.schemas import InputError, Schema
from matchui.schemas.building.tree import listing
from matchui.schemas.formats import plain_name
from matchui.schemas.input.files import naming_errors
from matchui.schemas.input.sources import absolute
from matchui.schemas.live.places import Place
from matchui.schemas.reading import each_placed, placed
from matchui.transform.engine import connect, literal, plain_errors
from matchui.transform.plan import Plan
from matchui.transform.rows.containers import NoRows, tables_of
from matchui.transform.rows.stored import Loader, Rows, Skipped, read_parquet

COUNTED_IN_PLACE, WIDEST_IN_PLACE = 100_000, 50
MAX_VALUES = 5000
"""A plan is made from this many of a column's commonest values."""


@dataclass(frozen=True)
class Table:
    """One table of a source. Where several files hold it, their rows are stacked."""

    files: tuple[Rows, ...]
    spare: Path
    """Where it may keep a copy by columns."""
    engine: Callable[[], DuckDBPyConnection]
    """Gives the connection for its small queries. A new one would take longer to open than they take."""

    def query(self, sql: str) -> list[tuple]:
        with plain_errors():
            return self.engine().execute(sql).fetchall()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for rows in self.files for name in rows.columns))

    @property
    def count(self) -> int:
        return sum(rows.count for rows in self.files)

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return tuple(row for rows in self.files for row in rows.skipped)

    def select(self, columns: Sequence[str], numbered: bool = True) -> str:
        """A DuckDB query for `file` (its place in `files`), `line`, `fault`, and the columns as `s0`, `s1`...

        Unless `numbered`, a line that follows from the row's place is NULL.
        """
        selects = []
        for number, rows in enumerate(self.files):
            places = {name: f"c{at}" for at, name in enumerate(rows.columns)}
            cells = (
                f", {places.get(name, 'CAST(NULL AS VARCHAR)')} AS s{at}" for at, name in enumerate(columns)
            )
            line = "CAST(NULL AS BIGINT) AS line" if rows.first_line and not numbered else "line"
            selects.append(f"SELECT {number} AS file, {line}, fault{''.join(cells)} FROM ({rows.sql})")
        return " UNION ALL ".join(selects)

    def value_counts(self, column: str, limit: int) -> list[tuple[str, int]]:
        """A long or wide table is copied to Parquet once, since each further column would parse all of it again."""
        rows = self.select([column])
        if (self.count > COUNTED_IN_PLACE or len(self.columns) > WIDEST_IN_PLACE) and column in self.columns:
            self._copy_by_columns()
            rows = f"SELECT s{self.columns.index(column)} AS s0 FROM {read_parquet(self.spare)}"
        counted = f"SELECT s0, count(*) AS n FROM ({rows}) WHERE s0 IS NOT NULL GROUP BY s0"
        return self.query(f"{counted} ORDER BY n DESC, s0 LIMIT {int(limit)}")

    def _copy_by_columns(self) -> None:
        if not self.spare.exists():
            whole, file = self.select(self.columns, numbered=False), literal(str(self.spare))
            with connect() as connection:
                connection.execute("SET preserve_insertion_order = false")
                connection.execute(f"COPY ({whole}) TO {file} (FORMAT parquet, ROW_GROUP_SIZE_BYTES '32MB')")


class Source:
    """Made by `open_source`. A table is read when it is first asked for."""

    def __init__(self, places: list[Place], schema: Schema, folder: Path, stack: ExitStack) -> None:
        self.schema, self._places = schema, places
        self.paths = [path for path in places if isinstance(path, Path)]
        self._folder, self._engine = folder, cache(lambda: stack.enter_context(connect()))
        self._is_trusting = False
        self._loaders = defaultdict[str, list[tuple[Place, Loader]]](list)
        self._tables: dict[str, Table] = {}
        for path in places:
            with naming_errors(path):
                found = _tables_at(path, schema, folder, stack)
                assigned = self._assigned(found) if found else {}
            if not found:
                raise NoRows(path)
            for name, loader in assigned.items():
                self._loaders[name].append((path, loader))

    def has(self, table: str) -> bool:
        return table in self._loaders

    def table(self, name: str) -> Table:
        """By its name in `Schema.tables`."""
        if not self.has(name):
            raise InputError(f"{self._places[0].name}: it has no table {name}")
        if name not in self._tables:
            files = []
            for number, (path, load) in enumerate(self._loaders[name]):
                with naming_errors(path):
                    files.append(load(self._folder / f"{len(self._tables)}-{number}.csv"))
            self._tables[name] = Table(
                tuple(files), self._folder / f"{len(self._tables)}.parquet", self._engine
            )
        if not self._is_trusting:
            proven = tuple(rows.proven() for rows in self._tables[name].files)
            self._tables[name] = replace(self._tables[name], files=proven)
        return self._tables[name]

    @contextmanager
    def trusting(self) -> Iterator[None]:
        """Meanwhile a large file is not tried first. The caller counts its rows, and is ready for `Misread`."""
        self._is_trusting = True
        try:
            yield
        finally:
            self._is_trusting = False

    def value_counts(self, element_id: str, limit: int) -> list[tuple[str, int]]:
        """The commonest values of a column in the whole file, with the number of rows that hold each."""
        table = self.table(self.schema.table_of(element_id))
        return table.value_counts(self.schema.by_id[element_id].name, limit)

    def _assigned(self, found: dict[str, Loader]) -> dict[str, Loader]:
        by_key = {name.casefold(): loader for name, loader in found.items()}
        wanted = list(self.schema.tables)
        assigned = {
            name: loader for name in wanted if (loader := found.get(name) or by_key.get(name.casefold()))
        }
        if not assigned and len(wanted) == len(found) == 1:
            return dict(zip(wanted, found.values(), strict=True))
        if not assigned:
            raise InputError(listing(f"it has no table of {self.schema.name}; it holds", found).rstrip("."))
        return assigned


def _tables_at(place: Place, schema: Schema, folder: Path, stack: ExitStack) -> dict[str, Loader]:
    if isinstance(place, Path):
        return tables_of(place, schema.options, folder)
    from matchui.transform.rows.live import live_tables

    return stack.enter_context(live_tables(place, schema))


@contextmanager
def open_source(path: Any, schema: Schema) -> Iterator[Source]:
    """The rows of a file, folder or zip that was read as `schema`, or of a later delivery in its shape.

    In its place may be a database's address or data frames, as for `read_schema`.
    The rows of a list of these are stacked. A file with no rows, such as an XSD, raises `NoRows`, an `InputError`.
    """
    paths = each_placed(path)
    if not schema.tables or schema.format == "Data dictionary":
        raise NoRows(paths[0])
    with TemporaryDirectory(prefix="matchui-") as folder, ExitStack() as stack:
        yield Source(paths, schema, Path(folder), stack)


@contextmanager
def open_sources(plan: Plan, paths: Iterable[Any] | Mapping[str, Any]) -> Iterator[dict[str, Source]]:
    """The files of a delivery, by the name of the plan's source that each is. Names or columns tell which."""
    names = list(dict.fromkeys(table.source for table in plan.sources))
    assigned = defaultdict[str, list[Place]](list)
    if isinstance(paths, Mapping):
        assigned.update({name: each_placed(files) for name, files in paths.items()})
    else:
        for path in map(placed, paths):
            assigned[source_of(plan, path)].append(path)
    if unknown := assigned.keys() - set(names):
        raise InputError(listing(f"The plan has no source {min(unknown)}; it has", names))
    for path, count in Counter(path for files in assigned.values() for path in files).items():
        if count > 1:
            raise InputError(f"{path.name}: the file is given twice")
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(open_source(files, plan.schema(name)))
            for name, files in assigned.items()
        }


def source_of(plan: Plan, path: Place) -> str:
    """The one source that has the file's name, or else the one with which it shares most columns."""
    names = list(dict.fromkeys(table.source for table in plan.sources))
    if isinstance(path, Path):
        stem, whole = plain_name(path).stem, absolute(path).as_posix()
    else:
        stem = whole = path.stem
    fitting = [name for name in names if name in (stem, path.name) or whole.endswith(f"/{name}")]
    if len(fitting or names) == 1:
        return (fitting or names)[0]
    if isinstance(path, Path):
        with naming_errors(path):
            path.stat()
    shares = Counter[str]()
    for name in names:
        with suppress(InputError), open_source(path, plan.schema(name)) as source:
            for table in plan.sources:
                if table.source == name and source.has(table.table):
                    found = set(source.table(table.table).columns)
                    shares[name] += round(100 * len(found & {*table.columns}) / len(found | {*table.columns}))
    (best, share), (_, rival) = [*shares.most_common(2), ("", 0), ("", 0)][:2]
    if share < 50 or share == rival:
        ways = " or ".join(f"{name}={path.name}" for name in names)
        raise InputError(f"{path.name}: it is not clear which source it is. Write {ways}.")
    return best
