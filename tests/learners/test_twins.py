"""Every twin against the plain `fit`, which the other tests hold to the equations."""

import os
import subprocess
import sys
from unittest import mock

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_learners import trained

from huechain.learners import Examples, Hypotheses, Space
from huechain.learners.bayes.learner import Bayes
from huechain.learners.fast.lanes import LANES, exp, load, log, store
from huechain.learners.fast.one_term import curve_tables, fill_curve
from huechain.learners.lexicons import lexicons_of
from huechain.learners.spaces.grid import Grid
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.palette import Palette
from huechain.learners.spaces.taxonomy import Taxonomy

seeded = settings(derandomize=True, deadline=None, database=None)


def palette(size):
    return Palette(range(size), np.random.default_rng(1).uniform(-40, 60, (size, 3)))


def tree(size):
    similarity = np.random.default_rng(size).random((size + 1, size + 1))
    return Taxonomy.from_similarities(list(map(str, range(size + 1))), similarity)


class AnySets(Space):
    """A user's space, whose sets repeat, are not nested, and have a prior with zeros in it."""

    distances = None

    def __init__(self, size):
        super().__init__(range(size))
        rng = np.random.default_rng(size)
        self.distances = np.abs(np.subtract.outer(*[np.arange(size, dtype=float)] * 2))
        holds = np.vstack([rng.random((3 * size, size)) < 0.3, np.ones(size)])
        holds[~holds.any(axis=1), 0] = 1
        self.hypotheses = Hypotheses.from_sets(holds, [*rng.integers(3, size=3 * size), 1])


class HalfArcs(HueCircle):
    """A circle with other hypotheses, for which the sums over arcs must step aside."""

    @property
    def hypotheses(self):
        return Hypotheses.from_sets(super().hypotheses.members()[::2])


SPACES = {"hues": HueCircle(23), "chips": palette(31)}


def narrow_and_lopsided(sizes, members):
    return (sizes < 0.4) * (1 + 50 * members[:, 3])


EXTENSIONS = {
    "plain": {},
    "p=1": {"reliability": 1},
    "p=0": {"reliability": 0},
    "near_miss": {"near_miss": 6},
    "exclusivity": {"exclusivity": 0.7, "secondary": ["b"]},
    "contrast": {"contrast": 0.9},
    "three": {"near_miss": 4, "exclusivity": 0.3, "contrast": 0.5},
    "p=1,exclusivity,contrast": {"reliability": 1, "exclusivity": 0.5, "contrast": 0.5},
}
EXTENSIONS |= {
    f"infer,{name}": EXTENSIONS[name] | {"reliability": "infer"}
    for name in ("plain", "near_miss", "exclusivity", "contrast", "three")
}
CHANGES = {
    "none": {},
    "narrow": {"width_bias": -8},
    "prior": {"prior": narrow_and_lopsided},
    "need": {"knows_need": True},
    "salience": {"salient_hues": [2, 11, 12, 20]},
    "exponent": {"exponent": 2.5},
    "sample": {"decision": "sample", "exponent": 0.5},
    "map": {"decision": "map"},
}


def population(space, lengths, kind="bayes", seed=0, **keys):
    """Learners of one blueprint. Terms gather around colours, and some learners know another."""
    rng = np.random.default_rng(seed)
    need = rng.dirichlet(np.ones(space.size))
    blueprint = trained(kind, [], [], space=space, need=need, **keys).blueprint
    learners = []
    for index, length in enumerate(lengths):
        terms = rng.choice(5, length, p=[0.5, 0.25, 0.15, 0.05, 0.05])
        nearest = space.distances[rng.integers(space.size, size=5)].argsort(axis=1)
        colours = nearest[terms, np.minimum(rng.geometric(0.3, length), space.size) - 1]
        learners.append(blueprint.learner(blueprint, seed + index, [7] if index % 3 == 1 else ()))
        learners[-1].learn(Examples(terms, colours))
    return learners


def by_twin_alone(learners):
    """Fit them together, and fail if any term falls to the plain `fit`."""
    with mock.patch.object(type(learners[0]), "fit", side_effect=AssertionError("not by a twin")):
        lexicons_of(learners)
    return learners


def assert_agree(learners, rtol=1e-11):
    """Relative error alone counts, down to where floats run out of digits."""
    found = lexicons_of(learners).membership
    plain = [learner.fit(learner.examples, learner.lexicon().terms) for learner in learners]
    expected = np.concatenate([curves.reshape(-1, found.shape[1]) for curves in plain])
    np.testing.assert_allclose(found, expected, rtol=rtol, atol=1e-290, equal_nan=False)
    return expected


