"""One agent's two networks, and the three phases in which they are trained.

The phases are compiled loops, in which words go by their row in the lexicon. Draws are made outside
them. A draw's sums are in double precision and in order, so it picks what it would in the engine.
"""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from huechain.learners.arrays import Floats, Ints, Singles
from huechain.learners.base import NO_EXAMPLES, Examples
from huechain.learners.fast.compiled import kernel
from huechain.learners.neural.layers import (
    MEAN,
    Hearing,
    Sizes,
    Speech,
    adam_step,
    listen,
    listener_gradient,
    log_chance_slopes,
    new_listener,
    new_speaker,
    regularising_slopes,
    speak,
    speaker_gradient,
)
from huechain.learners.stateful import Fixtures, GuessingGame, Turns

SPEAKER_BATCH, LISTENER_BATCH = 12, 50
_NEW_SPEAKER, _NEW_LISTENER, _PHASE_1, _PHASE_2 = range(1, 5)
"""Each has a generator of its own, so that no draw depends on what was computed before it."""
BASELINE, ROUNDS, SPEAKER_STEPS, LISTENER_STEPS = range(4)
"""The entries of an agent's `progress` through one phase. All start at 0."""


class Networks:
    """A speaker and a listener for a fixed vocabulary, untrained at first."""

    def __init__(self, settings: Any, lab: Singles, terms: Ints, seed: int) -> None:
        self.settings, self.terms, self.seed = settings, terms, seed
        self.sizes = Sizes(len(terms), settings.hidden_units, len(lab))
        self.recipe = Recipe(self.sizes, lab, float(settings.learning_rate))
        self.examples = NO_EXAMPLES
        self.speaker = new_speaker(self.sizes, self._rng(_NEW_SPEAKER))
        self.listener: Singles | None = None
        """`None` until its first game."""
        self.progress = np.zeros(4)
        self._rehearsal: tuple[Any, Singles] | None = None

    def copy(self) -> "Networks":
        return copy.deepcopy(self)

    def is_like(self, other: "Networks") -> bool:
        """Whether the two can be stacked, and played in one compiled loop."""
        alike = (self.sizes, self.recipe.rate) == (other.sizes, other.recipe.rate)
        sees_alike = np.array_equal(self.recipe.lab, other.recipe.lab)
        return alike and sees_alike and np.array_equal(self.terms, other.terms)

    def has_learned(self, examples: Examples, terms: Ints) -> bool:
        ours, theirs = (self.terms, *self.examples[:2]), (terms, *examples[:2])
        return all(map(np.array_equal, ours, theirs))

    def learn(self, examples: Examples, terms: Ints) -> None:
        """Phase 1: the speaker learns the examples, in batches drawn with replacement."""
        if not np.array_equal(terms, self.terms):
            raise ValueError("a neural learner cannot take a new word once it has played")
        self.examples = examples
        if not len(examples.term):
            return
        shape = (self.settings.steps, SPEAKER_BATCH)
        batches = self._rng(_PHASE_1).integers(len(examples.term), size=shape)
        colours, words = examples.colour.astype(np.int64), terms.searchsorted(examples.term)
        if not 0 <= colours.min() <= colours.max() < self.sizes.colours:
            raise ValueError("an example's colour is not in the space")
        regularises = self.settings.loss == "regularising"
        self.speaker[MEAN:] = 0
        learn_examples(self.recipe, self.speaker, colours[batches], words[batches], regularises)

    def word_chances(self) -> Floats:
        """Words × colours: the chance that the speaker says the word for the colour."""
        return self._speech()[:, : self.sizes.colours].astype(float)

    def guess_chances(self, game: GuessingGame) -> Floats:
        """Words × colours: the chance that the listener guesses the colour on hearing the word."""
        hearing = listen(self._listener_for(game), self.sizes, np.arange(self.sizes.words))
        return hearing.chances[:, : self.sizes.colours].astype(float)

    def begin_games(self, game: GuessingGame) -> None:
        """Start a phase 3, with a fresh Adam and baseline."""
        self.listener, self._rehearsal = self._listener_for(game), None
        self.speaker[MEAN:] = self.listener[MEAN:] = self.progress[:] = 0

    def reinforce(self, spoken: Turns, heard: Turns) -> None:
        """One round of phase 3. A network that had no game takes no step."""
        assert self.listener is not None
        recipe, progress = self.recipe, self.progress
        if len(spoken.term):
            speech = speak(self.speaker, self.sizes, recipe.lab, spoken.topic)
            words = self._rows(spoken.term)
            reinforce_speaker(recipe, self.speaker, progress, speech, words, spoken.reward)
        if len(heard.term):
            words = self._rows(heard.term)
            hearing = listen(self.listener, self.sizes, words)
            reinforce_listener(
                recipe, self.listener, progress, hearing, words, heard.guess, heard.reward
            )
        end_round(progress, spoken.reward, heard.reward)

    def _listener_for(self, game: GuessingGame) -> Singles:
        """Its listener. Before its first game, that is the one with which it would begin `game`."""
        if self.listener is not None:
            return self.listener
        if self._rehearsal is None or not all(
            np.array_equal(np.asarray(earlier), np.asarray(now))
            for earlier, now in zip(self._rehearsal[0], game, strict=True)
        ):
            self._rehearsal = game, self._rehearse(game)
        return self._rehearsal[1]

    def _rehearse(self, game: GuessingGame) -> Singles:
        """Phase 2: a new listener learns from the speaker, unless that had no examples."""
        listener = new_listener(self.sizes, self._rng(_NEW_LISTENER))
        if not len(self.examples.term):
            return listener
        shape = (self.settings.steps, LISTENER_BATCH)
        for_topics, for_words, for_guesses = self._rng(_PHASE_2).random((3, shape[0] * shape[1]))
        running = game.topic.cumsum()
        topics = running.searchsorted(for_topics * running[-1], side="right")
        words = words_for(self._speech().take(topics, axis=1), for_words)
        by_step = (column.reshape(shape) for column in (topics, words, for_guesses))
        learn_to_listen(self.recipe, listener, game.reward, *by_step)
        return listener

    def _speech(self) -> Singles:
        every_colour = np.arange(self.sizes.colours)
        return speak(self.speaker, self.sizes, self.recipe.lab, every_colour).chances

    def _rows(self, terms: Ints) -> Ints:
        rows = self.terms.searchsorted(terms)
        if (self.terms.take(rows, mode="clip") != terms).any():
            raise ValueError("a neural learner cannot play with a word that it does not know")
        return rows

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose])


