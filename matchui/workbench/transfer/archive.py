"""A whole project as one zip file: a manifest, and a JSON Lines file for each kind of row.

A row holds its model's fields. Keys are renumbered on import, and people become accounts that cannot sign in.
"""

import base64
import gzip
import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import IntegrityError, models, transaction

from matchui.accounts.models import User
from matchui.advising import replies
from matchui.advising.models import ModelReply, ModelUse
from matchui.matching.rules import to_json
from matchui.projects import models as projects
from matchui.projects.changes import changed
from matchui.projects.erasing import clear_away_abandoned
from matchui.projects.matching.runs import inputs_of
from matchui.projects.models import Project, Role
from matchui.projects.schemas.versions import State
from matchui.projects.short_writes import PART_BYTES, ROWS_AT_ONCE, short_write
from matchui.review import log, upgrades
from matchui.review import models as review
from matchui.review.memory.values import own_values
from matchui.schemas import InputError
from matchui.workbench.models import Release
from matchui.workbench.releases import thaw

FORMAT = 2
LARGEST_UNPACKED = 2 * 2**30
LONGEST_ROW = 300 * 2**20
LARGE_ROWS = (projects.FilePart, projects.Proposal, Release)
TABLES: dict[str, tuple[type[models.Model], str]] = {
    "schemas": (projects.SchemaVersion, "project"),
    "files": (projects.FilePart, "version__project"),
    "elements": (projects.StoredElement, "version__project"),
    "runs": (projects.Run, "project"),
    "run-schemas": (projects.Run.schemas.through, "run__project"),
    "proposals": (projects.Proposal, "run__project"),
    "reference": (projects.ReferenceLink, "project"),
    "suggestions": (projects.Suggestion, "project"),
    "memories": (projects.Memory, "project"),
    "recollections": (projects.StoredRecollection, "project"),
    "members": (projects.Member, "project"),
    "decisions": (review.Decision, "project"),
    "value-lists": (review.ValueList, "project"),
    "comments": (review.Comment, "project"),
    "mouse": (review.MouseBatch, "project"),
    "releases": (Release, "project"),
    "language-model": (ModelUse, "project"),
    "model-replies": (ModelReply, "project"),
}
"""Each with the path to its project. A row refers only to rows before it."""
_NOT_SETTINGS = ("id", "kind", "run", "learned_revision", "storing_revision", "lineage_key", "created")
_MALFORMED = (
    zipfile.BadZipFile,
    ValidationError,
    IntegrityError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
)


def _fields(model: type[models.Model]) -> list[models.Field]:
    return [
        field
        for field in model._meta.concrete_fields
        if field.name not in ("project", "earlier", "job", "setup", "until", "server", "trust")
    ]


def _at_once(model: type[models.Model]) -> int:
    return 1 if model in LARGE_ROWS else ROWS_AT_ONCE


