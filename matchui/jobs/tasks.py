"""The kinds of job. Stored rows hold these names, so a name never changes, though its function may move."""

from typing import NamedTuple

from django.db import models


class Lane(models.TextChoices):
    """Each has its own worker: for matching, training and converting; for learning; for profiles, plans and exports."""

    LONG = "long"
    QUICK = "quick"
    SLOW = "slow"


class Task(NamedTuple):
    title: str
    lane: Lane
    function: str
    """It is called with the job's subject and a `Progress`. What it returns is stored as JSON."""


TASKS = {
    "match": Task("Match", Lane.LONG, "matchui.projects.matching.pieces.match"),
    "learn": Task("Learn from answers", Lane.QUICK, "matchui.review.mapping.learning.learn"),
    "preview-policy": Task("Preview a policy", Lane.QUICK, "matchui.profiles.weights.preview"),
    "plan": Task("Make the plan", Lane.SLOW, "matchui.workbench.data.plans.make_plan"),
    "errand": Task("Make an export, archive or release", Lane.SLOW, "matchui.workbench.transfer.errands.run"),
    "convert": Task("Convert the rows", Lane.LONG, "matchui.workbench.data.pieces.convert"),
    "consult": Task("Ask the language model", Lane.LONG, "matchui.review.model_reviewer.consulting.consult"),
    "train": Task("Train MExI", Lane.LONG, "matchui.profiles.training.train"),
    "assess": Task("Assess reviewers", Lane.SLOW, "matchui.profiles.assessment.assess_project"),
    "assess-imported": Task("Assess recordings", Lane.SLOW, "matchui.profiles.assessment.assess_imported"),
    "erase": Task("Erase what was deleted", Lane.SLOW, "matchui.projects.erasing.erase"),
    "digest": Task("Send the digests", Lane.SLOW, "matchui.home.digest.send_due"),
    "demo": Task("Prepare the demo", Lane.LONG, "matchui.demo.cohort.match_and_answer"),
}
