"""A reviewer's turn: the next question, and how far they have come."""

from collections.abc import Set
from dataclasses import dataclass
from zlib import crc32

from matchui.accounts.models import User
from matchui.projects.models import Project
from matchui.projects.sql import instances
from matchui.review import sql
from matchui.review.asking.question import Question, question_about
from matchui.review.asking.queue import LONGEST_QUEUE, DoubtfulValue, Queue, Shown
from matchui.review.asking.tables import Table
from matchui.review.models import Action, Decision
from matchui.review.values.questions import ValueQuestion, question_on_value

VALUE_EVERY = 4
"""While there are links to ask about, one question in so many is on a value."""


@dataclass(frozen=True)
class Turn:
    question: Question | ValueQuestion | None
    last: Decision | None
    """What an undo would take back."""
    answered: int
    left: int
    passed: int
    """Skipped questions. They are counted only once the queue is empty."""
    own_tables: Set[Table] = frozenset()

    @property
    def total(self) -> int:
        return self.answered + self.left

    @property
    def many_left(self) -> bool:
        return self.left >= LONGEST_QUEUE


def next_turn(
    project: Project,
    reviewer: User,
    stay: str | DoubtfulValue | None = None,
    skipped_until: int | None = None,
    about: Set[str] = frozenset({"links"}),
    shown: Shown | None = None,
) -> Turn:
    """The link with the key `stay`, or that value. Else the next of the queue, or of those that were skipped up
    to a revision. If a question is `shown`, it is the one after that, for the browser to keep ready.

    The queue is `about` "links", "values" or both.
    """
    queue, last = Queue(project, reviewer), last_step(project, reviewer)
    links: list[str] = []
    if "links" in about:
        before = shown or last
        links = (
            queue.waiting(before.pair if before else None, shown)
            if skipped_until is None
            else queue.passed_over(skipped_until)
        )
    values = queue.values(skipped_until) if "values" in about else {}
    question: Question | ValueQuestion | None = None
    if isinstance(stay, DoubtfulValue):
        question = question_on_value(project, reviewer, *stay) if "values" in about else None
    elif stay:
        question = question_about(project, stay, reviewer)
    steps = len(queue.steps) + (1 if shown else 0)
    if question is None and links and skipped_until is None:
        due = _check_is_due(project, reviewer, steps)
        if key := (due and queue.reference_question(shown)) or queue.check_question(shown):
            question = question_about(project, key, reviewer, disguised=True)
    value_is_due = steps % VALUE_EVERY == VALUE_EVERY - 1
    if question is None and (
        key := queue.take([*values, *links] if value_is_due else [*links, *values], shown)
    ):
        if key in values:
            question = question_on_value(project, reviewer, *values[key])
        else:
            question = question_about(project, key, reviewer, answered=queue.answered.keys())
    answered = len(queue.steps) - queue.steps.count(Action.SKIP) - queue.steps.count(Action.VALUE_SKIP)
    passed = 0
    if question is None:
        passed += len(queue.passed_over(project.revision)) if "links" in about else 0
        passed += len(queue.values(project.revision)) if "values" in about else 0
    return Turn(question, last, answered, len(links) + len(values), passed, queue.own_tables)


def study_turn(project: Project, reviewer: User, questions: list[str], stay: object) -> Turn:
    """In a study the questions are fixed, and each participant gets them all."""
    keys = unmet(project, reviewer, questions)
    key = next((key for key in questions if key == stay), next(iter(keys), None))
    question = question_about(project, key, reviewer) if key else None
    return Turn(question, last_step(project, reviewer), len(questions) - len(keys), len(keys), 0)


def unmet(project: Project, reviewer: User, questions: list[str]) -> list[str]:
    """Ruling out a rival leaves a question standing."""
    entries = project.decisions.filter(reviewer=reviewer).standing().values_list("asked", "key", "action")
    met = {asked for asked, key, action in entries if action != Action.NO or key == asked}
    return [key for key in questions if key not in met]


def last_step(project: Project, reviewer: User) -> Decision | None:
    """What the undo key takes back. A ruling or a choice is withdrawn where it was made."""
    for last in instances(Decision, sql.LAST_UNDOABLE, project.pk.hex, reviewer.pk):
        last.project = project
        return last
    return None


def _check_is_due(project: Project, reviewer: User, steps: int) -> bool:
    """One reference question in each stretch, at a place in it that a reviewer cannot count on."""
    if not project.check_every:
        return False
    stretch, place = divmod(steps, project.check_every)
    return place == crc32(f"{project.pk} {reviewer.pk} {stretch}".encode()) % project.check_every
