"""A project, its people, and the versions of its schemas."""

import hashlib
import uuid
from functools import cached_property, lru_cache
from json.encoder import encode_basestring_ascii

from django.db import connection, models
from django.urls import reverse
from django.utils import timezone

from matchui.accounts.models import OneTimeLink, User
from matchui.jobs.models import Job
from matchui.jobs.queue import jobs_for
from matchui.matching.lineage import Lineage
from matchui.matching.links import Pair
from matchui.matching.rules import RuleBook, from_json
from matchui.projects import sql
from matchui.schemas.model import Element, Past

LINEAGES_KEPT = 64


class Policy(models.TextChoices):
    WEIGHT = "weight", "Weight by reliability"
    FILTER = "filter", "Count only some kinds of expert"
    EQUAL = "equal", "Count every answer the same"


class Role(models.TextChoices):
    OWNER = "owner"
    REVIEWER = "reviewer"
    VIEWER = "viewer"


class Project(models.Model):
    class Kind(models.TextChoices):
        """Two are frozen copies inside a study, and one is hidden while it is read from an archive, or erased."""

        OPEN = ""
        TASK = "task"
        PRACTICE = "practice"
        ARRIVING = "arriving"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=Kind, blank=True)
    description = models.TextField(blank=True, max_length=2000)
    target = models.TextField(
        blank=True, help_text="The schema that the others map onto; empty for all with all."
    )
    glossary = models.TextField(blank=True)
    rules = models.JSONField(
        default=dict, help_text="The rules in force. `rules` writes them, and learning reads them."
    )
    out_of_scope = models.JSONField(default=list, help_text="Tables, each as its schema and its identity.")
    strict = models.BooleanField(default=False)
    answers_needed = models.PositiveSmallIntegerField(default=0, help_text="0 is adaptive.")
    policy = models.CharField(max_length=10, choices=Policy, default=Policy.WEIGHT)
    wanted_traits = models.JSONField(default=list, help_text="What the filter policy asks of a reviewer.")
    check_every = models.PositiveSmallIntegerField(
        default=0, help_text="Questions for each reference question."
    )
    hide_values = models.BooleanField(default=False)
    open_answers = models.BooleanField(default=False)
    reference_name = models.TextField(blank=True)
    reference_partial = models.BooleanField(
        default=False, help_text="Whether the reference lacks true links."
    )
    run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="+", help_text="The run in use.")
    revision = models.PositiveBigIntegerField(
        default=0, help_text="Rises with all that can change the mapping."
    )
    learned_revision = models.PositiveBigIntegerField(
        default=0, help_text="The revision that the links show."
    )
    storing_revision = models.PositiveBigIntegerField(
        default=0, help_text="Ahead of the learned revision while links are being written."
    )
    lineage_key = models.UUIDField(default=uuid.uuid4, help_text="Made anew when the schemas in use change.")
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("overview", args=[self.pk])

    @property
    def schemas(self) -> models.QuerySet["SchemaVersion"]:
        return self.versions.filter(state=SchemaVersion.State.IN_USE)

    @property
    def lineage(self) -> Lineage:
        return _lineage(self.pk, self.lineage_key)

    @property
    def rule_book(self) -> RuleBook:
        return from_json(self.rules) if self.rules else RuleBook()

    @property
    def stale(self) -> bool:
        return self.learned_revision < self.revision

    @property
    def failure(self) -> str:
        """Why the links are not being brought up to date, if they are stale and no job is at it."""
        last = jobs_for("learn", self.pk).order_by("pk").last() if self.stale else None
        if last is None or last.active or last.state == Job.State.DONE:
            return ""
        return last.message or "The job was cancelled."

    def key_of(self, pair: Pair) -> str:
        """A short name for a pair or a slot that is the same in both directions, and after a rename."""
        identities = self.lineage.identify(pair)
        one, other = sorted([identities.source, identities.target])
        as_json = "[[{}, {}], [{}, {}]]".format(*map(encode_basestring_ascii, one + other))
        return hashlib.blake2b(as_json.encode(), digest_size=12).hexdigest()

    def matches(self, pair: Pair) -> bool:
        """Whether it has both elements, and matches their schemas with each other."""
        return self.target in ("", pair.source_schema, pair.target_schema) and self.lineage.holds(pair)

    def directed(self, pair: Pair) -> Pair:
        """As its links run: onto the target, or else in the order of the schemas' names."""
        pair = pair.undirected()
        return pair.turned() if pair.source_schema == self.target and not pair.is_slot else pair

    def lock(self) -> None:
        """Until the transaction ends, and reads the row anew. On SQLite every transaction locks everything."""
        self.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))

    def keep(self) -> None:
        """Keeps it from being deleted until the transaction ends, and holds up nothing else."""
        if connection.features.has_select_for_update:
            sql.rows(sql.KEEP_PROJECT, self.pk.hex)


@lru_cache(LINEAGES_KEPT)
def _lineage(project_id: uuid.UUID, key: uuid.UUID) -> Lineage:
    found = Project(pk=project_id).schemas.values_list("name", "pasts")
    return Lineage({name: Past.from_json(pasts) for name, pasts in found})


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    setup = models.JSONField(
        default=dict, help_text="In a study's task: the view, the controls and the questions."
    )
    until = models.DateTimeField(null=True, help_text="When that task ends, or ended.")
    tables = models.JSONField(default=list, help_text="Those assigned to them, each as schema and identity.")
    comments_read = models.DateTimeField(
        null=True, help_text="When the last comment that they read was made."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class Invitation(OneTimeLink):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    role = models.CharField(max_length=10, choices=Role)

    def __str__(self) -> str:
        return f"Invitation to {self.project} as {self.role}"


class SchemaVersion(models.Model):
    """What was read from one upload. Its content never changes."""

    class State(models.TextChoices):
        """An adopted version comes into use when a match with it is stored."""

        ARRIVING = "arriving"
        UNREAD = "unread"
        WAITING = "waiting"
        ADOPTED = "adopted"
        IN_USE = "in use"
        RETIRED = "retired"

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    name = models.TextField()
    number = models.PositiveIntegerField(default=1)
    state = models.CharField(max_length=10, choices=State, default=State.IN_USE)
    pasts = models.JSONField(default=dict, help_text="`Schema.pasts`, from its adoption on.")
    format = models.CharField(max_length=30)
    filename = models.TextField()
    options = models.JSONField(default=dict, help_text="How the owner said that the file is to be read.")
    digest = models.CharField(max_length=64)
    size = models.PositiveIntegerField(help_text="The number of elements.")
    notes = models.JSONField(default=list)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name", "state"],
                condition=~models.Q(state="retired"),
                name="one_version_a_state",
            )
        ]

    def __str__(self) -> str:
        return self.name


class FilePart(models.Model):
    """A piece of the upload itself."""

    version = models.ForeignKey(SchemaVersion, models.CASCADE, related_name="parts")
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.version.filename


class StoredElement(models.Model):
    version = models.ForeignKey(SchemaVersion, models.CASCADE, related_name="elements")
    key = models.TextField(help_text="The element's id.")
    parent = models.TextField(blank=True)
    name = models.TextField()
    type = models.CharField(max_length=10, blank=True)
    required = models.BooleanField()
    depth = models.PositiveSmallIntegerField()
    words = models.TextField(help_text="Its path, label and description, case-folded, to search in.")
    data = models.JSONField()
    context = models.JSONField(help_text="The names of a few `children` and `siblings`.")

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["version", "key"]), models.Index(fields=["version", "parent"])]

    def __str__(self) -> str:
        return self.key

    @cached_property
    def element(self) -> Element:
        return Element.from_json(self.data)
