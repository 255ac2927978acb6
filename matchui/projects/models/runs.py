"""A match, and what it proposed."""

from django.db import models
from django.utils import timezone

from matchui.jobs.models import Job
from matchui.projects.models.projects import Project, SchemaVersion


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
