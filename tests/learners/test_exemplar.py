"""The exemplar learner, against its formula."""

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import learn
from huechain.experiments.studies.study import blueprint_of, trained

LINE = {"kind": "grid", "shape": [11]}


def test_membership_is_summed_similarity_with_all_words_scaled_alike():
    examples = pd.DataFrame({"term": list("aaab"), "colour": [0, 0, 2, 9]})
    keys = {"space": LINE, "learner.kind": "exemplar", "learner.decay": 0.5}
    found = learn(examples, overrides=keys).pivot(index="term", columns="colour")["membership"]
    near = np.exp(-0.5 * np.abs(np.arange(11) - np.array([[0], [2], [9]])))
    sums = np.array([2 * near[0] + near[1], near[2]])
    np.testing.assert_allclose(found, sums / sums.max())


def test_an_unheard_word_has_no_members_and_a_far_colour_keeps_its_logarithm():
    blueprint = blueprint_of({"kind": "exemplar", "decay": 200}, LINE)
    learner = trained(blueprint, np.array([1, 1, 2]), np.array([0, 0, 1]))
    assert not learner.lexicon().membership[:, 10].any()
    assert list(learner.log_membership()[:, 10]) == pytest.approx(
        [-np.inf, -2000, -1800 - np.log(2)]
    )


def test_the_default_decay_follows_the_size_of_the_space():
    decays = [blueprint_of({"kind": "exemplar"}, space).settings.decay for space in ({}, LINE)]
    assert decays == [0.2, 1]