def _encode(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def write_archive(project: Project, file: IO[bytes]) -> None:
    people: set[int] = set()
    versions = list(project.versions.exclude(state=State.ARRIVING).values_list("pk", flat=True))
    own = own_values(project) if project.memories.exists() else set()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, (model, path) in TABLES.items():
            fields = _fields(model)
            rows = model._default_manager.filter(**{path: project}).order_by("pk")
            if model is projects.SchemaVersion or path == "version__project":
                rows = rows.filter(**{"pk__in" if path == "project" else "version__in": versions})
            with archive.open(f"{name}.jsonl", "w", force_zip64=True) as table:
                for row in rows.values(*(field.name for field in fields)).iterator(_at_once(model)):
                    people.update(row[field.name] for field in fields if field.related_model is User)
                    if model is projects.StoredRecollection:
                        row["values"] = {key: target for key, target in row["values"].items() if key in own}
                    table.write(json.dumps(row, default=_encode).encode() + b"\n")
        names = [field.name for field in _fields(Project) if field.name not in _NOT_SETTINGS]
        manifest: dict[str, Any] = {
            "format": FORMAT,
            "project": Project.objects.values(*names).get(pk=project.pk),
            "people": list(User.objects.filter(pk__in=people).values("id", "username", "name", "simulated")),
        }
        weights = dict(review.Override.objects.order_by("pk").values_list("reviewer", "weight"))
        for person in manifest["people"]:
            person["weight"] = weights.get(person["id"])
        archive.writestr("manifest.json", json.dumps(manifest, indent=1))


def read_archive(file: IO[bytes], name: str, owner: User) -> Project:
    """All of it or nothing. The project is hidden until it is whole."""
    clear_away_abandoned()
    try:
        with zipfile.ZipFile(file) as archive:
            _check_size(archive)
            manifest = json.loads(archive.read("manifest.json"))
            if manifest["format"] > FORMAT:
                raise InputError("a later release of MatchUI made it. Upgrade this one first")
            arriving = _Import(manifest)
            try:
                arriving.read(archive)
                return arriving.hand_to(owner)
            except BaseException:
                arriving.discard()
                raise
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except (*_MALFORMED, OSError, EOFError, RecursionError) as error:
        raise InputError(f"{name}: this is not a whole archive of a MatchUI project") from error


def _check_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise InputError(f"it unpacks to more than {LARGEST_UNPACKED // 2**30} GB")


class _Import:
    def __init__(self, manifest: dict[str, Any]) -> None:
        names = {field.name for field in _fields(Project)}.difference(_NOT_SETTINGS)
        self.format = manifest["format"]
        self.project = Project(
            **{name: value for name, value in manifest["project"].items() if name in names}
        )
        self.project.clean_fields(["run", *(name for name in names if not getattr(self.project, name))])
        self.project.rules = to_json(self.project.rule_book) if self.project.rules else {}
        self.project.kind, self.people = Project.Kind.ARRIVING, manifest["people"]
        self.keys: defaultdict[Any, dict[int, Any]] = defaultdict(dict)

    @transaction.atomic
    def hand_to(self, owner: User) -> Project:
        self.project.kind = Project.Kind.OPEN
        self.project.save(update_fields=["kind"])
        self.project.members.create(user=owner, role=Role.OWNER)
        changed(self.project)
        return self.project

    @transaction.atomic
    def discard(self) -> None:
        Project.objects.filter(pk=self.project.pk).delete()
        User.objects.filter(pk__in=self.keys[User].values()).delete()

    def read(self, archive: zipfile.ZipFile) -> None:
        self.project.save()
        for person in self.people:
            self.keys[User][person["id"]] = _stand_in(person).pk
        for name, (model, path) in TABLES.items():
            if self.format == 1 and model in (review.ValueList, projects.Memory, projects.StoredRecollection):
                continue
            if model in (ModelUse, ModelReply) and f"{name}.jsonl" not in archive.namelist():
                continue
            with archive.open(f"{name}.jsonl") as table:
                rows: Iterator[dict] = map(json.loads, iter(partial(table.readline, LONGEST_ROW), b""))
                if name == "schemas" and self.format == 1:
                    rows = (row | {"state": upgrades.state_of(row["pending"], row["number"])} for row in rows)
                if model is projects.FilePart:
                    rows = (part for row in rows for part in _in_parts(row))
                while chunk := list(islice(rows, _at_once(model))):
                    with short_write():
                        for part in self._parts(model, chunk):
                            self._store(model, part, {"project": self.project} if path == "project" else {})
        proposal = projects.Proposal.objects.filter(run__project=self.project).first()
        if proposal:
            _check_size(zipfile.ZipFile(io.BytesIO(proposal.data)))
            self.project.run = proposal.run
            self.project.save()
        for release in self.project.releases.all():
            if len(gzip.GzipFile(fileobj=io.BytesIO(release.content)).read(LONGEST_ROW + 1)) > LONGEST_ROW:
                raise InputError(f"its release {release} is too large")
            thaw(release)
        if self.format == 1:
            with transaction.atomic():
                upgrades.from_format_1(self.project)
        # Reading them refuses what is damaged.
        log.entries(self.project, self.project.decisions.all())
        log.value_answers(self.project, self.project.decisions.all())
        for codes in self.project.value_lists.values_list("codes", flat=True):
            "".join(code + description for code, description in codes)
        replies.check(self.project)
        for values in self.project.recollections.values_list("values", flat=True):
            "".join(values.values())
        if inputs := inputs_of(self.project):
            inputs.start()

    @staticmethod
    def _parts(model: type[models.Model], rows: list[dict]) -> Iterator[list[dict]]:
        """A row that refers to another of its kind starts a new part, so that the other has its key by then."""
        own = [field.name for field in _fields(model) if field.related_model is model]
        starts = [0, *(at for at, row in enumerate(rows) if at and any(row[name] for name in own))]
        return (rows[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True))

    def _store(self, model: type[models.Model], rows: list[dict], common: dict[str, Any]) -> None:
        fields = [field for field in _fields(model) if field.name != "id"]
        made = [
            model(
                **common,
                **{
                    field.attname: self._value(field, row[field.name])
                    for field in fields
                    if field.name in row
                },
            )
            for row in rows
        ]
        model._default_manager.bulk_create(made)
        self.keys[model].update(
            (row["id"], new.pk) for row, new in zip(rows, made, strict=True) if "id" in row
        )

    def _value(self, field: models.Field, value: Any) -> Any:
        if value is None:
            return None
        return self.keys[field.related_model][value] if field.is_relation else field.to_python(value)


def _in_parts(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Format 1 has each file whole. Base64 can be cut after every fourth character."""
    content, size = row["content"], 4 * -(-PART_BYTES // 3)
    return (
        {"version": row["version"], "content": content[at : at + size]} for at in range(0, len(content), size)
    )


@transaction.atomic
def _stand_in(person: dict[str, Any]) -> User:
    """Never an account that exists here: the same name need not be the same person."""
    username = f"{person['username'][:140]} #{uuid4().hex[:6]}"
    user = User(
        username=username,
        name=person["name"] or person["username"][:100],
        simulated=person["simulated"],
        is_active=False,
    )
    user.set_unusable_password()
    user.save()
    if person["weight"] is not None:
        user.overrides.create(weight=max(0.0, float(person["weight"])), reason="It came with an archive.")
    return user
