"""What plug-ins and the engine rely on: state, copies, descriptions and what is perceived."""

import copy
import pickle

import numpy as np
import pytest
from plain_learners import curve, trained

from huechain.learners import Examples, Learner, StepwiseLearner, check_learner
from huechain.learners.base import Blueprint
from huechain.learners.bayes.learner import Bayes
from huechain.learners.lexicons import lexicons_of
from huechain.learners.registry import BUILT_IN, built_in
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.palette import Palette, Perception

TERMS, COLOURS = np.array([3, 1, 3, 3, 1, 7]), np.array([2, 8, 3, 2, 9, 5])
LAB = np.random.default_rng(0).uniform(-60, 90, (40, 3)) * (np.arange(40) > 0)[:, None]


def blank(cls, seed=0, **settings):
    return cls(Blueprint(cls, cls.Settings(**settings), HueCircle(12), np.full(12, 1 / 12)), seed)


class Drifting(StepwiseLearner):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.curves, self.log = {}, []

    def update(self, term, colour):
        self.log.append((term, colour, len(self.examples.term)))
        curve = self.curves.setdefault(term, np.zeros(self.space.size))
        curve += self.rng().random() * ((np.arange(self.space.size) == colour) - curve)

    def term_curve(self, term):
        return self.curves[term]


@pytest.mark.parametrize("positive", [None, np.ones(6, dtype=bool)])
def test_a_stepwise_learner_is_updated_once_for_each_example_whenever_it_is_looked_at(positive):
    check_learner(Drifting)
    at_once, watched = blank(Drifting), blank(Drifting)
    at_once.learn(Examples(TERMS, COLOURS, positive=positive))
    for term, colour in zip(TERMS, COLOURS, strict=True):
        watched.hear(term, colour)
        lexicons_of([watched])
    assert at_once.log == watched.log == list(zip(TERMS, COLOURS, range(1, 7), strict=True))
    np.testing.assert_array_equal(at_once.lexicon().membership, watched.lexicon().membership)


def test_the_contract_catches_state_that_is_changed_by_looking_or_is_shared():
    class Fading(Drifting):
        def term_curve(self, term):
            self.curves[term] *= 0.9
            return self.curves[term]

    class Sharing(Drifting):
        def __init__(self, *arguments, curves={}):  # noqa: B006
            super().__init__(*arguments)
            self.curves = curves

    for broken in (Fading, Sharing):
        with pytest.raises(AssertionError, match="change it in `update` alone"):
            check_learner(broken)


def test_a_method_named_update_is_left_alone_unless_the_learner_opts_in():
    class Plain(Learner):
        def update(self):
            raise NotImplementedError

        def curve(self, colours):
            return np.ones(self.space.size)

    check_learner(Plain)


class OwnFit(Bayes):
    def fit(self, examples, terms):
        return super().fit(examples, terms) ** 2


class OwnHear(Bayes):
    def hear(self, term, colour):
        super().hear(term, (colour + 1) % 12)


class OwnLexicon(Bayes):
    def lexicon(self):
        terms, membership = super().lexicon()
        return type(super().lexicon())(terms, membership / 2)


class LastThree(Bayes):
    @property
    def examples(self):
        return super().examples.where(slice(-3, None))


@pytest.mark.parametrize("cls", [OwnFit, OwnHear, OwnLexicon, LastThree])
@pytest.mark.parametrize("look", [lambda it: it.lexicon(), lambda it: lexicons_of([it, it])])
def test_a_subclass_of_bayes_keeps_its_own_methods(cls, look):
    learner = blank(cls)
    for term, colour in zip(TERMS.tolist(), COLOURS.tolist(), strict=True):
        learner.hear(term, colour)
        found = look(learner).membership[:3]
    whole, last = (
        trained("bayes", TERMS[first:], COLOURS[first:], HueCircle(12)).lexicon().membership
        for first in (0, 3)
    )
    expected = {
        OwnFit: whole**2,
        OwnHear: np.roll(whole, 1, axis=1),
        OwnLexicon: whole / 2,
        LastThree: last,
    }
    np.testing.assert_allclose(found, expected[cls], rtol=1e-12)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
@pytest.mark.parametrize(
    "cls", [c for c in (*map(built_in, BUILT_IN), Drifting) if c.fits(HueCircle(12))]
)
def test_a_copy_goes_on_identically_and_carries_no_tables(cls, duplicate):
    learners = [blank(cls, 5)]
    for term, colour in zip(TERMS.tolist(), COLOURS.tolist(), strict=True):
        if term == 1:
            lexicons_of(learners)
        learners.append(duplicate(learners[0]))
        for learner in learners:
            learner.hear(term, colour)
    for learner in learners:
        np.testing.assert_array_equal(learner.lexicon()[1], learners[0].lexicon()[1])
    assert copy.deepcopy(learners[0]).shared is learners[0].shared
    assert len(pickle.dumps(learners[0])) < 3000


@pytest.mark.parametrize("kind", BUILT_IN)
@pytest.mark.parametrize("space", ["hue", "taxonomy"])
def test_a_built_in_learner_cites_the_work_that_its_phrase_names(kind, space):
    (citation,) = built_in(kind).citations_on(space)
    assert citation.split(",")[0] in built_in(kind).phrase_on(space)


def test_a_subclass_does_not_pass_for_its_parent():
    assert "Xu" in Bayes.phrase_on("taxonomy")
    assert OwnFit.phrase_on("taxonomy") == OwnFit.phrase_on("hue") == ""


def test_the_chroma_knee_changes_only_what_is_perceived():
    plain, bent = (
        Palette(range(40), LAB),
        Palette(range(40), LAB, perception=Perception(chroma_knee=10)),
    )
    assert plain.hex == bent.hex
    np.testing.assert_array_equal(plain.distances, bent.distances)
    chroma = 30 * np.log(1 + np.hypot(LAB[:, 1], LAB[:, 2]) / 10) / np.log(4)
    angle = np.arctan2(LAB[:, 2], LAB[:, 1])
    seen = np.column_stack([LAB[:, 0], chroma * np.cos(angle), chroma * np.sin(angle)])
    seen = Palette(range(40), seen)
    np.testing.assert_allclose(bent.perceived_distances, seen.distances, rtol=1e-12)
    for kind, settings in [
        ("bayes", {}),
        ("bayes", {"near_miss": 9.0}),
        ("max_similarity", {}),
        ("prototype", {"prototypes": [1, 2]}),
        ("opponent", {"foci": [1, 2, 3, 4, 5, 6]}),
    ]:
        found, expected, unbent = (
            curve(kind, [3, 9, 20], space=space, **settings) for space in (bent, seen, plain)
        )
        np.testing.assert_allclose(found, expected, rtol=1e-10)
        assert not np.allclose(found, unbent)
