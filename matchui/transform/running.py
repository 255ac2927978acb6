"""`apply_plan`: the sources' rows in the target's shape, with an account of every row."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from matchui.matching.sharing import Share
from matchui.schemas import InputError
from matchui.transform.delivery import Change, DeliveryChanged, check_delivery, watches
from matchui.transform.engine import Misread, connect
from matchui.transform.output.destination import Destination
from matchui.transform.output.writers import Shape
from matchui.transform.plan import PartKey, Plan
from matchui.transform.rows.stored import Skipped
from matchui.transform.sources import Source
from matchui.transform.sql.tables import CONVERTED, TableQuery
from matchui.transform.staging import Stage

Progress = Callable[[float, str], object]
"""It is told the share that is done, and what is being done. If it raises, the run stops."""


@dataclass(frozen=True)
class Counts:
    """What became of the rows of one source table, for one target table."""

    part: PartKey
    written: int
    rejected: int
    filtered: int
    skipped: tuple[Skipped, ...]
    """Titles, units, repeated headers and totals."""

    @property
    def rows(self) -> int:
        """All that the source has, apart from its header."""
        return self.written + self.rejected + self.filtered + len(self.skipped)

    def __str__(self) -> str:
        others = {"rejected": self.rejected, "filtered": self.filtered, "titles or totals": len(self.skipped)}
        terms = [
            f"{self.written:,} written",
            *(f"{n:,} {name}" for name, n in others.items() if n or name == "rejected"),
        ]
        return f"{self.part}: {self.rows:,} row{'s' * (self.rows != 1)} = {' + '.join(terms)}"


@dataclass(frozen=True)
class Sample:
    """The first rows that were written to one table, as text."""

    table: str
    columns: tuple[str, ...]
    rows: list[list[str | None]]


@dataclass(frozen=True)
class Report:
    counts: tuple[Counts, ...]
    files: tuple[Path, ...]
    """Those with the converted rows."""
    rejects: Path | None
    """None if no row was rejected."""
    causes: tuple[tuple[str, int], ...]
    """The commonest reasons for a reject, each with its number of rows. They show source values."""
    changes: tuple[Change, ...]
    """Those that were accepted."""
    notes: tuple[str, ...]
    samples: tuple[Sample, ...]

    @property
    def written(self) -> int:
        return sum(counts.written for counts in self.counts)

    @property
    def rejected(self) -> int:
        return sum(counts.rejected for counts in self.counts)


def apply_plan(
    plan: Plan,
    sources: Mapping[str, Source],
    output: str | Path,
    *,
    all_columns: bool = False,
    accept_changes: bool = False,
    origin: bool = True,
    verbatim: bool = False,
    progress: Progress = lambda share, doing: None,
    share: Share | None = None,
) -> Report:
    """Write the rows of the given sources in the target's shape, and the rejects beside them.

    The end of `output`'s name gives the format: see `OUTPUTS`. With several target tables, CSV and Parquet
    are written as `STEM.TABLE.csv`. `origin` adds the column `_source`. With `verbatim`, text that a
    spreadsheet would run as a formula is left so in CSV. Unless `accept_changes`, a delivery that differs
    raises `DeliveryChanged`. After any error, nothing has been written or replaced.
    `share` is for having other processes convert some of the source tables.
    """
    inputs = [path for source in sources.values() for path in source.paths]

    def attempt() -> Report:
        with (
            connect() as connection,
            Destination(Path(output), inputs, connection, verbatim) as destination,
            TemporaryDirectory(prefix="matchui-") as pieces,
        ):
            stage = Stage(plan, sources, connection)
            tables = [table for table in stage.tables.values() if stage.given(table)]
            shapes = [destination.shape(table, all_columns, origin) for table in tables]
            if not shapes:
                raise InputError("None of the plan's source tables was given.")
            progress(0, "Reading the sources")
            changes = _watch_delivery(plan, stage, accept_changes)
            if share:
                stored = {each.table.name: destination.writer.stored(each) for each in shapes}
                stage.share_out(
                    stored, share, Path(pieces), lambda _: progress(0, "Converting the source tables")
                )
            return _run(plan, stage, shapes, destination, changes, accept_changes, progress)

    # Converting a large file shows by the way whether DuckDB can read it as it is, and mostly it can.
    # Pieces are made only once, so for them the files are tried first.
    with suppress(Misread), ExitStack() as stack:
        for source in () if share else sources.values():
            stack.enter_context(source.trusting())
        return attempt()
    return attempt()


def _watch_delivery(plan: Plan, stage: Stage, accept_changes: bool) -> list[Change]:
    """Returns the changes that show before any row is read."""
    found, changes = watches(plan, stage.sources)
    if changes and not accept_changes:
        raise DeliveryChanged(check_delivery(plan, stage.sources))
    for watch in found:
        keys = [part.key for part in plan.parts if plan.source_table(part) == watch.table]
        stage.watches |= dict.fromkeys(keys[:1], watch)
    return changes


def _run(
    plan: Plan,
    stage: Stage,
    shapes: list[Shape],
    destination: Destination,
    changes: list[Change],
    accept_changes: bool,
    progress: Progress,
) -> Report:
    def begin(number: int, doing: str) -> Callable[[float], object]:
        progress(number / len(shapes) / 2, doing)
        return lambda share: progress((number + share) / len(shapes) / 2, doing)

    counts = []
    for number, shape in enumerate(shapes):
        table = shape.table
        stage.convert(table, destination.writer.stored(shape), begin(number, f"Converting {table.name}"))
        changes += stage.changes(table)
        for each in stage.given(table):
            written, rejected, filtered = stage.fates(table, each)
            counts.append(Counts(each.part.key, written, rejected, filtered, stage.rows(each.part).skipped))
    if changes and not accept_changes:
        raise DeliveryChanged(changes)
    samples = []
    for number, shape in enumerate(shapes, start=len(shapes)):
        rows = f"{stage.names[shape.table.name]} WHERE {CONVERTED}"
        names = tuple(column.name for column in shape.columns)
        samples.append(Sample(shape.table.name, names, destination.writer.first_rows(shape, rows)))
        destination.write(shape, rows, len(stage.tables) > 1, begin(number, f"Writing {shape.table.name}"))
    causes = stage.commonest_causes()
    if causes:
        destination.write_rejects(stage.rejects())
    notes = (*_notes(plan, [shape.table for shape in shapes], counts), *destination.writer.notes)
    progress(1, "Done")
    return Report(tuple(counts), *destination.publish(), tuple(causes), tuple(changes), notes, tuple(samples))


def _notes(plan: Plan, tables: list[TableQuery], counts: list[Counts]) -> Iterator[str]:
    converted = {each.part for each in counts}
    if absent := dict.fromkeys(part.key.origin for part in plan.parts if part.key not in converted):
        yield f"These sources were not given: {', '.join(absent)}."
    for table in tables:
        if empty := [
            each.name
            for each in table.columns
            if (each.required or each.key) and each.name not in table.filled
        ]:
            yield f"{table.name} requires columns that nothing fills: {', '.join(empty)}."
