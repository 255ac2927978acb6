"""Running a plan as a job, on the project's own files or on a new delivery."""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db import transaction

from matchui.jobs.queue import Progress, cancel, enqueue
from matchui.matching.sharing import Share
from matchui.projects.short_writes import content_of, store_file
from matchui.schemas import InputError
from matchui.transform import DeliveryChanged, Plan, Report, apply_plan, open_sources
from matchui.workbench.data.plans import stored_sources
from matchui.workbench.models import Chunk, DataRun

RUNS_KEPT = 3
LARGEST_RESULT = 2**30
SKIPPED_LISTED = 10


def start(run: DataRun, delivery: Iterable[Path]) -> None:
    """A run with the same id is started once."""
    with transaction.atomic():
        run.project.lock()
        if DataRun.objects.filter(pk=run.pk).exists():
            return
        for old in run.project.data_runs.defer("plan").order_by("-created")[RUNS_KEPT - 1 :]:
            discard(old)
        run.save()
    for path in delivery:
        run.delivery.append(_store(run, Chunk.Role.DELIVERY, path))
    run.job = enqueue("convert", run.pk)
    run.save(update_fields=["delivery", "job"])


@transaction.atomic
def convert_anyway(run: DataRun) -> None:
    if DataRun.objects.filter(pk=run.pk, accept_changes=False).update(accept_changes=True):
        DataRun.objects.filter(pk=run.pk).update(job=enqueue("convert", run.pk))


def discard(run: DataRun) -> None:
    if run.job:
        cancel(run.job)
    run.delete()


def convert(run: DataRun, progress: Progress, share: Share | None) -> None:
    """A delivery that is stopped gets a report with only its `changes`."""
    with TemporaryDirectory() as folder:
        try:
            report = apply(run, Path(folder), progress, share)
        except DeliveryChanged as stopped:
            run.report = {"stopped": True, "changes": list(map(str, stopped.changes))}
        else:
            progress(1, "Storing the result")
            run.report = _described(report) | {"file": _store_result(run, report, Path(folder))}
    DataRun.objects.filter(pk=run.pk).update(report=run.report)


def apply(run: DataRun, folder: Path, progress: Progress, share: Share | None) -> Report:
    plan = Plan.from_json(run.plan)
    opened = (
        open_sources(plan, _unpacked(run, folder / "delivery"))
        if run.delivery
        else stored_sources(run.project, {part.source for part in plan.parts})
    )
    options = {
        "all_columns": run.all_columns,
        "accept_changes": run.accept_changes,
        "origin": not run.no_source_column,
    }
    with opened as sources:
        return apply_plan(
            plan, sources, folder / f"data{run.format}", progress=progress, share=share, **options
        )


def _store_result(run: DataRun, report: Report, folder: Path) -> str:
    run.chunks.exclude(role=Chunk.Role.DELIVERY).delete()
    if report.rejects:
        _store(run, Chunk.Role.REJECTS, report.rejects)
    return _store(run, Chunk.Role.RESULT, _one_file(report.files, folder))


def content(run: DataRun, role: str, name: str = "") -> Iterator[bytes]:
    chunks = run.chunks.filter(role=role, name=name) if name else run.chunks.filter(role=role)
    return content_of(chunks)


def _store(run: DataRun, role: str, path: Path) -> str:
    if path.stat().st_size > LARGEST_RESULT:
        raise InputError("The result is over 1 GB. Download the plan, and run it with `matchui apply`.")
    name = f"{len(run.delivery)}/{path.name}" if role == Chunk.Role.DELIVERY else path.name
    with path.open("rb") as file:
        store_file(file, run.chunks, role=role, name=name)
    return name


def _unpacked(run: DataRun, folder: Path) -> Iterator[Path]:
    for name in run.delivery:
        path = folder / name
        path.parent.mkdir(parents=True)
        with path.open("wb") as file:
            file.writelines(content(run, Chunk.Role.DELIVERY, name))
        yield path


def _one_file(files: tuple[Path, ...], folder: Path) -> Path:
    if len(files) == 1:
        return files[0]
    with zipfile.ZipFile(folder / "data.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for file in files:
            archive.write(file, file.name.removeprefix("data."))
    return folder / "data.zip"


def _described(report: Report) -> dict[str, Any]:
    counts = [
        {
            "source": each.part.origin,
            "target": each.part.target,
            **{name: getattr(each, name) for name in ("rows", "written", "rejected", "filtered")},
            "skipped": len(each.skipped),
            "lines": [f"line {row.line}: {row.kind}" for row in each.skipped[:SKIPPED_LISTED]],
        }
        for each in report.counts
    ]
    return {
        "counts": counts,
        "written": report.written,
        "rejected": report.rejected,
        "causes": report.causes,
        "changes": list(map(str, report.changes)),
        "notes": report.notes,
        "samples": list(map(asdict, report.samples)),
    }
