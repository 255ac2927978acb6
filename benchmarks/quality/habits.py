"""Right answers, given in every habit, beside the same answers with no learning."""

import argparse
import math
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.quality.networks import Benchmark, read_benchmark
from benchmarks.training.left_out import LeftOut, add_option
from matchui.matching import LOOPS, Reconciliation
from matchui.matching.loops import loop_class
from matchui.matching.network import Ends
from matchui.matching.proposal import Proposal, Settings

SHARES = (0.1, 0.2, 0.5, 1.0)
MAX_LOSS = 0.03
CONFIDENCE = 0.97
UPDATES = 20
"""How often the queue learns while it asks as many questions as the reference has links."""
BALANCED = 100
"""Answers from the queue before a one-sided habit, but at most half as many as the reference has links."""


@dataclass(frozen=True)
class Unmapped:
    """An element that has no partner in the other schema."""

    element: int
    other_schema: int


Step = Ends | Unmapped


@dataclass(frozen=True)
class Habit:
    """A share of `steps` is played, from the first, after all of `before`."""

    name: str
    steps: list[Step]
    before: tuple[Step, ...] = ()
    rulings: bool = False

    def played(self, share: float) -> list[Step]:
        return [*self.before, *self.steps[: math.ceil(share * len(self.steps))]]


@dataclass(frozen=True)
class Outcome:
    network: str
    habit: str
    share: float
    learned: float
    unlearned: float

    @property
    def gain(self) -> float:
        return self.learned - self.unlearned