@st.composite
def bayes_keys(draw):
    """Any mixture of the extensions that `check` allows."""

    def sometimes(off, *values):
        return draw(st.sampled_from([off, off, *values]))

    keys = {
        "reliability": draw(st.sampled_from([0.8, "infer", 0.3, "infer", 1, 0])),
        "decision": sometimes("average", "sample", "map"),
        "sampling": sometimes("strong", "weak"),
        "exponent": sometimes(1, 0.2, 7),
        "exclusivity": sometimes(0, 0.5, 30),
        "contrast": sometimes(0, 0.6, 1),
        "width_bias": sometimes(0, -3, 2),
        "secondary": sometimes([], ["a"]),
    }
    return keys | {"near_miss": sometimes(0, 0.4, 5) if keys["sampling"] == "strong" else 0}


@settings(seeded, max_examples=250)
@given(
    st.sampled_from([HueCircle, palette, tree, AnySets, HalfArcs]),
    st.integers(2, 19),
    bayes_keys(),
    st.sampled_from([{}, {"knows_need": True}, {"salient_hues": [1]}]),
    st.lists(st.sampled_from([8, 0, 1, 3, 25, 200]), min_size=1, max_size=4),
    st.integers(0, 2**62),
)
def test_fast_equals_plain(make_space, size, keys, weights, lengths, seed):
    assert_agree(population(make_space(size), lengths, seed=seed, **keys, **weights), rtol=1e-9)


@settings(seeded, max_examples=60)
@given(
    st.integers(2, 40),
    st.lists(st.tuples(st.integers(0, 2), st.floats(0, 0.999)), min_size=1, max_size=30),
    st.integers(0, 39),
    st.one_of(
        bayes_keys().map(lambda keys: keys | {"decision": "average"}),
        st.fixed_dictionaries(
            {"reliability": st.sampled_from([0.3, 0.8, 1]), "real": st.booleans()}
        ),
    ),
)
def test_turning_or_mirroring_the_hues_does_the_same_to_the_curves(hues, examples, turn, keys):
    keys, (terms, places) = dict(keys), np.array(examples).T
    kind = "continuous" if "real" in keys else "bayes"
    colours = (
        np.floor(places * hues * 8) / 8 if keys.pop("real", False) else np.floor(places * hues)
    )

    def curves(colours):
        return trained(kind, terms, colours % hues, HueCircle(hues), **keys).lexicon().membership

    found, close = curves(colours), {"rtol": 1e-8, "atol": 1e-290, "equal_nan": False}
    np.testing.assert_allclose(curves(colours + turn), np.roll(found, turn, axis=1), **close)
    np.testing.assert_allclose(curves(-colours), found[:, -np.arange(hues)], **close)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("space", SPACES)
def test_every_extension_has_a_twin_that_agrees(space, extension, change):
    keys = EXTENSIONS[extension] | CHANGES[change]
    assert_agree(by_twin_alone(population(SPACES[space], [0, 1, 5, 14, 40], **keys)))


@pytest.mark.parametrize("extension", ["plain", "contrast", "infer,plain", "infer,three"])
@pytest.mark.parametrize(
    ("space", "keys"),
    [
        (Grid(Grid.Settings(shape=[4, 3])), {}),
        (AnySets(12), {}),
        (HalfArcs(12), {}),
        (tree(9), {}),
        (HueCircle(9), {"hypotheses": [{"sets": [[1, 2], [5]]}, {"weight": 3}]}),
    ],
    ids=["grid", "any sets", "a subclass of the circle", "taxonomy", "union"],
)
def test_every_space_has_a_twin_that_agrees(space, keys, extension):
    lengths = [2, 9, 0, 30, 1, 4, 7, 12, 3, 5]
    assert_agree(by_twin_alone(population(space, lengths, **keys, **EXTENSIONS[extension])))


@pytest.mark.parametrize("change", ["none", "salience"])
@pytest.mark.parametrize(
    "extension", ["plain", "p=1", "three", "infer,plain", "infer,exclusivity", "infer,three"]
)
@pytest.mark.parametrize("space", SPACES)
def test_many_examples_stay_on_a_fast_path(space, extension, change):
    keys = EXTENSIONS[extension] | CHANGES[change]
    expected = assert_agree(by_twin_alone(population(SPACES[space], [10, 150, 3000], **keys)), 1e-9)
    assert expected[expected > 0].min() < 1e-20


