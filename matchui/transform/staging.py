"""Each target table's rows, good and bad, as a temporary DuckDB table. The sources are read only once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection

from matchui.matching.sharing import Arrays, Share
from matchui.schemas import InputError
from matchui.transform.delivery import SAMPLE_ROWS, Change, Watch
from matchui.transform.engine import Misread, literal, run
from matchui.transform.plan import Part, PartKey, Plan
from matchui.transform.rows.stored import read_parquet
from matchui.transform.sources import Source, Table
from matchui.transform.sql.chain import combined
from matchui.transform.sql.dialects import ENGINES
from matchui.transform.sql.tables import (
    CAUSE_SEPARATOR,
    CONVERTED,
    REJECTED,
    PartQuery,
    TableQuery,
    compile_plan,
)

SHOWN_CAUSES = 10


class Stage:
    def __init__(self, plan: Plan, sources: Mapping[str, Source], connection: DuckDBPyConnection) -> None:
        self.sources, self.connection = sources, connection
        self.names = {name: f"checked{at}" for at, name in enumerate(plan.tables)}
        self.tables = {
            each.name: each for each in compile_plan(plan, ENGINES["duckdb"], self.names.__getitem__)
        }
        self.watches: dict[PartKey, Watch] = {}
        """The rows that a watch needs are set aside while its part is converted, which saves a pass."""
        self._pieces: dict[int, Path] = {}

    def has(self, part: Part) -> bool:
        return part.source in self.sources and self.sources[part.source].has(part.table)

    def rows(self, part: Part) -> Table:
        if not self.has(part):
            raise InputError(f"The rows of {part.key.origin} are needed, and were not given.")
        return self.sources[part.source].table(part.table)

    def given(self, table: TableQuery) -> list[PartQuery]:
        return [each for each in table.parts if self.has(each.part)]

    def source(self, each: PartQuery, numbered: bool = True) -> str:
        for parent in each.parents:
            self.rows(parent)
        return self.rows(each.part).select(each.query.used, numbered)

    def share_out(
        self,
        stored: Mapping[str, Sequence[str]],
        share: Share,
        folder: Path,
        watch: Callable[[float], object],
    ) -> None:
        """Has the parts that look nothing up converted as pieces, each a Parquet file. `stored` is by table."""
        tables = self.tables.values()
        parts = [(table, each) for table in tables for each in self.given(table) if not each.parents]

        def piece(number: int) -> Arrays:
            (table, each), file = parts[number], folder / "piece.parquet"
            query = self._converted(table, each, stored[table.name])
            run(self.connection, f"COPY ({query}) TO {literal(str(file))} (COMPRESSION zstd)", watch)
            return {"parquet": np.fromfile(file, np.uint8)}

        for (_, each), made in zip(parts, share("converting", len(parts), piece), strict=True):
            self._pieces[each.number] = folder / f"{each.number}.parquet"
            made["parquet"].tofile(self._pieces[each.number])

    def _converted(self, table: TableQuery, each: PartQuery, stored: Sequence[str]) -> str:
        if each.number in self._pieces:
            return f"SELECT * FROM {read_parquet(self._pieces[each.number])}"
        also, keeps_order = {each.number: f"file, line, {self._seen(each)} AS seen, "}, each.query.keeps_order
        rows = table.rows([each], partial(self.source, numbered=not keeps_order), also)
        needed = dict.fromkeys(["part, kept, cause, file, line, seen", *table.keys, *table.offered])
        columns = ", ".join([*needed, *(f"{value} AS o{at}" for at, value in enumerate(stored))])
        return f"SELECT {columns} FROM ({rows}){'' if keeps_order else ' ORDER BY file, line'}"

    def convert(self, table: TableQuery, stored: Sequence[str], watch: Callable[[float], object]) -> None:
        parts, name = self.given(table), self.names[table.name]
        for done, each in enumerate(parts):
            into = f"INSERT INTO {name}" if done else f"CREATE TEMPORARY TABLE {name} AS"
            query = self._converted(table, each, stored)
            run(self.connection, f"{into} {query}", partial(_watch_part, watch, done, len(parts)))
        for each in parts:
            if self._count(table, each, "1 = 1") != (source := self.rows(each.part)).count:
                raise Misread(f"{source.files[0].file} changed while it was being read. Run it again.")
        if key := ", ".join(table.key):
            repeated = f"SELECT ({key}) FROM {name} WHERE {CONVERTED} GROUP BY {key} HAVING count(*) > 1"
            marking = (
                f"UPDATE {name} SET cause = {table.duplicate} WHERE {CONVERTED} AND ({key}) IN ({repeated})"
            )
            run(self.connection, marking, lambda _: watch(1))

    def _seen(self, each: PartQuery) -> str:
        watch = self.watches.get(each.part.key)
        if not watch or not watch.columns:
            return "CAST(NULL AS TEXT[])"
        values = {name: each.query.column(name) for name in watch.columns}
        listed = ", ".join(values.values())
        is_new = combined("OR", ["1 = 0", *(watch.is_new(name, values[name]) for name in watch.known)])
        is_sampled = f"random() * {watch.rows.count} <= {SAMPLE_ROWS}"
        return f"CASE WHEN {is_sampled} THEN [{listed}, 'sampled'] WHEN {is_new} THEN [{listed}, NULL] END"

    def _rows_of(self, table: TableQuery, each: PartQuery, condition: str) -> str:
        return f"{self.names[table.name]} WHERE part = {each.number} AND {condition}"

    def _count(self, table: TableQuery, each: PartQuery, condition: str) -> int:
        return self.connection.execute(
            f"SELECT count(*) FROM {self._rows_of(table, each, condition)}"
        ).fetchall()[0][0]

    def fates(self, table: TableQuery, each: PartQuery) -> list[int]:
        """How many rows were converted, rejected and filtered."""
        return [self._count(table, each, condition) for condition in (CONVERTED, REJECTED, "NOT kept")]

    def changes(self, table: TableQuery) -> Iterator[Change]:
        for each in table.parts:
            if (watch := self.watches.get(each.part.key)) and watch.columns:
                values = ", ".join(f"seen[{at + 1}] AS s{at}" for at in range(len(watch.columns)))
                seen = self._rows_of(table, each, "seen IS NOT NULL")
                rows = f"SELECT seen[-1] IS NOT NULL AS is_sampled, {values} FROM {seen}"
                yield from watch.changes(self.connection, rows)

    def _line(self, table: TableQuery, each: PartQuery) -> str:
        """Rows that came without their lines were staged in order, so their places tell them."""
        query = f"SELECT file, min(rowid) FROM {self._rows_of(table, each, '1 = 1')} GROUP BY file"
        starts = dict(self.connection.execute(query).fetchall())
        shifts = [rows.first_line - starts.get(at, 0) for at, rows in enumerate(self.rows(each.part).files)]
        return f"coalesce(line, rowid + {shifts}[file + 1])"

    def rejects(self) -> str:
        selects = []
        for table in self.tables.values():
            for each in self.given(table):
                files = ", ".join(literal(rows.file) for rows in self.rows(each.part).files)
                line = self._line(table, each)
                place = (
                    f"{literal(each.part.key.origin)} AS source, [{files}][file + 1] AS file, {line} AS line"
                )
                rows = self._rows_of(table, each, REJECTED)
                selects.append(f"SELECT {place}, {literal(table.name)} AS target, cause FROM {rows}")
        return " UNION ALL ".join(selects)

    def commonest_causes(self) -> list[tuple[str, int]]:
        causes = (
            f"SELECT unnest(string_split(cause, {literal(CAUSE_SEPARATOR)})) AS cause FROM ({self.rejects()})"
        )
        counted = f"SELECT cause, count(*) AS n FROM ({causes}) GROUP BY ALL ORDER BY n DESC, cause"
        return self.connection.execute(f"{counted} LIMIT {SHOWN_CAUSES}").fetchall()


def _watch_part(watch: Callable[[float], object], done: int, count: int, share: float) -> None:
    watch((done + share) / count)