def play_together(everyone: Sequence[Networks], fixtures: Fixtures, reward: Singles) -> None:
    """Play whole rounds of phase 3 among agents that are alike and have begun their games."""
    speakers, listeners, progress = (
        np.stack(each)
        for each in zip(*[(n.speaker, n.listener, n.progress) for n in everyone], strict=True)
    )
    play_rounds(everyone[0].recipe, speakers, listeners, progress, reward, *fixtures)
    for place, networks in enumerate(everyone):
        networks.speaker = speakers[place].copy()
        networks.listener = listeners[place].copy()
        networks.progress = progress[place].copy()


class Recipe(NamedTuple):
    """What training needs to know of an agent, beside its weights."""

    sizes: Sizes
    lab: Singles
    rate: float


@kernel
def learn_examples(
    recipe: Recipe, speaker: Singles, colours: Ints, words: Ints, regularises: bool
) -> None:
    """Phase 1. `colours` and `words` have a row for each step's batch."""
    for step in range(len(colours)):
        speech = speak(speaker, recipe.sizes, recipe.lab, colours[step])
        if regularises:
            slopes = regularising_slopes(speech.chances, words[step])
        else:
            slopes = log_chance_slopes(speech.chances, words[step], np.ones(words.shape[1]))
        gradient = speaker_gradient(speaker, recipe.sizes, speech, slopes)
        adam_step(speaker, gradient, step + 1, recipe.rate)


@kernel
def learn_to_listen(
    recipe: Recipe, listener: Singles, reward: Singles, topics: Ints, words: Ints, draws: Floats
) -> None:
    """Phase 2. `topics`, `words` and the `draws` for the guesses have a row for each step."""
    progress = np.zeros(4)
    for step in range(len(topics)):
        hearing = listen(listener, recipe.sizes, words[step])
        guesses = guesses_for(hearing, words[step], draws[step])
        rewards = _rewards(reward, topics[step], guesses)
        reinforce_listener(recipe, listener, progress, hearing, words[step], guesses, rewards)
        end_round(progress, rewards[:0], rewards)


@kernel
def play_rounds(
    recipe: Recipe,
    speakers: Singles,
    listeners: Singles,
    progress: Floats,
    reward: Singles,
    starters: Ints,
    hearers: Ints,
    topics: Ints,
    word_draws: Floats,
    guess_draws: Floats,
) -> None:
    """Phase 3, for a population whose networks are stacked. The rest is as in `Fixtures`."""
    games = hearers.shape[1] // len(starters)
    words, rewards = np.empty(hearers.shape[1], dtype=np.int64), np.empty(hearers.shape[1])
    turn_of = np.full(len(speakers), -1)
    for turn, agent in enumerate(starters):
        turn_of[agent] = turn
    for round_ in range(len(hearers)):
        speeches = []
        for turn, agent in enumerate(starters):
            own = slice(turn * games, (turn + 1) * games)
            speeches.append(speak(speakers[agent], recipe.sizes, recipe.lab, topics[round_][own]))
            for game, word in enumerate(words_for(speeches[turn].chances, word_draws[round_][own])):
                words[own.start + game] = word

        by_hearer, ends = _grouped(hearers[round_], len(listeners))
        for agent in range(len(listeners)):
            heard = by_hearer[ends[agent] : ends[agent + 1]]
            if len(heard):
                told = words[heard]
                hearing = listen(listeners[agent], recipe.sizes, told)
                guesses = guesses_for(hearing, told, guess_draws[round_][heard])
                earned = _rewards(reward, topics[round_][heard], guesses)
                reinforce_listener(
                    recipe, listeners[agent], progress[agent], hearing, told, guesses, earned
                )
                for index, game in enumerate(heard):
                    rewards[game] = earned[index]

        for agent, turn in enumerate(turn_of):
            own = slice(turn * games, (turn + 1) * games) if turn >= 0 else slice(0, 0)
            if turn >= 0:
                reinforce_speaker(
                    recipe,
                    speakers[agent],
                    progress[agent],
                    speeches[turn],
                    words[own],
                    rewards[own],
                )
            heard = by_hearer[ends[agent] : ends[agent + 1]]
            end_round(progress[agent], rewards[own], rewards[heard])


