"""The jobs that keep profiles up to date, and tell fusion what they found."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any, NamedTuple

from django.db import transaction

from experts import Reliability
from experts.characterizer import Characterizer
from experts.labels import TRAITS, Scores, Thresholds
from experts.session import Session
from matchui.accounts.models import User
from matchui.jobs.queue import Progress, enqueue
from matchui.profiles.checking import Checks
from matchui.profiles.models import ImportedWork, Profile, Standards, TrainedModel
from matchui.profiles.paths import measure_paths
from matchui.profiles.sessions import ProjectWork, imported_session, judged_sessions, unmeasured
from matchui.profiles.trust import store_trust
from matchui.projects.changes import changed
from matchui.projects.models import Project
from matchui.projects.short_writes import short_write
from matchui.review.models import Expertise

FEWEST_TO_PREDICT = 10
PROFILES_AT_ONCE = 20

log = logging.getLogger(__name__)


class Estimate(NamedTuple):
    measures: dict[str, Any]
    traits: dict[str, bool | None]


class Judge:
    """Measures and predicts the traits of real people, or of simulated ones. The two never mix."""

    def __init__(self, simulated: bool) -> None:
        self.simulated = simulated
        self.criteria = Standards.current().criteria

    @cached_property
    def model(self) -> Characterizer | None:
        version = TrainedModel.objects.filter(active=True, simulated=self.simulated).first()
        if version and (obstacle := version.obstacle()):
            log.warning(obstacle)  # Measuring goes on without it.
            return None
        return Characterizer.load(bytes(version.data)) if version else None

    @cached_property
    def population(self) -> list[tuple[str, Scores]]:
        return self._scores(judged_sessions(self.simulated, mouse=False))

    @cached_property
    def thresholds(self) -> Thresholds:
        return self.criteria.thresholds_among(self.population)

    def _scores(self, sessions: Iterable[Session]) -> list[tuple[str, Scores]]:
        return [(session.person, self.criteria.scores(session)) for session in sessions]

    def measured(self, session: Session) -> dict[str, Any]:
        measures = asdict(self.criteria.measure(session)) if session.reference else None
        return {
            "simulated": self.simulated,
            "decisions": len(session.decisions),
            "queue": session.queue,
            "measures": measures,
        }

    def estimated(self, sessions: Mapping[User, Session]) -> dict[User, Estimate]:
        """Percentiles are among these people and all who were measured."""
        if not sessions:
            return {}
        thresholds = self.criteria.thresholds_among([*self.population, *self._scores(sessions.values())])
        return {
            user: Estimate(asdict(self.criteria.measure(session)), self.criteria.traits(session, thresholds))
            for user, session in sessions.items()
        }

    def judged(
        self, session: Session, peers: list[Session], estimate: Estimate | None = None
    ) -> tuple[dict[str, Any], float | None]:
        """A profile's traits, each as measured, else estimated, else predicted; and the accuracy that MExI expects."""
        chances, expected = {}, None
        if self.model and len(session.decisions) >= FEWEST_TO_PREDICT:
            prediction = self.model.predict(session, peers)
            chances = {trait: prediction[trait] for trait in TRAITS if self.model.useful[trait]}
            expected = self.model.expected_accuracy(prediction)
        held = self.criteria.traits(session, self.thresholds) if session.reference else {}
        estimates, likely = estimate or (None, {})
        traits = {trait: [chance > 0.5, "predicted"] for trait, chance in chances.items()}
        for source, values in ("estimated", likely), ("measured", held):
            traits |= {trait: [bool(value), source] for trait, value in values.items() if value is not None}
        return {"prediction": chances, "traits": traits, "estimates": estimates}, expected


def _save(found: Iterable[tuple[Profile, dict[str, Any]]]) -> None:
    """Only news is written, a few at a time: this worker has a low priority, and must not hog the lock."""
    changes = []
    for profile, fields in found:
        news = {name: value for name, value in fields.items() if getattr(profile, name) != value}
        vars(profile).update(news)
        if news or profile.pk is None:
            changes.append((profile, news))
    for start in range(0, len(changes), PROFILES_AT_ONCE):
        with short_write():
            for profile, news in changes[start : start + PROFILES_AT_ONCE]:
                if profile.pk is None:
                    profile.save()
                else:
                    Profile.objects.filter(pk=profile.pk).update(**news)


