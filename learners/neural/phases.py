"""The three phases of training, as compiled loops. Words go by their row in the lexicon."""

from typing import NamedTuple

import numpy as np

from huechain.learners.arrays import Floats, Ints, Singles
from huechain.learners.fast.compiled import kernel
from huechain.learners.neural.draws import guesses_for, words_for
from huechain.learners.neural.layers import adam_step
from huechain.learners.neural.listener import Hearing, listen, listener_gradient
from huechain.learners.neural.sizes import Sizes
from huechain.learners.neural.speaker import (
    Speech,
    log_chance_slopes,
    regularising_slopes,
    speak,
    speaker_gradient,
)

BASELINE, ROUNDS, SPEAKER_STEPS, LISTENER_STEPS = range(4)
"""The entries of an agent's `progress` through one phase. All start at 0."""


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
