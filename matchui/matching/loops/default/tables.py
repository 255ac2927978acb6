"""Between databases, two columns are linked only if their tables are. So tables are asked about first.

So are the groups of large trees. Trees nest the same fields in different ways, so there a no rules nothing out.
"""

import numpy as np
from scipy.special import expit, logit

from matchui.matching.resolution.evidence import PRIOR_BESIDE_PEOPLE, Tally

MOST_LIFT, MOST_FALL = 2.5, -5
"""In log-odds."""
AHEAD, LEVELS = 1.01, 4
SURE = 0.9
"""Two tables or groups that are this likely need no question before their parts."""
UNDER_A_NO = 0.1
"""What is left of a question's worth once its tables or groups were rejected."""
LARGE_TREE = 200
"""Elements. In a smaller one, the answers on fields say enough about their groups."""


class Tables:
    def __init__(self, tally: Tally) -> None:
        self._tally, table = tally, tally.network.database_table
        self.between_columns = (table[tally.sources] >= 0) & (table[tally.targets] >= 0)
        self.columns, self.tables = _under(tally, table, self.between_columns)
        """For each of the rows `columns`, the row that links their tables."""

    def changes(self, evidence: np.ndarray) -> np.ndarray:
        """The log of how much likelier the answers have made each row's tables. A yes on columns speaks for them."""
        tally, changes = self._tally, np.zeros(len(evidence))
        said = np.zeros(len(evidence))
        np.maximum.at(said, self.tables, evidence[self.columns])
        # No answer is evidence about its own link.
        said = np.where(said[self.tables] > evidence[self.columns], said[self.tables], 0)
        said, prior = np.where(said > 0, said, 0) + evidence[self.tables], tally.prior[self.tables]
        now = expit(logit(prior.clip(PRIOR_BESIDE_PEOPLE, 1 - PRIOR_BESIDE_PEOPLE)) + said)
        change = np.where(said < 0, said, np.log(now / prior))
        changes[self.columns] = np.where(change * said > 0, change, 0).clip(MOST_FALL, MOST_LIFT)
        return changes


def wholes_first(tally: Tally, worth: np.ndarray) -> np.ndarray:
    """The worths, with each open pair of tables, or of groups in a large tree, ahead of its parts."""
    network = tally.network
    whole = np.full(len(network.names), -1)
    for number, members in network.parts.items():
        whole[members] = number
    large = (np.diff(network.starts) >= LARGE_TREE)[network.schema_of]
    ends = np.array([tally.sources, tally.targets])
    layered = (network.database_table[ends] >= 0).all(axis=0) | large[ends].any(axis=0)
    parts, wholes = _under(tally, whole, layered & (whole[ends] >= 0).all(axis=0) & (worth > 0))
    ahead = worth.copy()
    ahead[parts[tally.evidence[wholes] < 0]] *= UNDER_A_NO
    is_open = ~tally.answered[wholes] & (tally.prior[wholes] < SURE)
    for _ in range(LEVELS):
        np.maximum.at(ahead, wholes, (AHEAD * ahead[parts] * is_open).clip(max=1))
    return ahead


def _under(tally: Tally, whole: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of the chosen rows whose ends' wholes have a row too, and that row for each."""
    size = len(whole)
    rows, keys = np.flatnonzero(chosen), tally.sources * size + tally.targets
    wanted = whole[tally.sources[rows]] * size + whole[tally.targets[rows]]
    listed = np.flatnonzero(np.isin(keys, wanted))
    listed, found = listed[np.argsort(keys[listed])], np.isin(wanted, keys[listed])
    return rows[found], listed[np.searchsorted(keys[listed], wanted[found])]