def after_learning(project: Project) -> None:
    enqueue("assess", project.pk)


def assess_project(project_id: str, progress: Progress) -> None:
    project = Project.objects.exclude(kind=Project.Kind.PRACTICE).filter(pk=project_id).first()
    if project is None:
        return
    work, judges = ProjectWork(project), {kind: Judge(kind) for kind in (False, True)}
    people = User.objects.in_bulk(work.reviewers())
    project.profiles.exclude(user__in=people).delete()
    sessions = {user: work.session(user.pk, mouse=False) for user in people.values()}
    # All are measured first, since the percentile thresholds come from the measured profiles.
    profiles = {profile.user_id: profile for profile in project.profiles.all()}
    profiles = {user.pk: Profile(project=project, user=user) for user in sessions} | profiles
    _save((profiles[user.pk], judges[user.simulated].measured(session)) for user, session in sessions.items())
    estimates = {} if project.kind else _check_by_others(work, judges)
    judged = {}
    for user, session in sessions.items():
        judge = judges[user.simulated]
        peers = [each for other, each in sessions.items() if other.simulated == user.simulated]
        judged[user.pk] = judge.judged(
            work.session(user.pk) if judge.model else session, peers, estimates.get(user)
        )
    _save((profiles[user], fields) for user, (fields, _) in judged.items())
    found = {
        user: (expected and round(expected, 2), lacking)
        for user, (_, expected) in judged.items()
        if (lacking := _lacking(profiles[user])) or expected is not None
    }
    _tell_fusion(project, found)


def _check_by_others(work: ProjectWork, judges: Mapping[bool, Judge]) -> dict[User, Estimate]:
    """Stores how far each reviewer can be trusted, and estimates the traits that no reference measures."""
    project = work.project
    estimates: dict[User, Estimate] = {}
    reliability: dict[str, Reliability] = {}
    measure_paths(project)
    people = list(User.objects.filter(pk__in=project.decisions.values("reviewer")))
    for simulated in {user.simulated for user in people}:
        checks = Checks(project, simulated)
        reliability |= checks.reliability(work.reference)
        estimates |= judges[simulated].estimated(
            work.estimated(unmeasured(project, simulated), checks, mouse=False)
        )
    store_trust(
        project, {user.pk: reliability[user.username] for user in people if user.username in reliability}
    )
    return estimates


def _lacking(profile: Profile) -> list[str]:
    """An estimate alone shuts nobody out: of two people who differ, each makes the other look wrong."""
    return [
        trait
        for trait in TRAITS
        for held, source in [profile.traits.get(trait, (True, ""))]
        if not held and (source != "estimated" or profile.prediction.get(trait, 1) <= 0.5)
    ]


@transaction.atomic
def _tell_fusion(project: Project, found: dict[int, tuple[float | None, list[str]]]) -> None:
    """Only news makes the project learn again, which is what ends the round between the two jobs."""
    if found != {row.reviewer_id: (row.expected_accuracy, row.lacking) for row in project.expertise.all()}:
        project.expertise.all().delete()
        Expertise.objects.bulk_create(
            Expertise(project=project, reviewer_id=reviewer, expected_accuracy=expected, lacking=lacking)
            for reviewer, (expected, lacking) in found.items()
        )
        changed(project)


def assess_imported(subject: str, progress: Progress) -> None:
    judge = Judge(simulated=False)
    sessions = {
        work.profile: imported_session(work) for work in ImportedWork.objects.select_related("profile")
    }
    _save((profile, judge.measured(session)) for profile, session in sessions.items())
    _save(
        (profile, judge.judged(session, list(sessions.values()))[0]) for profile, session in sessions.items()
    )


def reassess_everyone() -> None:
    enqueue("assess-imported", "all")
    for project in Project.objects.filter(profiles__isnull=False).distinct():
        after_learning(project)
