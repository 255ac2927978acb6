"""Rules made by a simulated expert, beside machine learning, on the ten purchase-order tasks.

Each task in turn is left out. The other nine are worked through in a random order, and the one left out is
scored after each. It also times the editor's preview on the university network.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from benchmarks.quality.networks import Benchmark, read_benchmark
from benchmarks.serving.server import Reviewer, Server, installation, match, new_project
from benchmarks.training.left_out import LeftOut
from matchui.matching import Pair
from matchui.matching.proposal import Proposal
from matchui.matching.resolution.evidence import UNLISTED_PRIOR
from matchui.matching.rules import MATCH, NO_MATCH, WITHDRAW, Case, RuleBook
from matchui.matching.rules.cases import Cases, Features
from matchui.matching.rules.conditions import MACHINE, NUMBERS
from matchui.matching.rules.evaluation import Conclusions
from matchui.matching.rules.suggestions import Separator
from matchui.schemas import InputError

STOPS = (1, 3, 9)
"""The numbers of tasks after which the one left out is scored."""
LEARNERS: dict[str, Callable[[], Any]] = {
    "decision tree": lambda: DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0),
    "random forest": lambda: RandomForestClassifier(30, random_state=0),
    "naive Bayes": GaussianNB,
    "AdaBoost": lambda: AdaBoostClassifier(n_estimators=30, random_state=0),
}
ANSWERS = 100
"""Given before the preview is timed."""


@dataclass(frozen=True)
class Task:
    """Pairs of elements, as parallel arrays."""

    features: Features
    sources: np.ndarray
    targets: np.ndarray
    prior: np.ndarray
    truth: np.ndarray
    machine: np.ndarray
    """The links that stand where no rule decides."""

    @cached_property
    def cases(self) -> Cases:
        return Cases(lambda: self.features, self.sources, self.targets, self.prior)

    def joined(self, other: "Task", rows: np.ndarray) -> "Task":
        """With these rows of another task after its own."""
        names = ("sources", "targets", "prior", "truth", "machine")
        return Task(
            self.features, *(np.append(getattr(self, name), getattr(other, name)[rows]) for name in names)
        )

    def links(self, book: RuleBook) -> np.ndarray:
        verdicts = Conclusions(book, self.cases)
        return verdicts.match | (self.machine & ~verdicts.no_match)

    def table(self) -> np.ndarray:
        return np.column_stack(
            [self.cases.numbers(name, self.cases.rows) for name in NUMBERS if name != MACHINE]
        )

    def score(self, links: np.ndarray) -> list[float]:
        hits, found, wanted = (links & self.truth).sum(), links.sum(), self.truth.sum()
        return [hits / max(found, 1), hits / wanted, 2 * hits / (found + wanted)]


def tasks_of(benchmark: Benchmark, proposal: Proposal | None) -> list[Task]:
    network, tasks = benchmark.network, []
    features, priors = Features(network, ""), np.full((len(network.names),) * 2, UNLISTED_PRIOR)
    if proposal:
        priors[proposal.sources, proposal.targets] = proposal.prior
    for pair in sorted(benchmark.scored):
        pairs = list(product(*(range(*network.starts[schema : schema + 2]) for schema in pair)))
        sources, targets = np.transpose(pairs)
        prior, truth = priors[sources, targets], np.array([ends in benchmark.reference for ends in pairs])
        machine = prior >= (proposal.threshold if proposal else 1)
        tasks.append(Task(features, sources, targets, prior, truth, machine))
    return tasks


def correct(book: RuleBook, task: Task, decided: list[tuple[Task, np.ndarray]]) -> RuleBook:
    """The expert goes once through a task's wrong links: censors what is wrong, then adds what is lacking.

    New rules are also tried on the links that were `decided` in earlier tasks.
    """
    wrong = np.flatnonzero(task.links(book) != task.truth)
    for earlier, rows in decided:
        task = task.joined(earlier, rows)
    links = task.links(book)
    for row in wrong.tolist():
        if links[row] == task.truth[row]:
            continue
        case, right = task.cases.case(row), MATCH if task.truth[row] else NO_MATCH
        for rule in book.concluding(case):
            if rule.conclusion != right:
                hits = Conclusions(book, task.cases).hits[rule.number]
                book = _with_rule(book, task, case, hits, WITHDRAW, rule.number, task.truth[row])
        if task.links(book)[row] != task.truth[row] or (
            book.conclusions(case) != {right} and any(book.firing(case))
        ):
            book = _with_rule(book, task, case, task.cases.rows, right, None, task.truth[row])
        links = task.links(book)
    return book


def _with_rule(
    book: RuleBook,
    task: Task,
    case: Case,
    scope: np.ndarray,
    conclusion: str,
    parent: int | None,
    truth: bool,
) -> RuleBook:
    """Of the editor's suggestions, the one that harms fewest links and then mends most."""
    same = task.truth[scope] == truth
    wrong = (task.links(book) != task.truth)[scope]
    alike = scope[same & wrong] if conclusion == NO_MATCH else scope[same]
    separator = Separator(case, task.cases, alike, scope[~same], book.protected(conclusion, parent))
    for best in sorted(
        [*separator.by_example(), separator.grow()], key=lambda each: (each.unlike, -each.alike)
    ):
        with suppress(InputError):
            return book.add(conclusion, best.conditions, case, "simulated expert", parent=parent)
    return book


