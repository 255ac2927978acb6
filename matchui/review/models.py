from typing import Any, NoReturn, Self

from django.db import models
from django.utils import timezone

from matchui import matching
from matchui.accounts.models import User
from matchui.matching import Pair
from matchui.projects.models import PairRow, Project, SchemaVersion, pair_in


class Action(models.TextChoices):
    YES = "yes", "Same"
    NO = "no", "Different"
    NO_MATCH = "no_match", "No match"
    SKIP = "skip", "Skipped"
    PREFER = "prefer", "Chosen as the source"
    CONVERT = "convert", "Types accepted"
    RECIPE = "recipe", "Conversion chosen"
    VALUE_YES = "value_yes", "Same value"
    VALUE_NO = "value_no", "Different value"
    NO_TARGET = "no_target", "Value with no target"
    VALUE_SKIP = "value_skip", "Value skipped"
    UNDO = "undo", "Undone"


VERDICTS = (Action.YES, Action.NO)
ANSWERS = (*VERDICTS, Action.NO_MATCH)
VALUE_ANSWERS = (Action.VALUE_YES, Action.VALUE_NO, Action.NO_TARGET)


class Log(models.QuerySet["Decision"]):
    def standing(self) -> Self:
        """The entries that were not undone or replaced, oldest first."""
        return self.filter(undone_by=None).exclude(action=Action.UNDO).order_by("revision", "pk")

    def update(self, **fields: Any) -> NoReturn:
        raise TypeError("The decision log is append-only.")


class Decision(PairRow):
    """One entry of the log. For "no match" the target element is empty.

    An entry on a value has a `source_value` and a key of its own, so that it never passes for one on its link.
    An entry that `undoes` another is an undo or, in a log of format 1, a copy of it under a new name.
    """

    class Device(models.TextChoices):
        KEYBOARD = "keyboard"
        MOUSE = "mouse"
        TOUCH = "touch"

    class Mode(models.TextChoices):
        SINGLE = "single"
        BULK = "bulk"
        IMPORTED = "imported"
        API = "api", "API"

    class Relation(models.TextChoices):
        EXACT = "exact", "Exactly the same"
        CLOSE = "close", "Nearly the same"
        BROADER = "broader", "The second is broader"
        NARROWER = "narrower", "The second is narrower"

    class View(models.TextChoices):
        QUEUE = "queue"
        BROWSE = "browse"
        GRID = "grid"
        VALUES = "values"

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="decisions")
    client_id = models.UUIDField(help_text="Made by the browser, so that a retry is stored once.")
    action = models.CharField(max_length=10, choices=Action)
    confidence = models.FloatField(null=True, help_text="That this answer is right; empty if not stated.")
    relation = models.CharField(max_length=10, choices=Relation, blank=True, help_text="Empty if not stated.")
    conversion = models.JSONField(null=True, help_text="A cast, or the steps of a recipe.")
    source_value = models.TextField(blank=True)
    target_value = models.TextField(blank=True)
    seen_version = models.PositiveIntegerField(default=0, help_text="`Answer.seen_version`.")
    ruling = models.BooleanField(default=False, help_text="An owner's word, which stands over all answers.")
    batch = models.UUIDField(null=True, help_text="Shared by entries that were made, and are undone, as one.")
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    asked = models.CharField(
        max_length=24, help_text="The key of the link in question, which may be another."
    )
    shown = models.JSONField(help_text="The run, the reason, and the candidates with their probabilities.")
    client_time = models.DateTimeField()
    server_time = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField(help_text="Time on screen.")
    hidden_seconds = models.FloatField(help_text="Time with the tab hidden, which is not part of `seconds`.")
    device = models.CharField(max_length=10, choices=Device, blank=True)
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.SINGLE)
    view = models.CharField(max_length=10, choices=View, default=View.QUEUE)
    revision = models.PositiveBigIntegerField(help_text="The revision of the project that this entry made.")

    objects = Log.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reviewer", "client_id"], name="stored_once")]
        indexes = [
            models.Index(fields=["project", "reviewer", "revision"]),
            models.Index(fields=["project", "key"]),
            # Pages look for these few among very many.
            models.Index(fields=["project", "action"], name="by_action"),
            models.Index(fields=["project"], condition=models.Q(ruling=True), name="rulings"),
            models.Index(fields=["project", "revision"]),
        ]

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("The decision log is append-only.")
        super().save(**options)

    @property
    def in_question(self) -> Pair:
        """Its pair or, for a "no match" in the queue, the pair that was shown."""
        if self.action != Action.NO_MATCH or self.asked == self.key:
            return self.pair
        first, _ = self.shown["candidates"][0]
        return self.project.lineage.name(pair_in(self).onto(first))

    @property
    def stated_confidence(self) -> float | None:
        return self.confidence


