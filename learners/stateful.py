"""The interfaces of learners that keep state, and change it with each example or each game."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from huechain.learners.arrays import Bools, Floats, Ints, Singles
from huechain.learners.base import Blueprint, Examples, Learner


class StepwiseLearner(Learner):
    """A learner that updates its own state, one example at a time.

    A subclass makes its state in `__init__`, changes it only in `update` and `after_failure`, and
    reads it in `term_curve`. Whether and when it is looked at then makes no difference.
    """

    def update(self, term: int, colour: Any) -> None:
        """Take in one example. It is called exactly once for each, in the order heard.

        `self.examples` ends with this example, and `self.rng()` is a new generator for it.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `update`")

    def after_failure(self, term: int, colour: int) -> None:
        """Take in a failed game, spoken or heard, that it would otherwise forget.

        It is called in the order of play, between the calls of `update` for the other games. To
        remember the word with its topic after all, call `self.hear`.
        """

    def term_curve(self, term: int) -> Floats:
        """The membership of every colour in a term that was heard, read from the state."""
        raise NotImplementedError(f"{type(self).__name__} must define `term_curve` or `fit`")

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        """A row of memberships for each of `terms`. One that was never heard is 0.5 throughout."""
        membership = np.full((len(terms), self.space.size), 0.5)
        heard = set(examples.term.tolist())
        for row, term in enumerate(terms.tolist()):
            if term in heard:
                membership[row] = self._checked(self.term_curve(term), (self.space.size,))
        return membership

    def hear(self, term: int, colour: Any) -> None:
        super().hear(term, colour)
        self.update(term, colour)
        self._lexicon = None  # `update` may have looked at it before changing the state.

    def take_games(self, games: Examples, kept: Bools) -> None:
        columns = (games.term.tolist(), games.colour.tolist(), kept.tolist())
        for term, colour, is_kept in zip(*columns, strict=True):
            if is_kept:
                self.hear(term, colour)
            else:
                self.after_failure(term, colour)
                self._lexicon = None

    def learn(self, examples: Examples) -> None:
        pairs = zip(examples.term.tolist(), examples.colour.tolist(), strict=True)
        for row, (term, colour) in enumerate(pairs):
            if examples.plain:
                super().hear(term, colour)
            else:
                super().learn(examples.where(np.array([row])))
            self.update(term, colour)
            self._lexicon = None


class GuessingGame(NamedTuple):
    """The game as one group's hearers meet it."""

    topic: Floats
    """The chance that each colour is the topic."""
    reward: Singles
    """For each topic and guess, the reward from 0 to 1."""


class Turns(NamedTuple):
    """An agent's games of one round in one role, as columns, in the order of play."""

    term: Ints
    topic: Ints
    guess: Ints
    reward: Floats


class Fixtures(NamedTuple):
    """All that is drawn for some rounds. Each table has a row a round, and a column a game.

    Agents go by their place. The `starters` speak in turn, each in the same number of games.
    """

    starters: Ints
    hearers: Ints
    topics: Ints
    word_draws: Floats
    guess_draws: Floats


class RewardedLearner(Learner):
    """A learner that is told the reward of each guessing game, and remembers no example from it.

    A subclass writes `reinforce`, and reads what that changed in `fit`. It makes its state in
    `__init__`, so whether and when it is looked at makes no difference.
    """

    fixed_vocabulary: ClassVar[bool] = False
    """Whether it must know, from birth, every word that it will hear."""
    trains_at_once: ClassVar[bool] = False
    """Whether it must get all its examples before it speaks."""
    draws_its_words: ClassVar[bool] = False
    """Whether `reinforce` takes its words to be drawn in proportion to its memberships."""

    def reinforce(self, spoken: Turns, heard: Turns) -> None:
        """Learn from one round: the games in which it spoke, and those in which it guessed.

        Either may be empty. A lone agent has every game in both. A word heard may be new to it.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `reinforce`")

    def begin_games(self, game: GuessingGame) -> None:
        """Get ready for one generation's rounds."""

    def guesses(self, game: GuessingGame) -> Floats:
        """For each row of `lexicon()`, a weight of 0 or more for guessing each colour."""
        return self.lexicon().membership * game.topic

    @classmethod
    def state_size(cls, blueprint: Blueprint, words: int) -> int:
        """About how many numbers an agent holds beside its memberships, for the limit on memory."""
        return 0

    def take_rewards(self, spoken: Turns, heard: Turns) -> None:
        """What the engine calls after a round."""
        self.reinforce(spoken, heard)
        self._lexicon = None

    @classmethod
    def _play_together(cls, learners: Sequence[Self], fixtures: Fixtures, reward: Singles) -> bool:
        """Play whole rounds at once, as the engine would one by one. False if it cannot."""
        return False


def checked_guesses(learner: RewardedLearner, game: GuessingGame) -> Floats:
    """Its `guesses`. Raises `ValueError` if they are not weights, one for each term and colour."""
    guesses = np.asarray(learner.guesses(game), dtype=float)
    shape = learner.lexicon().membership.shape
    if guesses.shape != shape:
        raise ValueError(f"`guesses` gave the shape {guesses.shape}, and must give {shape}")
    if not (np.isfinite(guesses.sum()) and (guesses >= 0).all()):
        raise ValueError("`guesses` must give finite numbers of 0 or more")
    return guesses