@pytest.mark.parametrize("reliability", [0.8, "infer"])
@pytest.mark.parametrize(
    "keys",
    [
        {"near_miss": 0.2},
        {"near_miss": 0.2, "hypotheses": [{"sets": [[1, 2], [20], [5, 6, 7]]}]},
        {"near_miss": 0.2, "contrast": 0.5, "hypotheses": [{"sets": [[1, 2], [20], [5, 6, 7]]}]},
        {"contrast": 1},
        {"contrast": 1, "hypotheses": [{"sets": [[1, 2, 3]]}]},
        {"exclusivity": 1000},
    ],
    ids=str,
)
@pytest.mark.parametrize("space", SPACES)
def test_hypotheses_that_are_ruled_out(space, keys, reliability):
    assert_agree(population(SPACES[space], [4, 12, 30], reliability=reliability, **keys), 1e-9)


@pytest.mark.parametrize(("p", "min_width"), [(0.8, 1), (0.3, 7.5), (1, 0.01), (0, 3), (0.9, 22)])
def test_continuous_on_whole_hues_agrees_with_its_integrals(p, min_width):
    keys = {"kind": "continuous", "reliability": p, "min_width": min_width}
    assert_agree(by_twin_alone(population(SPACES["hues"], [0, 1, 3, 10, 40, 600], **keys)), 1e-9)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("space", SPACES)
def test_no_digit_depends_on_the_others_in_a_batch(space, extension):
    lengths = [1, 2, 5, 9, 14, 25, 3, 40, 200, 7]
    together, alone = (population(SPACES[space], lengths, **EXTENSIONS[extension]) for _ in "12")
    expected = np.concatenate([learner.lexicon().membership for learner in alone])
    np.testing.assert_array_equal(lexicons_of(together).membership, expected)


def test_a_learner_with_more_columns_is_left_to_the_plain_sum_and_its_neighbours_are_not():
    learners = population(SPACES["hues"], [5, 6, 12])
    learners[1].learn(Examples(np.array([0]), np.array([3]), positive=np.array([False])))
    with mock.patch.object(Bayes, "fit", autospec=True, side_effect=Bayes.fit) as plain:
        lexicons_of(learners)
    assert [call.args[0] for call in plain.call_args_list] == [learners[1]]
    assert_agree(learners)


def test_terms_whose_numbers_share_a_remainder_stay_apart():
    rng, numbers = np.random.default_rng(0), [0, 1, 2, 64, 65, 128, 63, 127, 10**12]
    blueprint = trained("bayes", [], [], HueCircle(5)).blueprint
    learners = [Bayes(blueprint, 0, known) for known in [(), (64,), (192,), ()]]
    for learner, length in zip(learners, (3, 0, 60, 8), strict=True):
        learner.learn(Examples(rng.choice(numbers, length), rng.integers(5, size=length)))
    assert_agree(by_twin_alone(learners))
    assert learners[2].lexicon().terms.tolist() == sorted([*numbers, 192])


@pytest.mark.parametrize("change", ["none", "salience", "exponent", "prior"])
@pytest.mark.parametrize("space", SPACES)
def test_one_term_gives_the_lexicons_row(space, change):
    (learner,) = population(SPACES[space], [30], **CHANGES[change])
    tables, curve = curve_tables(learner, 30), np.empty(learner.space.size)
    for term, expected in zip(*learner.lexicon(), strict=True):
        colours = learner.examples.colour[learner.examples.term == term]
        counts = np.bincount(colours, minlength=len(curve)).astype(np.int32)
        assert fill_curve(tables, counts, curve)
        np.testing.assert_allclose(curve, expected, rtol=1e-12)
    assert fill_curve(tables, 1000 * counts, curve) == (space == "chips")


@pytest.mark.parametrize("extension", ["infer,plain", "near_miss", "exclusivity", "contrast"])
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


def test_the_plain_core_loads_no_numba():
    script = """
import sys
from huechain.learners import check_learner
from huechain.learners.registry import BUILT_IN, built_in
for kind in BUILT_IN.keys() - {"neural"}:
    check_learner(built_in(kind))
assert "numba" not in sys.modules
"""
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"HUECHAIN_PLAIN": "1"}, check=True
    )


@pytest.mark.parametrize("keys", [{}, {"reliability": "infer"}, {"exclusivity": 0.7}])
def test_a_term_heard_once_has_its_curve_in_a_later_batch_too(keys):
    learners = population(palette(7), [1, 2, 3, 9] * 10, **keys)
    for batch in (learners[:20], learners[20:]):
        assert_agree(batch)
