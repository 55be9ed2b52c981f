"""What the neural learner makes of its examples."""

import numpy as np
import pytest

from huechain.learners import Examples
from huechain.learners.base import Blueprint
from huechain.learners.neural.learner import Neural
from huechain.learners.spaces.palette import Palette, Perception
from huechain.learners.stateful import GuessingGame, Turns

LAB = np.array([[20.0, 0, 0], [90, 0, 0], [50, 70, 40], [50, -50, 30]])
NEED = np.full(4, 0.25)
REWARD = np.eye(4, dtype=np.float32)
REWARD.flags.writeable = False
GAME = GuessingGame(NEED, REWARD)
EACH_ITS_OWN = Examples(np.arange(4) + 10, np.arange(4))


def taught(examples, knee=0.0, lab=LAB, **settings):
    space = Palette(range(4), lab, perception=Perception(chroma_knee=knee))
    learner = Neural(Blueprint(Neural, Neural.Settings(**settings), space, NEED))
    learner.learn(examples)
    return learner


def test_the_authors_loss_regularises_and_cross_entropy_matches_the_frequencies():
    seven_to_three = Examples(np.tile([0] * 7 + [1] * 3, 4), np.arange(4).repeat(10))
    regular = taught(seven_to_three).lexicon().membership[0]
    matched = taught(seven_to_three, loss="cross_entropy").lexicon().membership[0]
    assert regular.min() > 0.85
    assert matched.mean() == pytest.approx(0.7, abs=0.07)


def test_its_listener_learns_its_speakers_words():
    learner = taught(EACH_ITS_OWN)
    assert learner.lexicon().membership.diagonal().min() > 0.9
    assert learner.guesses(GAME).diagonal().min() > 0.9


def test_it_sees_colours_through_the_chroma_knee():
    bent = taught(EACH_ITS_OWN, knee=10, steps=20)
    seen = taught(EACH_ITS_OWN, lab=bent.space.perceived_lab, steps=20)
    plain = taught(EACH_ITS_OWN, steps=20)
    np.testing.assert_array_equal(bent.lexicon().membership, seen.lexicon().membership)
    assert not np.allclose(bent.lexicon().membership, plain.lexicon().membership)


def test_a_word_or_a_colour_that_it_has_no_place_for_is_an_error():
    learner = taught(EACH_ITS_OWN, steps=1)
    learner.begin_games(GAME)
    turns = Turns(np.array([99]), np.array([0]), np.array([0]), np.ones(1))
    with pytest.raises(ValueError, match="a word that it does not know"):
        learner.take_rewards(turns, turns)
    learner.hear(99, 0)
    with pytest.raises(ValueError, match="cannot take a new word"):
        learner.lexicon()
    with pytest.raises(ValueError, match="not in the space"):
        taught(Examples(np.array([0]), np.array([4]))).lexicon()
