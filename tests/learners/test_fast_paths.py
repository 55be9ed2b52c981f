"""Every fast path against the general sum, which the other tests hold to the plain equations."""

import numba
import numpy as np
import pytest
from plain_learners import trained

from huechain.learners import Examples
from huechain.learners.batch import batch_of
from huechain.learners.bayes.arc_sums import ArcSums
from huechain.learners.bayes.posterior import Posterior
from huechain.learners.continuous.learner import Continuous
from huechain.learners.fast.one_term import curve_tables, fill_curve
from huechain.learners.lane_maths import exp, log
from huechain.learners.lanes import LANES, load, store
from huechain.learners.lexicons import lexicons_of
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.palette import Palette

SPACES = {
    "hues": HueCircle(37),
    "chips": Palette(range(45), np.random.default_rng(1).uniform(-40, 60, (45, 3))),
}


def narrow_and_lopsided(sizes, members):
    return (sizes < 0.4) * (1 + 50 * members[:, 3])


EXTENSIONS = {
    "plain": {},
    "p=1": {"reliability": 1},
    "p=0": {"reliability": 0},
    "infer": {"reliability": "infer"},
    "near_miss": {"near_miss": 6},
    "exclusivity": {"exclusivity": 0.7, "secondary": ["b"]},
    "contrast": {"contrast": 0.9},
    "three": {"near_miss": 4, "exclusivity": 0.3, "contrast": 0.5},
    "p=1,exclusivity,contrast": {"reliability": 1, "exclusivity": 0.5, "contrast": 0.5},
}
WEIGHTS = {
    "even": {},
    "narrow": {"width_bias": -8},
    "broad": {"width_bias": 20},
    "prior": {"prior": narrow_and_lopsided},
    "need": {"knows_need": True},
    "salience": {"salient_hues": [2, 11, 12, 30]},
}


def population(space, lengths, kind="bayes", seed=0, **settings):
    """Learners of one blueprint. Terms gather around colours, and some learners know another."""
    rng = np.random.default_rng(seed)
    need = rng.dirichlet(np.ones(space.size))
    blueprint = trained(kind, [], [], space=space, need=need, **settings).blueprint
    learners = []
    for index, length in enumerate(lengths):
        terms = rng.choice(5, length, p=[0.5, 0.25, 0.15, 0.05, 0.05])
        nearest = space.distances[rng.integers(space.size, size=5)].argsort(axis=1)
        colours = nearest[terms, np.minimum(rng.geometric(0.3, length), space.size) - 1]
        learners.append(blueprint.learner(blueprint, index, [7] if index % 3 == 1 else ()))
        learners[-1].learn(Examples(terms, colours))
    return learners


def slowly(learner):
    terms = learner.lexicon().terms
    if isinstance(learner, Continuous):
        return learner.fit(learner.examples, terms).reshape(-1, learner.space.size)
    return learner.shared.posterior.fit(learner.examples, terms, learner.seed)


def assert_agree(learners, rtol=1e-12):
    """Relative error alone counts, down to where floats run out of digits."""
    expected = np.concatenate([slowly(learner) for learner in learners])
    np.testing.assert_allclose(lexicons_of(learners).membership, expected, rtol=rtol, atol=1e-290)
    return expected


@pytest.fixture
def fit_fast(monkeypatch):
    """Fits learners together, and fails if any term falls to the slow way."""

    def fit(learners):
        with monkeypatch.context() as patch:
            patch.delattr(Posterior, "fit")
            patch.delattr(Continuous, "_fit_alone")
            lexicons_of(learners)
        return learners

    return fit


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("space", SPACES)
def test_a_path_agrees_with_the_general_sum(space, extension, weights, fit_fast):
    lengths = [0, 1, 0, 2, 5, 9, 14, 25, 3, 40]
    learners = population(SPACES[space], lengths, **EXTENSIONS[extension], **WEIGHTS[weights])
    assert_agree(fit_fast(learners))


@pytest.mark.parametrize("change", [{"exponent": 2.5}, {"sampling": "weak"}], ids=str)
@pytest.mark.parametrize("extension", ["plain", "p=1", "infer", "exclusivity", "contrast"])
@pytest.mark.parametrize("space", SPACES)
def test_exponents_and_weak_sampling(space, extension, change):
    assert_agree(population(SPACES[space], [3, 12, 30], **EXTENSIONS[extension], **change))


@pytest.mark.parametrize("weights", ["even", "salience"])
@pytest.mark.parametrize("extension", ["plain", "p=1", "infer", "near_miss", "three"])
@pytest.mark.parametrize("space", SPACES)
def test_many_examples_stay_on_a_fast_path(space, extension, weights, fit_fast):
    settings = EXTENSIONS[extension] | WEIGHTS[weights]
    learners = population(SPACES[space], [10, 150, 700, 3000], **settings)
    expected = assert_agree(fit_fast(learners), rtol=1e-10)
    assert expected[expected > 0].min() < 1e-20


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("extension", ["plain", "p=1", "infer"])
def test_arcs_with_no_tables_at_all(extension, weights, fit_fast, monkeypatch):
    monkeypatch.setattr(ArcSums, "fill", lambda self, batch, results: len(batch.terms))
    settings = EXTENSIONS[extension] | WEIGHTS[weights]
    learners = population(SPACES["hues"], [0, 1, 10, 3000], **settings)
    # With p = 1 this prior can rule out every arc, which only the general sum deals with.
    ruled_out = (extension, weights) == ("p=1", "prior")
    assert_agree(learners if ruled_out else fit_fast(learners), rtol=1e-10)


