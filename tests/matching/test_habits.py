import random
from itertools import combinations

import numpy as np
import pytest

from benchmarks.quality import habits
from benchmarks.quality.networks import Benchmark
from matchui.matching.loops import selection
from matchui.matching.network import Network
from matchui.matching.proposal import Proposal


@pytest.fixture(scope="module")
def made_up(tree):
    """Three schemas that each hold 40 of 50 concepts, and a machine that is right four times in five."""
    chance = random.Random(0)
    concepts = {name: chance.sample(range(50), 40) for name in "abc"}
    paths = {
        (name, concept): f"{name}{'xyzvw'[concept % 5]}/{''.join(chance.choices('bcdfghjklm', k=6))}"
        for name in concepts
        for concept in concepts[name]
    }
    network = Network(tree(name, *(paths[name, concept] for concept in concepts[name])) for name in concepts)
    true, priors = set(), {}
    for one, other in combinations(paths, 2):
        if one[0] != other[0] and (one[1] == other[1] or chance.random() < 0.1):
            ends = tuple(network.element_number(end[0], paths[end]) for end in (one, other))
            priors[ends] = 1 / (1 + np.exp(-chance.gauss(1 if one[1] == other[1] else -3, 1.7)))
            if one[1] == other[1]:
                true.add(ends)
    proposal = Proposal(network, *np.transpose(list(priors)), np.array(list(priors.values())), {}, 0.4)
    return Benchmark("made up", network, frozenset(network.pairs), frozenset(true)), proposal.dump()


def test_right_answers_never_cost_much_and_gain_on_average_in_any_habit(made_up):
    assert habits.breaches(list(habits.outcomes(*made_up))) == []


def test_the_benchmark_fails_a_loop_that_takes_all_answers_for_a_fair_sample(made_up, monkeypatch):
    monkeypatch.setattr(selection, "signs", lambda *arguments: selection.FAIR)
    monkeypatch.setattr(habits, "SHARES", (1,))
    assert any("yes on true links" in line for line in habits.breaches(list(habits.outcomes(*made_up))))


def test_yeses_that_someone_sought_among_unlikely_links_teach_no_general_lesson_even_after_the_queue(made_up):
    benchmark, proposal = made_up
    reviewer = habits.Reviewer(benchmark, proposal, 0)
    work = reviewer.start()
    for link in work.next_questions(60):
        work.answer(link, benchmark.network.ends(link) in benchmark.true)
    assert selection.one_sidedness(work._tally, 0.4) == 0
    for link in [link for link in work.candidates() if link.prior < 0.03 and not link.by_people][:6]:
        work.answer(link, True)
    assert selection.one_sidedness(work._tally, 0.4) == 1
