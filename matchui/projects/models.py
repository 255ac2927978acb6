import hashlib
import uuid
from functools import cached_property, lru_cache
from json.encoder import encode_basestring_ascii
from typing import Any, Self

from django.db import connection, models
from django.urls import reverse
from django.utils import timezone

from matchui.accounts.models import OneTimeLink, User
from matchui.jobs.models import Job
from matchui.jobs.queue import jobs_for
from matchui.matching.lineage import Lineage
from matchui.matching.links import Pair
from matchui.matching.memory import Recollection
from matchui.matching.memory.weighing import TOLD
from matchui.matching.rules import RuleBook, from_json
from matchui.projects import sql
from matchui.schemas.model import Element, Past

LINEAGES_KEPT = 64


def pair_in(row: Any) -> Pair:
    return Pair(row.source_schema, row.source_element, row.target_schema, row.target_element)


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
        """Two are frozen copies inside a study, and one is being read from an archive."""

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


class Run(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    schemas = models.ManyToManyField(SchemaVersion, related_name="runs")
    target = models.TextField(blank=True)
    method = models.CharField(max_length=20, default="auto")
    loop = models.CharField(max_length=40, default="default")
    glossary = models.TextField(blank=True)
    options = models.JSONField(default=dict, help_text="`labels`, `base`, or the name of the `word_vectors`.")
    notes = models.JSONField(default=list)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Run {self.pk}"


class WordVectors(models.Model):
    """An uploaded file of word vectors, kept until its run is done."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Word vectors of {self.run}"


class Proposal(models.Model):
    """What the machine proposed in a run, before any answer: `Reconciliation.dump()`."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="proposal")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Proposal of {self.run}"


class PairRow(models.Model):
    """A row about two elements. It holds their identities, so that it outlives runs and renames."""

    project: Any
    key = models.CharField(max_length=24)
    source_schema = models.TextField()
    source_element = models.TextField()
    target_schema = models.TextField()
    target_element = models.TextField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.pair)

    @property
    def pair(self) -> Pair:
        return self.project.lineage.name(pair_in(self))

    @classmethod
    def about(cls, project: Project, pair: Pair, **fields: Any) -> Self:
        return cls(
            project=project, key=project.key_of(pair), **project.lineage.identify(pair)._asdict(), **fields
        )


class StoredLink(PairRow):
    """The row of a resolved `matching.Link`. Each learning rewrites it, so it holds today's ids, to search in."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="links")
    source_slot = models.CharField(max_length=24)
    target_slot = models.CharField(max_length=24)
    prior = models.FloatField()
    probability = models.FloatField()
    accepted = models.BooleanField()
    origin = models.CharField(max_length=10)
    priority = models.FloatField()
    reason = models.TextField()
    evidence = models.JSONField()
    basis = models.JSONField(default=list)
    follows_from = models.TextField(blank=True)
    machine_accepts = models.BooleanField(default=False)
    decisions = models.JSONField(
        default=dict, help_text="Who said what, the relation, choices and the conversion."
    )
    disputed = models.BooleanField(default=False)
    turned_down = models.BooleanField(default=False)
    second_look = models.BooleanField(default=False)
    conflict = models.CharField(max_length=20, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_link")]
        indexes = [
            models.Index(fields=["project", "-priority", "key"]),
            models.Index(fields=["project", "source_slot"]),
            models.Index(fields=["project", "target_slot"]),
        ]

    @property
    def pair(self) -> Pair:
        return pair_in(self)


class Suggestion(PairRow):
    """A link that another tool proposed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="suggestions")
    probability = models.FloatField()


class Memory(models.Model):
    """An earlier project that this one draws on."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memories")
    earlier = models.ForeignKey(
        Project,
        models.CASCADE,
        null=True,
        related_name="remembered_by",
        help_text="Empty if it came with an archive.",
    )
    name = models.CharField(max_length=100, help_text="That of the earlier project when it was chosen.")
    chosen_by = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="+", help_text="It is read with their rights."
    )
    run = models.ForeignKey(
        Run, models.SET_NULL, null=True, related_name="+", help_text="For which it was read."
    )
    read = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name

    @property
    def counts(self) -> dict[str, int]:
        """Of its decisions that bear on this project."""
        rows = list(self.recollections.filter(likeness__gte=TOLD))
        return {
            "links": len({tuple(row.was) for row in rows if row.kind == "yes"}),
            "rejections": len({tuple(row.was) for row in rows if row.kind in ("no", "no_match")}),
            "values": sum({tuple(row.was): len(row.values) for row in rows if row.values}.values()),
            "conversions": len({tuple(row.was) for row in rows if row.steps is not None}),
        }


class StoredRecollection(PairRow):
    """A `matching.memory.Recollection`, with what people decided on that link's values and conversion."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="recollections")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="recollections")
    kind = models.CharField(max_length=10)
    likeness = models.FloatField()
    was = models.JSONField()
    values = models.JSONField(default=dict, help_text='For "fed": the target of each value.')
    steps = models.JSONField(null=True, help_text='For "yes": those of its recipe.')

    @property
    def recollection(self) -> Recollection:
        kind: Any = self.kind
        return Recollection(kind, self.pair, min(max(self.likeness, 0), 1), self.memory.name, Pair(*self.was))


class ReferenceLink(PairRow):
    project = models.ForeignKey(Project, models.CASCADE, related_name="reference")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_reference_link")]
        indexes = [models.Index(fields=["project", "source_schema", "target_schema"])]
