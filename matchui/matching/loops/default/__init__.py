"""The default loop: it corrects the machine's log-odds, and asks by expected gain in F1."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from matchui.matching.loops.base import MIN_DOUBT, Beliefs, Loop
from matchui.matching.loops.default.components import principal
from matchui.matching.loops.default.correction import Correction
from matchui.matching.loops.default.link_groups import LinkGroups
from matchui.matching.loops.default.tables import wholes_first
from matchui.matching.proposal import Proposal, Settings
from matchui.matching.ranking import ranks
from matchui.matching.resolution.evidence import Tally

SPOT_CHECKS, MIN_SPOT_DOUBT = 0.75, 0.02
"""The machine may be surer than it should be. So links in less doubt are asked about too, until there is this
share of an answer for each link of the mapping."""
FOREIGN_KEY = 0.1
"""Foreign keys follow their tables, so a question on one is worth only this share."""
VARIETY = 0.25
"""How fast worth falls with each better question that would teach much the same."""


class Default(Loop):
    @staticmethod
    def prepare(proposal: Proposal, settings: Settings) -> Proposal:
        if proposal.features.size:
            return proposal
        return replace(proposal, features=principal(proposal.evidence, proposal.prior))

    @cached_property
    def _groups(self) -> LinkGroups:
        return LinkGroups(self.proposal)

    def learn(self, tally: Tally) -> Beliefs:
        return Correction(tally, self.proposal, self._groups) if len(tally.rows) else super().learn(tally)

    def worth(self, beliefs: Beliefs, accepted: np.ndarray, doubt: np.ndarray) -> np.ndarray:
        """The expected gain in F1 from putting a link right. A missed link costs more than a wrong one."""
        tally, threshold = beliefs.tally, self.proposal.threshold
        # Questions put the withheld lessons to the test. What is in doubt without them stays open too.
        chance = expit(logit(np.where(accepted, 1 - doubt, doubt)) + beliefs.withheld)
        in_doubt = np.maximum(doubt, np.minimum(chance, 1 - chance)) >= MIN_DOUBT
        gain = np.minimum(1 - chance, chance * (1 - threshold) / threshold).clip(min=MIN_DOUBT * in_doubt)
        rows = np.flatnonzero(~tally.answered & ~tally.out_of_scope & (gain >= MIN_SPOT_DOUBT))
        rows = rows[np.argsort(-gain[rows], kind="stable")]
        # Twice the threshold is the F1 that the machine expects. Where that is low, many links are still missing.
        spot_checks = int(SPOT_CHECKS * accepted.sum() / min(2.5 * threshold, 1) ** 3 - tally.weight.sum())
        rows = rows[: max(spot_checks, np.count_nonzero(in_doubt[rows]))]
        concepts = self._groups.keys(("concept", "concept"), tally.sources[rows], tally.targets[rows])
        better = sum(ranks(groups, gain[rows]) for groups in (*tally.slots[:, rows], *concepts))
        worth = np.zeros(len(gain))
        worth[rows] = gain[rows] / (1 + VARIETY * better)
        worth[np.isin([tally.sources, tally.targets], self._groups.foreign_keys).any(axis=0)] *= FOREIGN_KEY
        return wholes_first(tally, worth)
