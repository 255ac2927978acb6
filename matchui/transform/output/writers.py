"""One writer for each format. It says in what form converted rows are stored, and writes them from there."""

import csv
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from matchui.schemas import InputError
from matchui.transform.engine import literal, quoted, run
from matchui.transform.plan import Column
from matchui.transform.sql.dialects import ENGINES
from matchui.transform.sql.tables import TableQuery

BATCH_ROWS = 10_000
SHOWN_ROWS = 10
DUCKDB, SQLITE = ENGINES["duckdb"], ENGINES["sqlite"]

# A spreadsheet set to another separator begins a cell after a semicolon, a tab or a line break as well.
FORMULA = r"""^([\s"]*[=+\-@＝＋－＠])|([;\t\r\n])([ "]*(?:=|[+\-@][^\s;]*[(|!]))"""
HARMLESS = r"\s*[+\-][0-9 ().,/%:\-]*(?:[eE][+\-]?[0-9]+)?"
"""A negative number, a telephone number or a dash, which can run nothing."""
NEEDS_CARE = r"""^[\s=+\-@＝＋－＠]|[",;\t\r\n]"""
NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@dataclass(frozen=True)
class Shape:
    """A target table as it is written."""

    table: TableQuery
    columns: Sequence[Column]
    values: Sequence[str]


def _is_formula(value: str) -> str:
    is_harmless = f"regexp_full_match({value}, {literal(HARMLESS)})"
    return f"(regexp_matches({value}, {literal(FORMULA)}) AND NOT {is_harmless})"


def guarded(value: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run."""
    changed = f"regexp_replace({value}, {literal(FORMULA)}, '\\2''\\1\\3', 'g')"
    return f"CASE WHEN {_is_formula(value)} THEN {changed} ELSE {value} END"


class Writer:
    label = ""
    is_database = False
    file_for_each_table = False

    def __init__(self, connection: DuckDBPyConnection, verbatim: bool) -> None:
        self.connection, self.verbatim = connection, verbatim
        self.notes: list[str] = []
        self.taken: set[bytes] = set()

    def stored(self, shape: Shape) -> list[str]:
        """What to keep of each row, as `o0`, `o1` and so on. A rejected row's value may not fit its type."""
        pairs = zip(shape.columns, shape.values, strict=True)
        return [f"TRY_CAST({value} AS {DUCKDB.type(column)})" for column, value in pairs]

    def write(self, shape: Shape, rows: str, file: Path, watch: Callable[[float], object]) -> None:
        """`rows` is what follows FROM."""
        raise NotImplementedError

    def close(self) -> None:
        """It is called after a failure too."""

    def select(self, shape: Shape, rows: str) -> str:
        named = (f"o{at} AS {quoted(column.name)}" for at, column in enumerate(shape.columns))
        return f"SELECT {', '.join(named)} FROM {rows}"

    def first_rows(self, shape: Shape, rows: str) -> list[list[str | None]]:
        cells = ", ".join(f"CAST(o{at} AS TEXT)" for at in range(len(shape.columns)))
        found = self.connection.execute(f"SELECT [{cells}] FROM {rows} LIMIT {SHOWN_ROWS}").fetchall()
        return [cells for (cells,) in found]

    def count(self, rows: str) -> int:
        return self.connection.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0]

    def batches(self, shape: Shape, rows: str, watch: Callable[[float], object]) -> Iterator[list[tuple]]:
        count = self.count(rows)
        cursor = self.connection.execute(self.select(shape, rows))
        for done in range(0, count, BATCH_ROWS):
            watch(done / count)
            yield cursor.fetchmany(BATCH_ROWS)


class Csv(Writer):
    """A row is stored as its finished line, which takes half the time of storing its cells."""

    label, file_for_each_table = "CSV", True

    def stored(self, shape: Shape) -> list[str]:
        texts = [value for value in shape.values if shape.table.may_hold(value, re.compile(NEEDS_CARE))]
        line = self.line([self.cell(value) if value in texts else value for value in shape.values])
        formulas = [f"CAST({_is_formula(value)} IS TRUE AS INTEGER)" for value in texts if not self.verbatim]
        return [line, f"CASE WHEN contains(o0, '''') THEN list_sum([{', '.join(['0', *formulas])}])::INT END"]

    def first_rows(self, shape: Shape, rows: str) -> list[list[str | None]]:
        found = self.connection.execute(f"SELECT o0 FROM {rows} LIMIT {SHOWN_ROWS}").fetchall()
        return [[cell or None for cell in cells] for cells in csv.reader(line for (line,) in found)]

    def cell(self, value: str) -> str:
        safe = value if self.verbatim else guarded(value)
        in_quotes = f"""'"' || replace({safe}, '"', '""') || '"'"""
        return f"CASE WHEN regexp_matches({value}, {literal(NEEDS_CARE)}) THEN {in_quotes} ELSE {value} END"

    def line(self, cells: list[str]) -> str:
        between = ", ',', "
        return f"concat({between.join(cells)})" if len(cells) > 1 else f"""coalesce({cells[0]}, '""')"""

    def write(self, shape: Shape, rows: str, file: Path, watch: Callable[[float], object]) -> None:
        header = self.line([self.cell(literal(column.name)) for column in shape.columns])
        ((heading, count),) = self.connection.execute(f"SELECT {header}, sum(o1) FROM {rows}").fetchall()
        select = f"SELECT o0 AS {quoted(heading)} FROM {rows}"
        run(
            self.connection,
            f"COPY ({select}) TO {literal(str(file))} (FORMAT csv, QUOTE '', ESCAPE '')",
            watch,
        )
        if count:
            self.notes.append(
                f"In {shape.table.name}, an apostrophe was put into {count:,} value{'s' * (count > 1)}, so that a "
                "spreadsheet runs no formula. Verbatim CSV and the other formats have none."
            )


