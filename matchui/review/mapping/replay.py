"""Resolving a project's mapping from its whole log. Only jobs do this."""

from dataclasses import replace

from matchui.advising.replies import counted_advice
from matchui.matching.links import Answer, Entry, Pair
from matchui.matching.resolving import Resolution
from matchui.projects.matching.runs import inputs_of
from matchui.projects.models import Project
from matchui.projects.reference import reference_of
from matchui.review import log
from matchui.review.mapping.manner import experience_beside, manners_of
from matchui.review.mapping.weighing import counted, weighing_of


class Replay:
    """Answers on elements outside the run in use stay in the log and do not count."""

    def __init__(self, project: Project) -> None:
        self._inputs, self._log = None, []
        if inputs := inputs_of(project):
            entries = log.entries(project, counted(project), manners_of(project))
            self._log = [entry for entry in entries if inputs.holds(entry.pair)]
            fusion = weighing_of(project).fusion(experience_beside(project))
            known, advice = _known(project, self._log), counted_advice(project)
            self._inputs = replace(inputs, fusion=fusion, known=known, advice=advice)
        self.answers = [entry for entry in self._log if isinstance(entry.says, Answer)]

    def whole(self) -> Resolution | None:
        """None before the first run."""
        return Resolution(self._inputs, self._log) if self._inputs else None

    def accepted(self, first: int | None = None) -> list[Pair]:
        """With all answers, or only the first few."""
        links = Resolution(self._inputs, self.answers[:first]).accepted if self._inputs else []
        return [link.pair for link in links]


def _known(project: Project, entries: list[Entry]) -> dict[Pair, bool]:
    """The reference judges reviewers only if the owner mixes it into the queue."""
    if not project.check_every:
        return {}
    reference = reference_of(project)
    return {pair: pair in reference for pair, _ in entries if not pair.is_slot and reference.covers(pair)}