def folds(count: int) -> Iterator[tuple[int, list[int]]]:
    for test in range(count):
        others = [number for number in range(count) if number != test]
        random.Random(test).shuffle(others)
        yield test, others


def report(system: str, results: dict[int, list[list[float]]]) -> None:
    for stop, rows in results.items():
        precision, recall, f1, *counts = np.mean(rows, axis=0)
        rules = "{:6.0f} rules, {:.0f} of them censors".format(*counts) if counts else ""
        print(f"{system:26} {stop} tasks  P {precision:.3f}  R {recall:.3f}  F1 {f1:.3f} {rules}", flush=True)


def report_rules(system: str, tasks: list[Task]) -> None:
    results = defaultdict(list)
    for test, others in folds(len(tasks)):
        book, decided = RuleBook(), list[tuple[Task, np.ndarray]]()
        for done, number in enumerate(others, 1):
            task = tasks[number]
            seen = np.flatnonzero(task.truth | task.links(book))
            book = correct(book, task, decided)
            decided.append((task, seen))
            if done in STOPS:
                counts = len(book.rules), sum(rule.is_censor for rule in book.rules)
                results[done].append([*tasks[test].score(tasks[test].links(book)), *counts])
    report(system, results)


def report_learners(tasks: list[Task]) -> None:
    """A static model learns from one task, and a dynamic one from all so far."""
    tables = [task.table() for task in tasks]
    for name, learner in LEARNERS.items():
        alone = [learner().fit(table, task.truth) for table, task in zip(tables, tasks, strict=True)]
        static, dynamic = [], defaultdict(list)
        for test, others in folds(len(tasks)):
            static += [tasks[test].score(alone[number].predict(tables[test])) for number in others]
            for stop in STOPS:
                truth = np.concatenate([tasks[number].truth for number in others[:stop]])
                model = learner().fit(np.vstack([tables[number] for number in others[:stop]]), truth)
                dynamic[stop].append(tasks[test].score(model.predict(tables[test])))
        report(f"{name}, static", {1: static})
        report(f"{name}, dynamic", dynamic)


def report_on_auto(data: Path, benchmark: Benchmark) -> None:
    """With a prior that is trained anew on the other networks."""
    tasks = tasks_of(benchmark, LeftOut(data).proposal(benchmark, benchmark.network))
    report("auto", {0: [task.score(task.machine) for task in tasks]})
    report_rules("rules on auto", tasks)


def report_preview(data: Path) -> None:
    """The whole request, for a rule on each attribute in turn, so that no similarity is known beforehand."""
    chance, seconds = random.Random(0), []
    with installation(), closing(Server()) as server:
        project = new_project(sorted((data / "networks/university/schemas").iterdir()))
        match(project)
        owner = Reviewer(project, "simulated", server.port, "owner")
        owner.open()
        for _ in range(ANSWERS):
            if decision := owner.decision(chance.random() < 0.5):
                owner.send(decision)
        case = Pair(*project.links.order_by("-prior", "key")[0].pair)._asdict()
        for attribute in NUMBERS:
            fields = {"then": MATCH, "attribute": attribute, "operator": "is at least", "value": 0}
            started = time.perf_counter()
            page = owner.request(f"rules/preview/?{urlencode(case | fields)}")
            seconds.append(time.perf_counter() - started)
            if "Save the rule" not in page:
                raise RuntimeError(f"There was no preview for {attribute}.")
    print(
        f"{len(seconds)} previews on university: median {np.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--only", choices=("rules", "learners", "auto", "preview"), help="run one part")
    args = parser.parse_args()
    if not (args.data / "networks").is_dir():
        parser.error(f"{args.data} does not hold the folder networks")
    benchmark = read_benchmark(args.data, "purchase-order")
    parts = {
        "rules": lambda: report_rules("rules", tasks_of(benchmark, None)),
        "learners": lambda: report_learners(tasks_of(benchmark, None)),
        "auto": lambda: report_on_auto(args.data, benchmark),
        "preview": lambda: report_preview(args.data),
    }
    for name in [args.only] if args.only else parts:
        parts[name]()


if __name__ == "__main__":
    main()