class Comment(PairRow):
    project = models.ForeignKey(Project, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    client_id = models.UUIDField(null=True, help_text="Made by the browser, so that a retry is stored once.")
    text = models.TextField(max_length=2000)
    imported = models.BooleanField(default=False, help_text="Its text then names who wrote it.")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["author", "client_id"], name="comment_stored_once")]
        indexes = [models.Index(fields=["project", "key"])]

    @property
    def signed(self) -> str:
        return self.text if self.imported else f"{self.author.username}: {self.text}"


class ValueList(models.Model):
    """The owner's word on the allowed values of an element."""

    class Kind(models.TextChoices):
        OPTIONS = "options", "The options that its schema lists"
        UPLOADED = "uploaded", "A code list"
        OWN = "own", "The values that its own column holds"
        ANY = "any", "Any value"

    project = models.ForeignKey(Project, models.CASCADE, related_name="value_lists")
    schema = models.TextField()
    element = models.TextField(blank=True, help_text="Its identity. Empty for all columns of the schema.")
    kind = models.CharField(max_length=10, choices=Kind)
    filename = models.TextField(blank=True)
    codes = models.JSONField(default=list, help_text="Each uploaded code with its description.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "schema", "element"], name="one_value_list")
        ]

    def __str__(self) -> str:
        return f"Allowed values of {self.schema}: {self.element}"


class ColumnValues(models.Model):
    """The commonest values of a column in its whole file, kept so that the file is read once."""

    version = models.ForeignKey(SchemaVersion, models.CASCADE, related_name="columns")
    key = models.TextField(help_text="The element's id.")
    most = models.PositiveIntegerField(help_text="How many values were asked for.")
    counts = models.JSONField(default=list, help_text="Each value with its number of rows.")
    more = models.BooleanField(default=False, help_text="Whether the column holds more values than these.")
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "key", "most"], name="counted_once")]

    def __str__(self) -> str:
        return f"Values of {self.key}"


class ValueMap(PairRow):
    """The resolved values of one link. Like a stored link, it has that link's key and holds today's ids."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="value_maps")
    digest = models.CharField(max_length=64, help_text="A hash of all that it was resolved from.")
    values = models.JSONField(help_text="Each a `ResolvedValue`, commonest first.")
    questions = models.JSONField(
        help_text="For the queue: each doubtful value's key, text and share of rows."
    )
    size = models.PositiveIntegerField(help_text="The number of values.")
    open = models.PositiveIntegerField(help_text="The number of values that are not settled.")
    rows = models.PositiveBigIntegerField()
    open_rows = models.PositiveBigIntegerField()
    more = models.BooleanField(help_text="Whether the column holds rarer values too.")
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_value_map")]

    @property
    def pair(self) -> Pair:
        return pair_in(self)

    @property
    def settled_rows(self) -> int:
        return self.rows - self.open_rows


class Standing(models.Model):
    """How far a reviewer's answers are trusted in a project, as of the last learning."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="standings")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="+")
    on_matches = models.FloatField(help_text="The chance of a right answer where two elements do match.")
    on_others = models.FloatField(help_text="The same where they do not.")
    checks = models.JSONField(default=list, help_text="`Route.checks`, as keys.")
    later = models.JSONField(default=list, help_text="`Route.later`, as keys.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "reviewer"], name="one_standing")]

    def __str__(self) -> str:
        return f"Standing of {self.reviewer}"


class Expertise(models.Model):
    """What a reviewer's profile says of them in a project. `profiles` writes it, and fusion reads it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="expertise")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="+")
    expected_accuracy = models.FloatField(null=True, help_text="Where their reliability starts, by MExI.")
    lacking = models.JSONField(default=list, help_text="Traits that they were measured or predicted to lack.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "reviewer"], name="one_expertise")]

    def __str__(self) -> str:
        return f"Expertise of {self.reviewer}"


class Override(models.Model):
    """An admin's word on a person's weight in all projects. The latest stands, and all are kept."""

    reviewer = models.ForeignKey(User, models.CASCADE, related_name="overrides")
    weight = models.FloatField(null=True, help_text="A factor on their answers. 0 excludes; empty ends it.")
    reason = models.TextField(max_length=1000)
    admin = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        if self.weight is None:
            return "Override ended"
        return f"Weight times {self.weight:g}" if self.weight else "Excluded"


class Assignment(models.Model):
    """The link that a reviewer is looking at, which nobody else is given until this expires."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="+")
    key = models.CharField(max_length=24)
    next_key = models.CharField(max_length=24, blank=True, help_text="The one that waits in their browser.")
    expires = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "reviewer"], name="one_assignment")]

    def __str__(self) -> str:
        return f"{self.key} for {self.reviewer}"


