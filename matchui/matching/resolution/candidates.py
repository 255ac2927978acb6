"""The rows of a state as links: all of them, or only those that have changed since an earlier state."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from matchui.matching.links import Link, Pair
from matchui.matching.memory.weighing import Memory
from matchui.matching.ranking import ranks
from matchui.matching.resolution.opinions import Opinions
from matchui.matching.resolution.question_order import Questions
from matchui.matching.resolution.states import State

RIVALS = 3
"""How many candidates each element keeps in each other schema."""
MAX_RIVALS = 30_000
"""In the whole network, beside the links that are accepted, answered or worth asking about."""
UNKNOWN = 0


def as_shown(prior: float, probability: float, priority: float) -> tuple[float, float, float]:
    """Rounded to what pages show, so that a tiny shift is no change."""
    return round(prior, 2), round(probability, 2), priority and float(f"{priority:.2g}")


@dataclass(frozen=True)
class Snapshot:
    """Enough to tell what a later state of the same proposal has changed. Its hashes hold within one process."""

    keys: np.ndarray
    """A number for each candidate's two ends, in order."""
    hashes: np.ndarray


class Candidates:
    def __init__(
        self,
        state: State,
        questions: Questions,
        evidence: Mapping[str, np.ndarray],
        memory: Memory,
        opinions: Opinions,
    ) -> None:
        self._state, self._tally, self._questions = state, state.tally, questions
        self._evidence, self._memory, self._opinions = evidence, memory, opinions

    def worth_showing(self) -> np.ndarray:
        """Every link that is accepted, answered or worth asking about, and each element's best rivals."""
        state, tally = self._state, self._tally
        place = np.minimum(*(ranks(slots, tally.prior) for slots in tally.slots))
        rivals = np.flatnonzero(place < RIVALS)
        shown = state.accepted | state.beliefs.accepted | tally.answered | (self._questions.priority > 0)
        shown &= tally.answered | ~tally.out_of_scope
        rivals = rivals[~shown[rivals] & ~tally.out_of_scope[rivals]]
        shown[rivals[np.argsort(-tally.prior[rivals], kind="stable")[:MAX_RIVALS]]] = True
        return shown

    def links(self, chosen: np.ndarray) -> Iterable[Link]:
        """By schema, and then in the order of the elements."""
        rows, schema_of = np.flatnonzero(chosen), self._tally.network.schema_of
        sources, targets = self._tally.sources[rows], self._tally.targets[rows]
        order = np.lexsort((targets, sources, schema_of[targets], schema_of[sources]))
        return map(self.link, rows[order].tolist())

    def since(
        self, before: Snapshot | None, marked: Iterable[Pair]
    ) -> tuple[list[Link], list[Pair], Snapshot]:
        """The links that may differ from `before`, the pairs that have gone, and the snapshot of now.

        Only a link that the machine alone has a say in is taken for unchanged, and none that is or was `marked`.
        """
        tally, size = self._tally, len(self._tally.network.names)
        rows = np.flatnonzero(self.worth_showing())
        keys = tally.sources[rows] * size + tally.targets[rows]
        rows, keys = rows[np.argsort(keys)], np.sort(keys)
        now = Snapshot(keys, self._hashes(rows))
        noted = map(tally.network.ends, (*marked, *self._opinions.annotated))
        now.hashes[np.isin(keys, [one * size + other for one, other in noted])] = UNKNOWN
        changed, gone = np.zeros(len(tally.prior), bool), []
        changed[rows] = True
        if before:
            _, old, new = np.intersect1d(before.keys, keys, assume_unique=True, return_indices=True)
            changed[rows[new]] = (before.hashes[old] != now.hashes[new]) | (now.hashes[new] == UNKNOWN)
            gone = [tally.network.pair(*divmod(key, size)) for key in np.delete(before.keys, old).tolist()]
        return list(self.links(changed)), gone, now

    def _hashes(self, rows: np.ndarray) -> np.ndarray:
        state, tally, questions = self._state, self._tally, self._questions
        others = {*tally.suggested, *state.advised.answers, *questions.second_looks}
        numbers = (values[rows].tolist() for values in (tally.prior, state.probability, questions.priority))
        flags = (values[rows].tolist() for values in (state.accepted, state.beliefs.accepted))
        hashes = (
            hash((*facts, questions.reason(row, "machine")))
            if row not in others and state.origin(row)[0] == "machine"
            else UNKNOWN
            for row, *facts in zip(rows.tolist(), map(as_shown, *numbers), *flags, strict=True)
        )
        return np.fromiter(hashes, np.int64, len(rows))

    def link(self, row: int) -> Link:
        state, tally, questions = self._state, self._tally, self._questions
        listed = self._evidence if row < tally.listed else {}
        evidence = {name: float(values[row]) for name, values in listed.items()}
        if row in tally.suggested:
            evidence["Imported"] = tally.suggested[row]
        origin, basis = state.origin(row)
        look = questions.second_looks.get(row)
        follows_from = "; ".join(str(tally.pair(each)) for each in basis)
        model_said = state.advised.answers.get(row)
        if model_said and origin == "model":
            follows_from = f"The language model {model_said.model}"
        link = Link(
            *tally.pair(row),
            probability=float(state.probability[row]),
            accepted=bool(state.accepted[row]),
            origin=origin,
            model_said=model_said,
            follows_from=str(state.conclusions.rules_on(row)[0]) if origin == "rule" else follows_from,
            basis=tuple(map(tally.pair, look.basis if look else basis)),
            prior=float(tally.prior[row]),
            machine_accepts=bool(state.beliefs.accepted[row]),
            evidence={name: round(value, 2) for name, value in evidence.items() if not math.isnan(value)},
            priority=float(questions.priority[row]),
            reason=questions.reason(row, origin),
            remembered=self._memory.told((int(tally.sources[row]), int(tally.targets[row]))),
            second_look=look is not None,
        )
        return self._opinions.describe(link)