class Parquet(Writer):
    label, file_for_each_table = "Parquet", True

    def write(self, shape: Shape, rows: str, file: Path, watch: Callable[[float], object]) -> None:
        run(
            self.connection,
            f"COPY ({self.select(shape, rows)}) TO {literal(str(file))} (FORMAT parquet)",
            watch,
        )


class DuckDBFile(Writer):
    label, is_database = "DuckDB", True

    def write(self, shape: Shape, rows: str, file: Path, watch: Callable[[float], object]) -> None:
        name = quoted(DUCKDB.unused(shape.table.name, self.taken))
        self.connection.execute(f"ATTACH {literal(str(file))} AS output")
        run(self.connection, f"CREATE TABLE output.{name} AS {self.select(shape, rows)}", watch)
        self.connection.execute("DETACH output")


class SQLiteFile(Writer):
    label, is_database = "SQLite", True

    def stored(self, shape: Shape) -> list[str]:
        """It has no decimals, and its dates are ISO text."""
        types = (each.type if SQLITE.type(each) != "TEXT" else "text" for each in shape.columns)
        return super().stored(replace(shape, columns=[Column("", type) for type in types]))

    def write(self, shape: Shape, rows: str, file: Path, watch: Callable[[float], object]) -> None:
        name = quoted(SQLITE.unused(shape.table.name, self.taken))
        columns = ", ".join(f"{quoted(column.name)} {SQLITE.type(column)}" for column in shape.columns)
        try:
            with closing(sqlite3.connect(file)) as database, database:
                database.execute(f"CREATE TABLE {name} ({columns})")
                for batch in self.batches(shape, rows, watch):
                    database.executemany(
                        f"INSERT INTO {name} VALUES ({', '.join('?' * len(shape.columns))})", batch
                    )
        except sqlite3.Error as error:
            raise InputError(f"SQLite cannot hold {shape.table.name}: {error}.") from None


class Excel(Writer):
    label = "Excel"
    MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS, MOST_DIGITS = 1_048_575, 16_384, 32_767, 15
    book: Any = None

    def write(self, shape: Shape, rows: str, file: Path, watch: Callable[[float], object]) -> None:
        from openpyxl import Workbook

        if self.count(rows) > self.MOST_ROWS or len(shape.columns) > self.MOST_COLUMNS:
            limits = f"{self.MOST_ROWS:,} rows and {self.MOST_COLUMNS:,} columns"
            raise InputError(
                f"An Excel sheet holds {limits}, and {shape.table.name} has more. Choose another format."
            )
        self.book, self.file = self.book or Workbook(write_only=True), file
        title = re.sub(r"[\0-\x1f\\/?*:\[\]']", "_", shape.table.name)[:28]
        sheet = self.book.create_sheet(DUCKDB.unused(title, self.taken))
        sheet.freeze_panes = "A2"
        sheet.append([self.cell(sheet, column.name) for column in shape.columns])
        for batch in self.batches(shape, rows, watch):
            for row in batch:
                sheet.append([self.cell(sheet, value) for value in row])

    def cell(self, sheet: Any, value: object) -> object:
        """Text is never a formula. A date or a number that Excel would change becomes text."""
        from openpyxl.cell import WriteOnlyCell

        if isinstance(value, date) and value.year <= 1900:
            value = value.isoformat()
        elif (
            isinstance(value, int | Decimal)
            and len(str(value).replace(".", "").strip("-0")) > self.MOST_DIGITS
        ):
            value = str(value)
        if not isinstance(value, str):
            return value
        escaped = NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(escaped) > self.MOST_CHARACTERS:
            limit = f"An Excel cell holds {self.MOST_CHARACTERS:,} characters"
            raise InputError(f"{limit}, and a value in {sheet.title} has more. Choose another format.")
        text = WriteOnlyCell(sheet, escaped)
        text.data_type = "s"
        return text

    def close(self) -> None:
        """Only saving removes the library's temporary files."""
        book, self.book = self.book, None
        if book:
            book.save(self.file)


WRITERS = {".csv": Csv, ".parquet": Parquet, ".xlsx": Excel, ".sqlite": SQLiteFile, ".duckdb": DuckDBFile}
OUTPUTS = {extension: writer.label for extension, writer in WRITERS.items()}
