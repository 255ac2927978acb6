"""How many links of the mapping are likely to be wrong, and how many it is likely to miss."""

from dataclasses import dataclass

import numpy as np

from matchui.matching.loops.base import MIN_DOUBT
from matchui.matching.resolution.states import State

MAX_FAINT, UNLISTED = 0.75, 0.03
"""For each link of the mapping, the missed ones among faint candidates at most, and among no candidates."""
USUAL_THRESHOLD = 0.4
"""`auto` has a lower threshold the harder it finds the job. In a hard one, faint candidates hide more links."""
LOW_RECALL = 0.85


@dataclass(frozen=True)
class Errors:
    right: float
    wrong: float
    missed: float

    @property
    def recall_is_low(self) -> bool:
        return self.right < LOW_RECALL * (self.right + self.missed) and self.missed >= 1


def estimate(state: State, threshold: float) -> Errors:
    """Small probabilities are the least trustworthy and by far the most numerous, so their sum is bounded."""
    faint = ~state.accepted & ~state.tally.answered & (state.doubt < MIN_DOUBT)
    size, wrong = int(np.count_nonzero(state.accepted)), float(state.doubt[state.accepted].sum())
    hidden = min(float(state.doubt[faint].sum()), MAX_FAINT * max(size, 1)) * USUAL_THRESHOLD / threshold
    return Errors(
        size - wrong, wrong, float(state.doubt[~state.accepted & ~faint].sum() + hidden + UNLISTED * size)
    )