class Reviewer:
    """Is always right, and says yes to two tables if a link of the reference joins their columns."""

    def __init__(self, benchmark: Benchmark, proposal: bytes, seed: int) -> None:
        self._benchmark, self._network, self._proposal = benchmark, benchmark.network, proposal
        self._chance = random.Random(seed)
        self._parent = [
            self._network.element_number(schema.name, element.parent or element.id)
            for schema in self._network.schemas
            for element in schema.elements
        ]
        self._true = benchmark.true

    def start(self) -> Reconciliation:
        return Reconciliation.resume(self._network.schemas, self._proposal)

    def play(self, work: Reconciliation, steps: Iterable[Step], rulings: bool = False) -> None:
        network = self._network
        for step in steps:
            if isinstance(step, Unmapped):
                work.no_match(
                    *network.names[step.element], network.schemas[step.other_schema].name, CONFIDENCE
                )
            elif rulings:
                work.settle(network.pair(*step), step in self._true)
            else:
                work.answer(network.pair(*step), step in self._true, CONFIDENCE)

    def habits(self) -> Iterator[Habit]:
        true, schema_of, mixed = self._benchmark.reference, self._network.schema_of, self._shuffled
        links = {self._network.ends(link): link for link in self.start().candidates()}
        shown = set(filter(self._benchmark.counts, links))
        proposed = {ends for ends in shown if links[ends].accepted}
        surest = sorted(sorted(shown), key=lambda ends: -links[ends].probability)
        wrong, unmapped = proposed - true, self._unmapped()
        queue = self._queue(lambda ends: True)
        yield Habit("the queue", queue)
        yield Habit("the queue, skipping at random", self._queue(lambda ends: self._chance.random() < 0.3))
        yield Habit("the queue, skipping the noes", self._queue(lambda ends: ends in self._true))
        yield Habit("the queue, skipping the yeses", self._queue(lambda ends: ends not in self._true))
        yield Habit("candidates at random", mixed(shown))
        yield Habit("yes on true links", mixed(true))
        yield Habit("yes on right proposals", mixed(proposed & true))
        yield Habit("yes on missed links", mixed(true - proposed))
        yield Habit("no on wrong proposals", mixed(wrong))
        yield Habit("no on wrong candidates", mixed(shown - true))
        yield Habit("no match on unmapped elements", mixed(unmapped))
        yield Habit("corrections only", mixed(proposed ^ true))
        yield Habit("rulings on true links", mixed(true), rulings=True)
        yield Habit("rulings on errors", mixed(proposed ^ true), rulings=True)
        yield Habit("bulk yes from the top", [ends for ends in surest if ends in true])
        yield Habit("bulk no from the bottom", [ends for ends in surest[::-1] if ends not in true])
        yield Habit("a table at a time", self._by_table([*sorted(proposed | true)]))
        yield Habit("a table at a time, yeses", self._by_table([*sorted(true)]))
        yield Habit("a table at a time, noes", self._by_table([*sorted(wrong)]))
        yield Habit("a table at a time, yes or no match", self._by_table([*sorted(true), *unmapped]))
        yield Habit("import, a pair at a time", [*sorted(true, key=lambda ends: (*schema_of[[*ends]], ends))])
        odd = {ends for ends in true | wrong if schema_of[[*ends]].sum() % 2}
        yield Habit("yeses in some pairs, noes in others", mixed((true & odd) | (wrong - odd)))
        balanced = tuple(queue[: min(BALANCED, len(true) // 2)])
        yield Habit("the queue, then yeses", mixed(true), balanced)
        yield Habit("the queue, then noes", mixed(wrong), balanced)
        yield Habit("the queue, then no match", mixed(unmapped), balanced)
        yield Habit("the queue, then corrections", mixed(proposed ^ true), balanced)

    def _queue(self, answers: Callable[[Ends], bool]) -> list[Step]:
        """The questions that are answered and not skipped."""
        work, size = self.start(), math.ceil(len(self._benchmark.reference) / UPDATES)
        seen: set[Ends] = set()
        answered: list[Step] = []
        while len(seen) < len(self._benchmark.reference):
            offered = map(self._network.ends, work.next_questions(len(seen) - len(answered) + size))
            if not (new := [ends for ends in offered if ends not in seen][:size]):
                break
            seen.update(new)
            chosen = list(filter(answers, new))
            self.play(work, chosen)
            answered += chosen
        return answered

    def _unmapped(self) -> list[Unmapped]:
        network, benchmark = self._network, self._benchmark
        mapped = {(source, network.schema_of[target]) for source, target in benchmark.reference}
        return [
            Unmapped(element, other)
            for one, other in sorted(benchmark.scored)
            for element in range(network.starts[one], network.starts[one + 1])
            if (element, other) not in mapped and element not in benchmark.unscored
        ]

    def _by_table(self, steps: list[Step]) -> list[Step]:
        tables = defaultdict(list)
        for step in steps:
            tables[self._parent[step.element if isinstance(step, Unmapped) else step[0]]].append(step)
        return [step for table in self._chance.sample(sorted(tables), len(tables)) for step in tables[table]]

    def _shuffled(self, steps: Iterable[Step]) -> list[Step]:
        ordered = sorted(steps, key=str)
        return self._chance.sample(ordered, len(ordered))


def outcomes(benchmark: Benchmark, proposal: bytes, seed: int = 0) -> Iterator[Outcome]:
    schemas, reviewer = benchmark.network.schemas, Reviewer(benchmark, proposal, seed)
    unlearning = replace(Proposal.load(schemas, proposal), loop="least-sure").dump()
    for habit in reviewer.habits():
        for share in SHARES:
            scores = []
            for work in (reviewer.start(), Reconciliation.resume(schemas, unlearning)):
                reviewer.play(work, habit.played(share), habit.rulings)
                scores.append(benchmark.score(work.links())[2])
            yield Outcome(benchmark.name, habit.name, share, *scores)


def report(results: list[Outcome]) -> None:
    habits = list(dict.fromkeys(result.habit for result in results))
    print(f"\n{'F1 gained by learning':38}", *(f"{share:6.0%}" for share in SHARES), " worst")
    for habit in habits:
        own = [result for result in results if result.habit == habit]
        means = (np.mean([result.gain for result in own if result.share == share]) for share in SHARES)
        worst = min(own, key=lambda result: result.gain)
        print(f"{habit:38}", *(f"{mean:+6.3f}" for mean in means), f"{worst.gain:+6.3f} {worst.network}")


def breaches(results: list[Outcome]) -> list[str]:
    found = [
        f"{each.network}, {each.habit}, {each.share:.0%}: {each.learned:.3f} against {each.unlearned:.3f}"
        for each in results
        if each.gain < -MAX_LOSS
    ]
    if sum(result.gain for result in results) <= 0:
        found.append("on average, learning gains nothing")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--network", action="append", help="only this one; may be repeated")
    parser.add_argument("--loop", choices=LOOPS, default="default")
    parser.add_argument("--seed", type=int, default=0, help="which answers make up a share")
    add_option(parser)
    args = parser.parse_args()
    names = sorted(path.parent.name for path in args.data.glob("networks/*/reference.csv"))
    if not names:
        parser.error(f"{args.data} does not hold the folder networks")
    if unknown := set(args.network or ()) - set(names):
        parser.error(f"there is no network {min(unknown)}")
    print(f"{'F1 with / without learning':62}", *(f"{share:13.0%}" for share in SHARES))
    results: list[Outcome] = []
    priors = LeftOut(args.data, args.priors)
    for name in args.network or names:
        benchmark = read_benchmark(args.data, name)
        proposal = priors.proposal(benchmark, benchmark.scored_network)
        prepared = replace(loop_class(args.loop).prepare(proposal, Settings()), loop=args.loop)
        own = list(outcomes(benchmark, prepared.dump(), args.seed))
        for at in range(0, len(own), len(SHARES)):
            cells = (f"{each.learned:.3f} / {each.unlearned:.3f}" for each in own[at : at + len(SHARES)])
            print(f"{name:24} {own[at].habit:37}", *cells, flush=True)
        results += own
    report(results)
    if broken := breaches(results):
        sys.exit("\n  ".join([f"FAILED: right answers may cost at most {MAX_LOSS} of F1.", *broken]))


if __name__ == "__main__":
    main()
