import numpy as np
import pytest
from plain_learners import curve, trained

from huechain.learners import Learner, check_learner
from huechain.learners.registry import BUILT_IN, built_in
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.palette import Palette
from huechain.learners.spaces.taxonomy import Node, Taxonomy


@pytest.mark.parametrize("kind", BUILT_IN)
def test_every_built_in_learner_passes(kind):
    check_learner(built_in(kind))


@pytest.mark.parametrize(
    "settings",
    [{"decision": "sample"}, {"exclusivity": 1}, {"reliability": "infer"}, {"contrast": 1}],
    ids=str,
)
def test_bayes_passes_with_its_extensions(settings):
    check_learner(built_in("bayes"), **settings)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (lambda self, colours: np.full(self.space.size, 2.0), "from 0 to 1"),
        (lambda self, colours: np.full(self.space.size, np.nan), "from 0 to 1"),
        (lambda self, colours: np.random.default_rng().random(self.space.size), "same examples"),
    ],
)
def test_the_contract_catches_a_broken_learner(body, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_learner(type("Broken", (Learner,), {"curve": body}))


@pytest.mark.parametrize("kind", [kind for kind in BUILT_IN if built_in(kind).fits(HueCircle())])
def test_every_learner_tells_two_clear_terms_apart(kind):
    hues = [20, 21, 22, 23, 63, 64, 65, 66]
    yellow, blue = trained(kind, [0] * 4 + [1] * 4, hues).lexicon().membership
    assert yellow[21] > max(blue[21], yellow[65])
    assert blue[65] > max(yellow[65], blue[21])


def test_simple_learners_by_hand():
    circle = HueCircle(8)
    assert curve("max_similarity", [0, 2], space=circle).tolist() == [
        1,
        0.75,
        1,
        0.75,
        0.5,
        0.25,
        0.5,
        0.75,
    ]
    assert curve("average_similarity", [0, 2], space=circle)[[1, 2, 5]].tolist() == [
        0.75,
        0.75,
        0.25,
    ]
    assert curve("subset", [7, 1], space=circle).tolist() == [1, 1, 0, 0, 0, 0, 0, 1]
    # Of the 16 arcs on 4 hues, 10 hold hue 0; 7 of those hold hue 1, and 6 hold hue 2.
    np.testing.assert_allclose(curve("hebb", [0], space=HueCircle(4)), [1, 0.7, 0.6, 0.7])


def test_a_prototype_stays_put_and_only_its_size_is_learned():
    near, far = (curve("prototype", hues, prototypes=[10, 60]) for hues in ([13, 14], [20, 24]))
    assert near.argmax() == far.argmax() == 10
    assert near[15] == pytest.approx(np.exp(-25 / (2 * 12.5)))
    assert far[15] > near[15]


def test_a_prototypes_log_membership_goes_on_where_the_membership_underflows():
    learner = trained("prototype", [0], [10], prototypes=[10])
    assert learner.lexicon().membership[0, 60] == 0
    np.testing.assert_allclose(learner.log_membership()[0, [10, 13, 60]], [0, -4.5, -1250])


def test_the_map_tells_apart_colours_that_a_screen_would_clip_alike():
    # The last two are brighter than a screen's white.
    greys = Palette([1, 2, 3], np.array([[0.0, 0, 0], [110, 0, 0], [200, 0, 0]]))
    assert greys.hex[1] == greys.hex[2]
    membership = trained("som", [0, 1, 2], [0, 1, 2], space=greys).lexicon().membership
    np.testing.assert_allclose(membership, np.eye(3), atol=0.01)


def test_opponent_sets_join_by_union_and_intersection():
    foci = {"foci": [0, 20, 40, 60]}
    assert np.flatnonzero(curve("opponent", [39, 41, 59, 61], **foci) == 1).tolist() == [40, 60]
    assert np.flatnonzero(curve("opponent", [9, 10, 11], **foci) == 1).tolist() == [10]


def test_a_taxonomy_counts_objects_and_not_labellings():
    tree = Taxonomy(
        [
            Node("top", 1.0, ("mid", "4")),
            Node("mid", 0.4, ("low", "3"), basic=True),
            Node("low", 0.1, ("1", "2")),
        ]
    )
    for p in (1, 0.8):
        np.testing.assert_array_equal(
            curve("bayes", [0, 0, 0], space=tree, reliability=p),
            curve("bayes", [0], space=tree, reliability=p),
        )
    low, mid = 0.3 / 0.1**2, 10 * 0.6 / 0.4**2
    found = curve("bayes", [0, 1], space=tree, reliability=1, basic_bias=10)
    np.testing.assert_allclose(found, [1, 1, mid / (low + mid), 0])


def test_a_learner_refuses_a_space_that_it_does_not_fit():
    with pytest.raises(ValueError, match="does not fit the chips space"):
        curve("continuous", [0], space=Palette([1, 2], np.eye(2, 3)))
