"""A user's prior and the width bias, against the plain sum."""

import numpy as np
import pytest
from plain_learners import arcs, average, curve

from huechain.learners import check_prior
from huechain.learners.base import Blueprint
from huechain.learners.bayes.learner import Bayes
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.palette import Palette
from huechain.learners.spaces.taxonomy import Node, Taxonomy

CHIPS = Palette(range(9), np.random.default_rng(1).uniform(-40, 60, (9, 3)))
BALLS = {
    frozenset(np.flatnonzero(row <= radius))
    for row in CHIPS.distances
    for radius in np.geomspace(8, 140, 24)
}


def narrow(sizes, members):
    return np.exp(-9 * sizes)


def lopsided(sizes, members):
    return sizes + 3 * members[:, 2]


@pytest.mark.parametrize("columns", [None, {"positive": [True] * 3}], ids=["fast", "general"])
@pytest.mark.parametrize("salient", [[], [1]])
@pytest.mark.parametrize(("prior", "bias"), [(None, 2.5), (None, -1), (narrow, 0), (lopsided, 1)])
@pytest.mark.parametrize(("space", "sets"), [(HueCircle(9), arcs(9)), (CHIPS, list(BALLS))])
def test_a_prior_and_a_width_bias_weigh_the_hypotheses(space, sets, prior, bias, salient, columns):
    members = np.array([[colour in h for colour in range(9)] for h in sets])
    weights = np.where(np.arange(9) == 1, 1, 0.05) if salient else np.ones(9)
    chance = 0.8 * members / (members @ weights / weights.sum())[:, None] + 0.2
    mass = chance[:, [1, 3, 3]].prod(axis=1) * members.mean(axis=1) ** bias
    if prior:
        mass *= prior(members.mean(axis=1), members)
    settings = {"prior": prior, "width_bias": bias, "salient_hues": salient, "columns": columns}
    found = curve("bayes", [1, 3, 3], space=space, **settings)
    np.testing.assert_allclose(found, average(sets, mass, 9), rtol=1e-12)


def test_on_a_taxonomy_a_size_is_a_height_and_the_basic_level_keeps_its_bias():
    tree = Taxonomy([Node("top", 2.0, ("low", "3")), Node("low", 0.5, ("1", "2"), basic=True)])
    settings = {"prior": narrow, "width_bias": 2, "basic_bias": 10, "reliability": 1}
    low, top = 10 * np.exp(-9 / 4) / 4, np.exp(-9)
    np.testing.assert_allclose(curve("bayes", [0], space=tree, **settings)[2], top / (low + top))


@pytest.mark.parametrize(
    ("prior", "complaint"),
    [
        (lambda sizes, members: 1 / 0, "fails: ZeroDivisionError"),
        (lambda sizes, members: members, "shape"),
        (lambda sizes, members: None, "shape"),
        (lambda sizes, members: sizes - 0.5, "negative"),
        (lambda sizes, members: sizes * np.nan, "NaN"),
        (lambda sizes, members: sizes * 0, "the weight 0"),
    ],
)
def test_a_broken_prior_is_named_before_any_learner_is_made(prior, complaint):
    settings = Bayes.Settings(prior="mine:odd")
    with pytest.raises(ValueError, match=f"the prior mine:odd .*{complaint}"):
        Blueprint(Bayes, settings, HueCircle(9), np.ones(9), functions={"prior": prior})
    with pytest.raises(AssertionError, match=complaint):
        check_prior(prior)


def test_the_contract_takes_a_good_prior_and_refuses_a_random_one():
    check_prior(lopsided)
    check_prior(lambda sizes, members: members[:, 99], "hue")
    with pytest.raises(AssertionError, match="same weights"):
        check_prior(lambda sizes, members: np.random.default_rng().random(len(sizes)))


def test_where_the_members_would_not_fit_in_memory_sizes_still_serve(monkeypatch):
    expected = curve("bayes", [1, 3], prior=narrow)
    monkeypatch.setattr("huechain.learners.bayes.prior.MOST_MEMBERS", 1000)
    np.testing.assert_array_equal(curve("bayes", [1, 3], prior=narrow), expected)
    with pytest.raises(ValueError, match="Use `sizes` alone"):
        curve("bayes", [1, 3], prior=lopsided)
