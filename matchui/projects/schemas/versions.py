"""Adding, replacing and removing a project's schemas."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

from django.db import transaction
from django.db.models import Max, QuerySet

from matchui.matching.lineage import inherit
from matchui.projects.erasing import clear_away_abandoned, delete_versions
from matchui.projects.models import Project, SchemaVersion
from matchui.projects.schemas import catalogue
from matchui.projects.short_writes import store_file, store_rows
from matchui.schemas import InputError, ReadOptions, Schema, read_schema
from matchui.schemas.options import AS_FOUND

State = SchemaVersion.State
MOST_SCHEMAS = 200
MOST_UNREAD = 10


class NotAdded(InputError):
    """The file was read, but the project does not take it."""


@contextmanager
def _arrived(project: Project, path: Path, schema: Schema) -> Iterator[SchemaVersion]:
    """Its file and elements are stored a little at a time. Unless the caller gives it another state, it goes again."""
    arriving = project.versions.filter(state=State.ARRIVING)
    clear_away_abandoned()
    rows = catalogue.rows_of(schema)
    with path.open("rb") as file:
        version = project.versions.create(
            name=uuid4().hex,
            state=State.ARRIVING,
            format=schema.format,
            notes=list(schema.notes),
            options=schema.options.to_json(),
            filename=path.name,
            digest=hashlib.file_digest(file, "sha256").hexdigest(),
            size=len(rows),
        )
        try:
            file.seek(0)
            store_file(file, version.parts)
            for row in rows:
                row.version = version
            store_rows(rows)
            yield version
        finally:
            delete_versions(arriving.filter(pk=version.pk))


def add_schema(
    project: Project, path: Path, options: ReadOptions = AS_FOUND, replacing: SchemaVersion | None = None
) -> SchemaVersion:
    """Another file with a name already in use gets a number after that name."""
    schema = read_schema(path, options=options)
    with _arrived(project, path, schema) as version:
        return _add(version, schema, options, replacing)


def add_schemas(project: Project, files: Iterable[tuple[Path, ReadOptions]]) -> list[SchemaVersion]:
    """All of them, or none."""
    read = [(path, read_schema(path, options=options), options) for path, options in files]
    with ExitStack() as stack:
        arrived = [
            (stack.enter_context(_arrived(project, path, schema)), schema, options)
            for path, schema, options in read
        ]
        with transaction.atomic():
            return [_add(*each) for each in arrived]


@transaction.atomic
def _add(
    version: SchemaVersion, schema: Schema, options: ReadOptions, replacing: SchemaVersion | None = None
) -> SchemaVersion:
    project = version.project
    project.lock()
    replaced = project.versions.filter(pk=replacing.pk if replacing else 0)
    others = project.schemas.exclude(pk__in=replaced)
    same = others.filter(filename=version.filename, digest=version.digest)
    if options.to_json() in same.values_list("options", flat=True):
        raise NotAdded(f"{version.filename}: this very file is in the project already.")
    taken = set(others.values_list("name", flat=True))
    if len(taken) >= MOST_SCHEMAS:
        raise NotAdded(f"{version.filename}: a project holds {MOST_SCHEMAS} schemas at most.")
    wanted = replacing.name if replacing and replacing.state == State.IN_USE else schema.name
    names = itertools.chain([wanted], (f"{wanted} ({number})" for number in itertools.count(2)))
    version.name, version.state = next(name for name in names if name not in taken), State.IN_USE
    if earlier := project.versions.filter(name=version.name).first():  # Misread, or removed.
        version.number = earlier.number if earlier == replacing else earlier.number + 1
        version.pasts = inherit(catalogue.load(earlier), schema, {}, version.number)
        delete_versions(project.versions.filter(pk=earlier.pk))
    delete_versions(replaced.exclude(state=State.ARRIVING))
    _schemas_changed(project)
    version.save()
    return version


def add_version(present: SchemaVersion, path: Path, options: ReadOptions | None = None) -> SchemaVersion:
    """It waits beside the present one, in place of any other that was waiting, and is read as that was."""
    try:
        schema = read_schema(path, options=options or ReadOptions(**present.options))
    except InputError:
        if options or not present.options:
            raise
        # What fitted the last file, such as the name of its sheet, does not fit this one.
        schema = read_schema(path)
    project = present.project
    with _arrived(project, path, schema) as version, transaction.atomic():
        project.lock()
        named = project.versions.filter(name=present.name)
        if not named.filter(state=State.IN_USE).exists():
            raise InputError(f"{present} has just been removed.")
        delete_versions(named.filter(state=State.WAITING))
        version.number = named.aggregate(last=Max("number"))["last"] + 1
        version.name, version.state = present.name, State.WAITING
        version.save()
        return version


def keep_unread(project: Project, path: Path, options: ReadOptions, cause: str) -> None:
    """Keep a file that failed, so that the owner can say how to read it."""
    with _arrived(project, path, Schema("", "", (), (cause,), options)) as version, transaction.atomic():
        project.lock()
        version.name, version.number, version.state = f"{path.name} {version.digest}", 0, State.UNREAD
        delete_versions(unread(project).filter(name=version.name))
        oldest = unread(project).order_by("-pk").values_list("pk", flat=True)[MOST_UNREAD - 1 :]
        delete_versions(project.versions.filter(pk__in=list(oldest)))
        version.save()


def unread(project: Project) -> QuerySet[SchemaVersion]:
    return project.versions.filter(state=State.UNREAD)


def correct(version: SchemaVersion, path: Path, options: ReadOptions) -> SchemaVersion:
    """Read a file anew. Once it has been matched the result is a new version, so that answers carry over."""
    if version.number > 1 or version.runs.exists():
        return add_version(version, path, options)
    return add_schema(version.project, path, options, replacing=version)


def upcoming(project: Project) -> dict[str, SchemaVersion]:
    """By name, the versions that the next match takes."""
    found = project.versions.filter(state__in=[State.IN_USE, State.ADOPTED]).order_by("name", "number")
    return {version.name: version for version in found}


def adopt(waiting: SchemaVersion, base: SchemaVersion, renames: Mapping[str, str]) -> None:
    """Hands the identities of `base` on to its successor. The project must be locked."""
    waiting.pasts = inherit(catalogue.load(base), catalogue.load(waiting), renames, waiting.number)
    SchemaVersion.objects.filter(pk=base.pk, state=State.ADOPTED).update(state=State.RETIRED)
    waiting.state = State.ADOPTED
    waiting.save()


def put_in_use(project: Project, versions: Iterable[SchemaVersion]) -> None:
    """The project must be locked."""
    for version in versions:
        if version.state == State.ADOPTED:
            project.schemas.filter(name=version.name).update(state=State.RETIRED)
            project.versions.filter(pk=version.pk).update(state=State.IN_USE)
            _schemas_changed(project)


def erase(present: SchemaVersion) -> None:
    """All its versions go, with their files. Its ids stay, so that answers count if it comes back."""
    project, schema = present.project, catalogue.load(present)
    delete_versions(project.versions.filter(name=present.name))
    pasts = {id: schema.past(id) for id in (*schema.by_id, *schema.pasts)}
    project.versions.create(
        name=present.name, number=present.number, state=State.RETIRED, size=0, pasts=pasts
    )
    Project.objects.filter(pk=project.pk, target=present.name).update(target="")
    _schemas_changed(project)


def _schemas_changed(project: Project) -> None:
    project.lineage_key = uuid4()
    project.save(update_fields=["lineage_key"])
