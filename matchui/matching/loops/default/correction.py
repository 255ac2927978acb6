"""A Bayesian correction of the machine's log-odds.

It is linear in three kinds of column: the similarities, groups of links that have something in common, and
what answers changed around a link. Every weight has a normal prior, which damps the fit. An answer enters as
the likelihood ratio that fusion gives it, and not as the truth, so the fit may put one down as a slip, and
then learns next to nothing from it.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from matchui.matching.loops import selection
from matchui.matching.loops.base import Beliefs
from matchui.matching.loops.default.link_groups import BROAD, CLOSE, LinkGroups
from matchui.matching.loops.default.regression import fit
from matchui.matching.loops.default.surroundings import EFFECTS, FALLS, RISES, TABLES, Surroundings
from matchui.matching.proposal import Proposal
from matchui.matching.resolution.evidence import PRIOR_BESIDE_PEOPLE, Tally

BIAS, SLOPE, SIMILARITIES = 1.5, 0.025, 2.5
"""The variances of a shift of all log-odds, of a factor on them, and of the weights of the similarities."""
PATIENCE = 20
"""What moves all links is learned at half strength after this many answers, so a first slip moves little."""
TRUST = 1.4
"""Fusion is wary of a reviewer whom it cannot check. Times this, a lone 0.9 counts as nine to one."""
SUREST = 1e-4
MAX_BASIS, MIN_CONTRIBUTION = 3, 0.1


class Correction(Beliefs):
    """The most probable weights, given the answers. Columns are scaled so that each weight has variance 1."""

    def __init__(self, tally: Tally, proposal: Proposal, groups: LinkGroups) -> None:
        rows, ends = tally.rows, (tally.sources, tally.targets)
        self.tally, self._threshold = tally, proposal.threshold
        self._evidence = TRUST * tally.evidence[rows]
        self._around = Surroundings(tally, groups, self._evidence)
        self._prior = logit(tally.prior.clip(SUREST, 1 - SUREST))
        self._prior[rows[rows >= tally.listed]] = logit(PRIOR_BESIDE_PEOPLE)
        close = [*groups.columns(CLOSE, *ends, rows), groups.differing_words(*ends)]
        self._close, changes = sparse.hstack(close, "csr"), self._around.changes()
        general = [
            np.full((len(tally.prior), 1), BIAS**0.5),
            SIMILARITIES**0.5 * tally.padded(proposal.features),
            *groups.columns(BROAD, *ends, rows),
        ]
        shift = trusting = self._learn(changes, general, selection.FAIR)
        signs = selection.signs(tally, self._threshold, self._prior + trusting, self._fit.odds_without)
        if signs != selection.FAIR:
            shift = selection.discounted(self._learn(changes, general, signs), tally, self._threshold, signs)
        probability = expit(self._prior + shift).clip(SUREST, 1 - SUREST)
        super().__init__(tally, probability, probability >= self._threshold)
        self.withheld = (1 - signs.far_fetched) * (trusting - shift)

    def _learn(self, changes: np.ndarray, general: list[np.ndarray], signs: selection.Signs) -> np.ndarray:
        """Fit the weights, and give the change in each row's log-odds."""
        rows, shares = self.tally.rows, self.tally.weight
        means, variances = np.array(list(EFFECTS.values())).T
        # Yeses alone leave the fit nothing to compare, but each second partner speaks against one-to-one.
        yeses = rows[self._evidence > 0]
        means[RISES] *= 1 - signs.one_sided * np.count_nonzero(changes[yeses, RISES]) / max(len(yeses), 1)
        damping = (1 - signs.few) * (1 - signs.one_sided) * np.sqrt(shares.sum() / (shares.sum() + PATIENCE))
        general = [*general, (1 - signs.chosen) * SLOPE**0.5 * self._prior[:, None]]
        blocks = [changes * variances**0.5, self._close, *(damping * block for block in general)]
        offsets = selection.offsets(self._prior[rows] - logit(self._threshold), signs)
        design = sparse.hstack([*(sparse.csr_array(block[rows]) for block in blocks), offsets], "csr")
        expected = changes @ means
        self._fit = fit(design, (self._prior + expected)[rows], self._evidence, shares[rows])
        *weights, _ = np.split(self._fit.weights, np.cumsum([block.shape[1] for block in blocks]))
        shifts = [block @ part for block, part in zip(blocks, weights, strict=True)]
        self._effects = means + weights[0] * variances**0.5
        self._generally_accepted = expit(self._prior + sum(shifts[2:])) >= self._threshold
        # Whoever rejects one partner may have seen the next, so at first a no only raises a question about it.
        shift, vacancy = expected + sum(shifts), (self._effects[FALLS] * changes[:, FALLS]).clip(min=0)
        shift -= shift.clip(0, signs.few * vacancy)
        # A no on two tables rules out their columns. A yes does not say how many of them are linked.
        ruled_out = (self._effects[TABLES] * changes[:, TABLES]).clip(max=0)
        rest = shift - ruled_out  # Columns have many near misses, so this waits longest for enough answers.
        proven = ruled_out + (1 - signs.few) ** 3 * (rest - signs.chosen * rest.clip(min=0))
        return np.where(self._around.tables.between_columns, proven, shift)

    def given_answers(self) -> np.ndarray:
        return expit(self._fit.odds_without + self._evidence)

    def follows_from_answers(self, row: int, accepted: bool) -> bool:
        return self.accepted[row] == accepted and self._generally_accepted[row] != accepted

    def basis(self, row: int, accepted: bool) -> list[int]:
        rows, span = self.tally.rows, slice(*self._close.indptr[row : row + 2])
        contributions = self._around.contributions(row, self._effects)
        for column, value in zip(self._close.indices[span], self._close.data[span], strict=True):
            members = slice(*self._lessons.indptr[column : column + 2])
            contributions[self._lessons.indices[members]] += value * self._lessons.data[members]
        contributions *= np.where(rows == row, 0, 1 if accepted else -1)
        strongest = np.argsort(-contributions, kind="stable")[:MAX_BASIS]
        least = max(MIN_CONTRIBUTION, contributions.max() / 4)
        return rows[strongest[contributions[strongest] >= least]].tolist()

    @cached_property
    def _lessons(self) -> sparse.csc_array:
        """What each answered row adds to the weight of each of its groups."""
        return (sparse.diags_array(self._fit.residuals) @ self._close[self.tally.rows]).tocsc()
