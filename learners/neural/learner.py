"""The agent of Carlsson, Dubhashi & Regier (2024): a speaker network and a listener network.

Checking a config loads this module, so it imports its kernels late.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field

from huechain.learners.arrays import Floats, Ints, Singles
from huechain.learners.base import Blueprint, Examples, LearnerSettings
from huechain.learners.references import CARLSSON_DUBHASHI_REGIER
from huechain.learners.stateful import Fixtures, GuessingGame, RewardedLearner, Turns

if TYPE_CHECKING:
    from huechain.learners.neural.training import Networks


class NeuralSettings(LearnerSettings):
    """The keys of `neural`."""

    hidden_units: int = Field(default=25, ge=1, le=500, description="In each of the two networks.")
    learning_rate: float = Field(default=0.005, gt=0, le=1, description="Adam's, in every phase.")
    steps: int = Field(
        default=1000,
        ge=1,
        le=100_000,
        description="Steps in which the speaker learns its examples, and the listener its speaker.",
    )
    loss: Literal["regularising", "cross_entropy"] = Field(
        default="regularising",
        description="How the speaker learns its examples. `regularising` is the authors' loss, "
        "which favours each colour's commonest word. `cross_entropy` matches the frequencies.",
    )


class Neural(RewardedLearner):
    """Its membership is its speaker's chance of each word, and its listener makes its guesses.

    Until its first game, its networks depend only on its seed, its examples and the game, so they
    are trained when they are first needed. From then on they are its state.
    """

    Settings = NeuralSettings
    phrase = (
        "a pair of neural networks, a speaker and a listener, trained on its examples and then by "
        "REINFORCE on the rewards of any games (Carlsson, Dubhashi & Regier, 2024)"
    )
    details = (
        "each network had one layer of {hidden_units} sigmoid units, and began with random "
        "weights. The speaker mapped a chip's perceived L*, a* and b* to a softmax over the words, "
        "which was the membership. The listener mapped an embedding of a word to a softmax over "
        "the chips, from which it guessed. An agent that had examples trained its speaker on them "
        "for {steps} steps in batches of 12, and then its listener for as many steps on guesses at "
        "that speaker's words, in batches of 50. The setting {loss} names the speaker's loss on "
        "its examples: plain cross-entropy, or if regularising, that after a second softmax. Both "
        "networks took one more step in each round of games, if there were any. Each phase had a "
        "fresh Adam with the rate {learning_rate}, and the baseline of REINFORCE was the phase's "
        "mean reward so far"
    )
    citations = (CARLSSON_DUBHASHI_REGIER,)
    spaces = ("chips",)
    fixed_vocabulary = True
    trains_at_once = True
    draws_its_words = True

    def __init__(self, blueprint: Blueprint, seed: int = 0, known: Sequence[int] = ()) -> None:
        super().__init__(blueprint, seed, known)
        self._played: Networks | None = None
        """Its networks as its last game left them."""
        self._latest: Networks | None = None
        """Those, or else new ones, after the examples that came since."""

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> Singles:
        space: Any = blueprint.space
        return np.ascontiguousarray(space.perceived_lab, dtype=np.float32)

    @classmethod
    def state_size(cls, blueprint: Blueprint, words: int) -> int:
        weights: int = (blueprint.settings.hidden_units + 1) * (blueprint.space.size + 2 * words)
        return 3 * weights  # Adam keeps two more numbers for each.

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        return self._networks(examples, terms).word_chances()

    def guesses(self, game: GuessingGame) -> Floats:
        terms = self.lexicon().terms
        if not len(terms):
            return np.zeros((0, self.space.size))
        return self._networks(self.examples, terms).guess_chances(game)

    def begin_games(self, game: GuessingGame) -> None:
        self._played = self._networks(self.examples, self.lexicon().terms)
        self._played.begin_games(game)

    def reinforce(self, spoken: Turns, heard: Turns) -> None:
        assert self._played is not None, "`begin_games` comes first"
        self._played.reinforce(spoken, heard)

    @classmethod
    def _play_together(cls, learners: Sequence[Self], fixtures: Fixtures, reward: Singles) -> bool:
        from huechain.learners.neural.training import play_together

        everyone = [learner._played for learner in learners if learner._played is not None]
        if cls is not Neural or not all(map(everyone[0].is_like, everyone)):
            return False
        play_together(everyone, fixtures, reward)
        for learner in learners:
            learner._lexicon = None
        return True

    def _networks(self, examples: Examples, terms: Ints) -> "Networks":
        from huechain.learners.neural.training import Networks

        latest = self._latest
        if latest is None or not latest.has_learned(examples, terms):
            if self._played is None:
                latest = Networks(self.settings, self.shared, terms, self.seed)
            else:
                latest = self._played.copy()
            latest.learn(examples, terms)
            self._latest = latest
        return latest
