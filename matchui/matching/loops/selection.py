"""Learning from answers that people may have chosen for their verdict.

Choosing links by what the machine knows of them, as the queue does, leaves a regression unbiased. Choosing
them by the truth, as someone does who only confirms or only corrects, adds an unknown offset to the log-odds
of the answered links, as in a case-control study, and moves those that were passed over the other way.
The log does not say how a link was chosen, so the signs of it are read from the answers.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from matchui.matching.resolution.evidence import Tally

MAX_RATIO, FULL_SURPLUS = 4, 0.2
"""Questions in doubt come out both ways. A verdict past this ratio is a full sign once this share is surplus."""
SURE, SURE_RATIO = 0.75, 1.5
"""The queue seldom asks about links this likely, so its yeses elsewhere do not make up for noes on them."""
FAINT = (0.1, 0.03)
"""Nor does it begin with links this unlikely. Yeses on them with hardly a no come from someone who looked for them."""
FEW = (25, 50)
UNTESTED, FAR_FETCHED, SLACK = (1.5, 3), (3, 6), 2
"""Unanswered links in more doubt than the median answered one, for each answer. The queue leaves few."""
OFFSET, STEP, HINGE = 25, 4, 3
"""The variances of what choosing adds: to all answers, on either side of the threshold, and away from it."""
DISCOUNT = 3
"""The log-odds taken from a change once people have found as many errors of its kind as the machine expected."""
NOISE = 0.4
"""Smaller changes of log-odds would only tip the links that lie on the threshold, as often wrongly as not."""


@dataclass(frozen=True)
class Signs:
    """Each runs from 0 to 1."""

    few: float = 0
    """The answers are too few to show how they were chosen."""
    one_sided: float = 0
    chosen: float = 0
    """They are one-sided, or a fit that takes them for fair has its doubts where nobody has answered."""
    far_fetched: float = 0
    """It has so many there that its lessons are not even worth a question."""


FAIR = Signs()


def signs(tally: Tally, threshold: float, odds: np.ndarray, left_out: np.ndarray) -> Signs:
    """From a fit that takes the answers for fair: all log-odds, and each answered row's by the rest."""
    typical = np.median(expit(-np.abs(left_out)))
    more_doubtful = ~tally.answered & (expit(-np.abs(odds)) > typical)
    untested = np.count_nonzero(more_doubtful) / (tally.weight.sum() + SLACK)
    few, one_sided = float(np.interp(tally.weight.sum(), FEW, (1, 0))), one_sidedness(tally, threshold)
    chosen = max(one_sided, float(np.interp(untested, UNTESTED, (0, 1))))
    return Signs(few, one_sided, chosen, (1 - few) * float(np.interp(untested, FAR_FETCHED, (0, 1))))


def one_sidedness(tally: Tally, threshold: float) -> float:
    """How far one verdict outnumbers the other beyond chance: in all, or where it overturns the machine."""
    prior, yes, no = tally.prior, tally.weight * (tally.evidence > 0), tally.weight * (tally.evidence < 0)
    # A `no_match` is about an element, so it does not show that someone would turn down a missed link.
    asked = np.zeros(len(prior), bool)
    asked[list(tally.row_of.values())] = True
    return max(
        _surplus(yes, no),
        _surplus(no, yes),
        *(_surplus(yes[prior < faint], no[asked & (prior < faint)]) for faint in (threshold, *FAINT)),
        _surplus(no[prior >= threshold], yes[prior >= threshold]),
        _surplus(no[prior >= SURE], yes[prior >= SURE], SURE_RATIO),
    )


def _surplus(these: np.ndarray, others: np.ndarray, ratio: float = MAX_RATIO) -> float:
    count = max(these.sum(), 1)
    return float(np.clip((count - np.sqrt(count) - ratio * others.sum()) / (FULL_SURPLUS * count), 0, 1))


def offsets(margin: np.ndarray, signs: Signs) -> np.ndarray:
    """Columns that take up the choosing in a fit and then move no link, from log-odds over the threshold."""
    columns = np.column_stack([np.ones(len(margin)), np.sign(margin), margin.clip(min=0), margin.clip(max=0)])
    return columns * np.sqrt([signs.one_sided * OFFSET, *(signs.chosen * np.array([STEP, HINGE, HINGE]))])


def discounted(shift: np.ndarray, tally: Tally, threshold: float, signs: Signs) -> np.ndarray:
    """Changes of log-odds, taken toward 0: the more errors people sought out, the fewer like them are left."""
    proposed = tally.prior >= threshold
    found = tally.weight * np.where(proposed, tally.evidence < 0, tally.evidence > 0)
    expected = np.where(proposed, 1 - tally.prior, tally.prior)
    spent = np.array([found[side].sum() / max(expected[side].sum(), 1e-9) for side in (proposed, ~proposed)])
    down, up = DISCOUNT * signs.chosen * spent
    shift = shift - shift.clip(-down, up)
    return np.where(np.abs(shift) < NOISE * max(signs.few, signs.chosen), 0, shift)
