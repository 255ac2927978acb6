"""Rows about two elements: the mapping, other tools' links, the reference, and what earlier projects decided."""

from typing import Any, Self

from django.db import models

from matchui.accounts.models import User
from matchui.matching.links import Pair
from matchui.matching.memory import Recollection
from matchui.matching.memory.weighing import TOLD
from matchui.projects.models.projects import Project
from matchui.projects.models.runs import Run


def pair_in(row: Any) -> Pair:
    return Pair(row.source_schema, row.source_element, row.target_schema, row.target_element)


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