class Outlook(models.Model):
    """A copy of `matching.Outlook`, as of the last learning."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    errors_left = models.FloatField()
    worth_asking = models.BooleanField()
    rough = models.BooleanField(default=True)
    conflicts = models.JSONField(default=list, help_text="Each as its kind and the keys of its links.")
    experience = models.JSONField(
        null=True, help_text="What its answers teach about manner: an `Experience`."
    )
    disputes = models.JSONField(default=dict, help_text="`weighing.disputes`.")
    slopes = models.JSONField(default=dict, help_text="The signals by which its answers were weighed.")

    def __str__(self) -> str:
        return f"About {self.errors_left:.0f} errors left"

    @property
    def errors_range(self) -> tuple[int, int]:
        return matching.Outlook(self.errors_left, self.worth_asking, self.rough).errors_range


class Checkpoint(models.Model):
    """The mapping against the reference, after some number of answers."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="checkpoints")
    setting = models.CharField(max_length=64, help_text="A hash of the run and the reference.")
    answers = models.PositiveIntegerField()
    right = models.PositiveIntegerField()
    found = models.PositiveIntegerField()
    wanted = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"F1 {self.f1:.2f} after {self.answers} answers"

    @property
    def precision(self) -> float | None:
        return self.right / self.found if self.found else None

    @property
    def recall(self) -> float:
        return self.right / self.wanted

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.wanted)


class Consent(models.Model):
    """Whether a person agrees to mouse recording. With no row they have not been asked yet."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    agreed = models.BooleanField()
    time = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return "agreed" if self.agreed else "declined"


class MousePath(models.Model):
    """What the mouse did during one answer. It is worked out from the batches, and erased with them."""

    decision = models.OneToOneField(Decision, models.CASCADE, primary_key=True, related_name="path")
    travel = models.FloatField(null=True, help_text="In screens. Empty if nothing was recorded.")
    turns = models.PositiveIntegerField(null=True)

    def __str__(self) -> str:
        return f"Path of {self.decision_id}"


class MouseBatch(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="mouse_batches")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="mouse_batches")
    visit = models.UUIDField(help_text="Made by the browser each time the page loads.")
    number = models.PositiveIntegerField(help_text="The batch's place in the visit.")
    client_time = models.DateTimeField(help_text="The events' times count from here.")
    server_time = models.DateTimeField(default=timezone.now)
    width = models.PositiveSmallIntegerField()
    height = models.PositiveSmallIntegerField()
    panes = models.JSONField(help_text="Each pane's [left, top, width, height] in the viewport.")
    count = models.PositiveSmallIntegerField()
    events = models.BinaryField(help_text="An array of `experts.mouse.EVENT`.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["reviewer", "visit", "number"], name="batch_stored_once")
        ]
        indexes = [models.Index(fields=["project", "reviewer"])]

    def __str__(self) -> str:
        return f"{self.visit}/{self.number}"