@kernel
def reinforce_speaker(
    recipe: Recipe, speaker: Singles, progress: Floats, speech: Speech, words: Ints, rewards: Floats
) -> None:
    """One step of REINFORCE (Williams, 1992) on the words that were said."""
    slopes = log_chance_slopes(speech.chances, words, rewards - progress[BASELINE])
    gradient = speaker_gradient(speaker, recipe.sizes, speech, slopes)
    progress[SPEAKER_STEPS] += 1
    adam_step(speaker, gradient, int(progress[SPEAKER_STEPS]), recipe.rate)


@kernel
def reinforce_listener(
    recipe: Recipe,
    listener: Singles,
    progress: Floats,
    hearing: Hearing,
    words: Ints,
    guesses: Ints,
    rewards: Floats,
) -> None:
    """One step of REINFORCE on the guesses that were made."""
    advantages = rewards - progress[BASELINE]
    gradient = listener_gradient(listener, recipe.sizes, hearing, words, guesses, advantages)
    progress[LISTENER_STEPS] += 1
    adam_step(listener, gradient, int(progress[LISTENER_STEPS]), recipe.rate)


@kernel
def end_round(progress: Floats, as_speaker: Floats, as_hearer: Floats) -> None:
    """Keep the baseline at the mean, over the rounds played, of each round's mean reward."""
    games = len(as_speaker) + len(as_hearer)
    if games:
        progress[ROUNDS] += 1
        mean = (as_speaker.sum() + as_hearer.sum()) / games
        progress[BASELINE] += (mean - progress[BASELINE]) / progress[ROUNDS]


@kernel
def _rewards(reward: Singles, topics: Ints, guesses: Ints) -> Floats:
    rewards = np.empty(len(topics))
    for game, topic in enumerate(topics):
        rewards[game] = reward[topic, guesses[game]]
    return rewards


@kernel
def _grouped(hearers: Ints, agents: int) -> tuple[Ints, Ints]:
    """The games in order of hearer. Agent i has those from `ends[i]` up to `ends[i + 1]`."""
    ends = np.zeros(agents + 2, dtype=np.int64)
    for hearer in hearers:
        ends[hearer + 2] += 1
    for agent in range(agents):
        ends[agent + 2] += ends[agent + 1]
    games = np.empty(len(hearers), dtype=np.int64)
    for game, hearer in enumerate(hearers):
        games[ends[hearer + 1]] = game
        ends[hearer + 1] += 1
    return games, ends


@kernel
def words_for(chances: Singles, draws: Floats) -> Ints:
    """A word for each column of a speaker's chances."""
    totals = np.zeros((len(chances) + 1, len(draws)))
    for row in range(len(chances)):
        for column in range(len(draws)):
            totals[row + 1, column] = totals[row, column] + chances[row, column]
    words = np.zeros(len(draws), dtype=np.int64)
    for row in range(1, len(chances)):
        for column in range(len(draws)):
            words[column] += totals[row, column] <= draws[column] * totals[-1, column]
    return words


@kernel
def guesses_for(hearing: Hearing, words: Ints, draws: Floats) -> Ints:
    """A colour for each word that a listener heard."""
    chances, guesses = hearing.chances, np.empty(len(words), dtype=np.int64)
    running = np.empty(chances.shape)
    # Two rows go at once, so that neither sum waits on itself.
    for a in range(0, len(chances), 2):
        b = min(a + 1, len(chances) - 1)
        sum_a = sum_b = 0.0
        for colour in range(chances.shape[1]):
            sum_a += chances[a, colour]
            sum_b += chances[b, colour]
            running[a, colour], running[b, colour] = sum_a, sum_b
    for game, word in enumerate(words):
        totals = running[hearing.rows[word]]
        guesses[game] = np.searchsorted(totals, draws[game] * totals[-1], side="right")
    return guesses
