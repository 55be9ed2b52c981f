"""`transmission.consistency`: a laboratory's participants and the likelihood follow one formula."""

from collections import Counter
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import InputError, build_model, methods_paragraph, simulate
from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.people.participants import Participant
from huechain.experiments.people.predictions import log_likelihoods, predict, simulated_participants
from huechain.learners.base import Examples

SIZE, ASKED, SLIP, DECAY = 21, [9, 10, 12], 0.1, 0.05
SHOWN = Examples(np.array([0, 1]), np.array([0, 20]))
PATTERNS = list(product([0, 1], repeat=len(ASKED)))
CONFIG = {
    "space": {"kind": "grid", "shape": [SIZE]},
    "population": {"scheme": "laboratory"},
    "learner": {"kind": "exemplar", "decay": DECAY},
    "transmission": {"production": "match", "sharpness": 2, "consistency": 3, "fixed_terms": True}
    | {"bottleneck": 2, "exposures": [1, *[0] * (SIZE - 2), 1]},
    "noise": {"word": SLIP},
    "start": {"system": pd.DataFrame({"colour": range(SIZE), "term": ["a"] * 10 + ["b"] * 11})},
}


def chance_of(pattern):
    """By the formula, averaged over all the orders."""
    total = 0
    for order in permutations(range(len(ASKED))):
        chance, earlier = 1, []
        for colour, word in ((ASKED[turn], pattern[turn]) for turn in order):
            weights = np.exp(-DECAY * abs(colour - SHOWN.colour)) ** 2
            for each in (0, 1):
                near = [np.exp(-10 * abs(colour - c) / 20) for c, w in earlier if w == each]
                weights[each] *= (1 + sum(near)) ** 3
            meant = weights[word] / weights.sum()
            chance *= (1 - SLIP) * meant + SLIP * (1 - meant)
            earlier.append((colour, word))
        total += chance / 6
    return total


@pytest.fixture(scope="module")
def setup():
    experiment = load_experiment(CONFIG)
    return experiment.setup(experiment.design.points[0])


def person(pattern):
    return Participant(SHOWN, Examples(np.array(pattern), np.array(ASKED)), np.ones(3), 2)


def test_the_likelihood_is_a_probability_of_all_the_answers_together(setup):
    people = [person(pattern) for pattern in PATTERNS]
    found = np.exp(log_likelihoods([predict(people, setup, seed) for seed in range(200)], {}))
    assert list(found) == pytest.approx([chance_of(each) for each in PATTERNS], rel=0.05)
    assert sum(map(chance_of, PATTERNS)) == pytest.approx(1)


def test_simulated_participants_answer_with_those_chances(setup):
    drawn = simulated_participants([person([0, 0, 0])] * 2000, setup, seed=0)
    counts = Counter(tuple(each.answers.term) for each in drawn)
    shares = [counts[pattern] / 2000 for pattern in PATTERNS]
    assert shares == pytest.approx([chance_of(each) for each in PATTERNS], abs=0.03)


def test_a_chains_participant_answers_as_those_do(setup):
    everything = person([0, 0, 0])._replace(
        answers=Examples(np.zeros(SIZE, int), np.arange(SIZE)), counts=np.ones(SIZE)
    )
    drawn = [each.answers.term for each in simulated_participants([everything] * 200, setup, 0)]
    chains = []
    for seed in range(200):
        model = setup.model(seed)
        model.step()
        chains.append(model.places[0].session.answers)
    ours, theirs = ((np.diff(each) != 0).sum(axis=1).mean() for each in (chains, drawn))
    # Answers that were drawn apart would change word at about 9 of the 20 steps.
    assert ours == pytest.approx(theirs, abs=0.7)
    assert ours < 6


def test_it_is_stated_in_the_methods_and_refused_where_nothing_reads_it():
    text = methods_paragraph(simulate(CONFIG | {"replicates": 1, "generations": 1}))
    assert "answered in a random order" in text
    with pytest.raises(InputError, match=r"consistency is set.*laboratory"):
        build_model({"transmission": {"production": "match", "consistency": 1}})
    with pytest.raises(InputError, match=r"consistency is set.*best word"):
        build_model(CONFIG, overrides=["transmission.production=best", "transmission.sharpness=1"])