@pytest.mark.parametrize("hues", [2, 3, 8, 9, 16])
@pytest.mark.parametrize("extension", ["plain", "infer", "three"])
def test_circles_around_the_size_of_the_lanes(hues, extension, fit_fast):
    assert_agree(fit_fast(population(HueCircle(hues), [1, 6, 20], **EXTENSIONS[extension])))


@pytest.mark.parametrize(
    "settings",
    [
        {"near_miss": 0.2},
        {"near_miss": 0.2, "hypotheses": [{"sets": [[1, 2], [20], [5, 6, 7]]}]},
        {"contrast": 1},
        {"contrast": 1, "hypotheses": [{"sets": [[1, 2, 3]]}]},
        {"exclusivity": 1000},
        {"decision": "sample"},
        {"decision": "map", "width_bias": 1},
    ],
    ids=str,
)
@pytest.mark.parametrize("space", SPACES)
def test_hypotheses_that_are_ruled_out(space, settings):
    assert_agree(population(SPACES[space], [4, 12, 30], **settings), rtol=1e-10)


@pytest.mark.parametrize(("p", "min_width"), [(0.8, 1), (0.3, 7.5), (1, 0.01), (0, 3), (0.9, 36)])
def test_continuous_on_whole_hues_agrees_with_its_integrals(p, min_width, fit_fast):
    settings = {"kind": "continuous", "reliability": p, "min_width": min_width}
    learners = population(SPACES["hues"], [0, 1, 3, 10, 40, 600], **settings)
    assert_agree(fit_fast(learners), rtol=1e-9)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("space", SPACES)
def test_no_digit_depends_on_the_others_in_a_batch(space, extension):
    lengths = [1, 2, 5, 9, 14, 25, 3, 40, 200, 7]
    together, alone = (population(SPACES[space], lengths, **EXTENSIONS[extension]) for _ in "12")
    expected = np.concatenate([learner.lexicon().membership for learner in alone])
    np.testing.assert_array_equal(lexicons_of(together).membership, expected)


@pytest.mark.parametrize("extension", ["plain", "near_miss", "exclusivity", "infer"])
def test_hearing_more_gives_the_curves_of_a_fresh_learner(extension):
    learners = population(SPACES["hues"], [0, 6, 12], **EXTENSIONS[extension])
    lexicons_of(learners[1:])
    for learner, term in zip(learners, [0, 9, 1], strict=True):
        learner.hear(term, 20)
    lexicons_of(learners)
    assert_agree(learners)


@pytest.mark.parametrize("weights", ["even", "salience"])
@pytest.mark.parametrize("space", SPACES)
def test_one_term_gives_the_lexicons_row(space, weights):
    (learner,) = population(SPACES[space], [30], **WEIGHTS[weights])
    tables, curve = curve_tables(learner, 30), np.empty(learner.space.size)
    for term, expected in zip(*learner.lexicon(), strict=True):
        colours = learner.examples.colour[learner.examples.term == term]
        counts = np.bincount(colours, minlength=len(curve)).astype(np.int32)
        assert fill_curve(tables, counts, curve)
        np.testing.assert_array_equal(curve, expected)
    assert not fill_curve(tables, 1000 * counts, curve)


@pytest.mark.parametrize("extension", ["infer", "near_miss", "exclusivity", "contrast"])
def test_one_term_declines_what_counts_alone_cannot_give(extension):
    (learner,) = population(SPACES["hues"], [3], **EXTENSIONS[extension])
    assert curve_tables(learner, 3) is None


def test_the_exponential_and_the_logarithm_in_lanes():
    @numba.njit
    def apply(exponents, numbers):
        for at in range(0, len(exponents), LANES):
            store(exponents, at, exp(load(exponents, at)))
            store(numbers, at, log(load(numbers, at)))

    exponents = np.array([-np.inf, -800, *np.linspace(-707, 709, 3998)])
    numbers = np.array([0, 1, *np.geomspace(5e-324, 1e290, 2000), *np.linspace(0.5, 2, 1998)])
    with np.errstate(divide="ignore"):
        expected = np.exp(exponents), np.log(numbers)
    apply(exponents, numbers)
    np.testing.assert_allclose((exponents, numbers), expected, rtol=1e-15)


def test_a_batch_counts_terms_whose_numbers_share_a_remainder():
    rng = np.random.default_rng(0)
    numbers = [0, 1, 2, 64, 65, 128, 63, 127, 10**12]
    examples = [Examples(rng.choice(numbers, n), rng.integers(5, size=n)) for n in (3, 0, 60, 8)]
    batch = batch_of(examples, [(), (64,), (192,), ()], range(4), HueCircle(5))
    assert batch.heard.sum() == 71
    for owner, term, counts in zip(batch.owners(), batch.terms, batch.counts, strict=True):
        colours = examples[owner].colour[examples[owner].term == term]
        assert counts.tolist() == np.bincount(colours, minlength=5).tolist()
    assert batch.terms[batch.owners() == 2].tolist() == sorted([*numbers, 192])
