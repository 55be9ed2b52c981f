"""Games between peers: what a hearer does with a word, who plays, and what each remembers."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from huechain.learners.arrays import Bools, Floats, Ints, Singles, read_only
from huechain.learners.base import Examples
from huechain.learners.component import Component
from huechain.learners.stateful import (
    Fixtures,
    GuessingGame,
    RewardedLearner,
    Turns,
    checked_guesses,
)
from huechain.simulation.displays import Displays, Shown
from huechain.simulation.production import SILENCE, Snapshot, colours_for, word_chances
from huechain.simulation.twins import has_twin
from huechain.simulation.world import Phase

if TYPE_CHECKING:
    from huechain.simulation.agents import Speaker
    from huechain.simulation.channel import Channel
    from huechain.simulation.model import ColourModel

_GAMES_AT_ONCE = 10_000


class Plays(NamedTuple):
    """The games of one round that are put to the hearers of one kind."""

    topics: Ints
    rows: Ints
    """The row of `membership` for each hearer and the word that it heard, or `SILENCE`."""
    membership: Floats
    topic: Floats
    """The chance that each colour is a topic."""
    shown: Shown | None = None
    """The colours on show, in a game that has any."""


class Play(NamedTuple):
    """One game, as its hearer meets it."""

    colour: int
    """The topic that the speaker named."""
    membership: Floats | None
    """Each colour's membership in the word, for the hearer. `None` if it lacks the word."""
    topic: Floats
    """The chance that each colour is a topic."""


class Game(Component):
    """What a hearer does with a word. A subclass writes `play`.

    It has `self.settings`, an instance of its own `Settings`, `self.space` and `self.tolerance`.
    """

    shows_colours: ClassVar[bool] = False
    """Whether `communication.context` colours are on show, which `Plays.shown` then gives."""

    def __init__(self, phase: Phase) -> None:
        self.phase, self.space, self.settings = phase, phase.space, phase.game.settings
        self.tolerance = phase.communication.tolerance_on(phase.space)

    @cached_property
    def displays(self) -> Displays:
        return Displays(self.phase)

    def play(self, game: Play, rng: np.random.Generator) -> float:
        """The reward, from 0 to 1, which is the chance of success. Draw only from `rng`."""
        raise NotImplementedError(f"{type(self).__name__} must define `play`")

    @classmethod
    def unused(cls, phase: Phase) -> dict[str, str]:
        keys = (
            [] if cls.shows_colours else ["communication.context", "communication.least_distance"]
        )
        return dict.fromkeys(keys, "only the game `discriminate` reads it")

    @classmethod
    def rewards_a_guess(cls) -> bool:
        """Whether it is played as `guess` is, so that a learner can make the guess itself."""
        return cls.rewards is Guess.rewards

    def rewards(self, plays: Plays, rng: np.random.Generator) -> Floats:
        """`play` each game in turn. A game may override it to play them all at once."""
        membership, rewards = read_only(plays.membership), np.empty(len(plays.rows))
        for index, row in enumerate(plays.rows.tolist()):
            known = None if row == SILENCE else membership[row]
            reward = self.play(Play(int(plays.topics[index]), known, plays.topic), rng)
            if not (isinstance(reward, int | float | np.number | np.bool_) and 0 <= reward <= 1):
                raise ValueError(f"`play` must give one number from 0 to 1, not {reward!r}")
            rewards[index] = reward
        return rewards


class Guess(Game):
    """The hearer draws a colour by topic × membership, and the nearer the better."""

    phrase = (
        "the hearer guessed a colour by need and membership, and succeeded with a chance that "
        "fell with its error as a Gaussian of deviation {tolerance}"
    )
    details = "a hearer who lacked the word guessed by need alone"

    def rewards(self, plays: Plays, rng: np.random.Generator) -> Floats:
        draws = rng.random(len(plays.rows))
        guesses = colours_for(plays.membership, plays.rows, plays.topic, draws)
        return closeness(self.space.distances[plays.topics, guesses], self.tolerance)


class Discriminate(Game):
    """The hearer picks, from the colours on show, the one that fits the word best."""

    phrase = (
        "the hearer picked the colour of highest membership among {context} on show, and "
        "succeeded if that was the topic"
    )
    details = (
        "the other colours on show were drawn one at a time, as topics were, from those that were "
        "still allowed; a hearer broke a tie at random, and picked at random if it lacked the word"
    )
    shows_colours = True

    @classmethod
    def check(cls, phase: Phase) -> None:
        if phase.communication.rounds:
            for kind in phase.kinds:
                Displays(phase).check(kind.topic)

    def rewards(self, plays: Plays, rng: np.random.Generator) -> Floats:
        assert plays.shown is not None
        chance = _chance_of_topic(plays.membership, plays.rows, plays.shown.colours)
        return (plays.shown.for_ties < chance).astype(float)


def _chance_of_topic(membership: Floats, rows: Ints, shown: Ints) -> Floats:
    """The chance of picking each display's topic by a row of memberships, or by `SILENCE`."""
    fits, knows = np.zeros(shown.shape), rows != SILENCE
    fits[knows] = membership[rows[knows, None], shown[knows]]
    return np.asarray(word_chances(fits.T, np.inf)[0])


def closeness(errors: Floats, tolerance: float) -> Floats:
    """The reward of `guess` for an error of d: exp(−d²/2σ²), where σ is the tolerance."""
    # Past 40 deviations the reward is 0 already, and a tiny tolerance must not overflow.
    deviations = np.minimum(errors, 40 * tolerance) / tolerance
    return np.asarray(np.exp(-0.5 * deviations**2))


def for_learners(reward: Floats) -> Singles:
    """Single precision hides the last digits of `exp`, which differ between processors."""
    return read_only(reward.astype(np.float32))


def guess_weights(agents: Sequence["Speaker"], game: GuessingGame) -> Floats:
    """For each term of each of one kind's agents, in turn, a weight for guessing each colour."""
    weights = np.concatenate(
        [
            checked_guesses(learner, game)
            if isinstance(learner, RewardedLearner)
            else learner.lexicon().membership * game.topic
            for learner in (agent.learner for agent in agents)
        ]
    )
    weights[~weights.any(axis=1)] = game.topic
    return weights


class Utterances(NamedTuple):
    """What is said in the games of one round, as columns. Agents go by their place."""

    speakers: Ints
    hearers: Ints
    topics: Ints
    words: Ints
    guess_draws: Floats
    may_invent: Bools
    """Whether chance lets the speaker say a new word."""


def communicate(model: "ColourModel") -> None:
    """Play one generation's rounds, in which every adult starts some games, if frozen too."""
    settings, adults = model.phase.communication, set(model.grown())
    starters = np.array([place for place, agent in enumerate(model.places) if agent in adults])
    if not len(starters):
        return
    reward, at_once = None, 1
    if any(kind.takes_rewards for kind in model.phase.kinds):
        reward = for_learners(model.reward_table)
        for agent in model.places:
            if isinstance(agent.learner, RewardedLearner):
                agent.learner.begin_games(GuessingGame(model.phase.kind_of(agent).topic, reward))
        # Such learners play thousands of rounds, which a twin can do in one call if drawn ahead.
        at_once = max(1, _GAMES_AT_ONCE // (len(starters) * settings.games))
    for played in range(0, settings.rounds, at_once):
        rounds = min(at_once, settings.rounds - played)
        play_rounds(model, _fixtures(model, starters, rounds, reward is not None), reward)


@has_twin("speech")
def play_rounds(model: "ColourModel", fixtures: Fixtures, reward: Singles | None) -> None:
    """All the games of a round use the lexicons from its start.

    With a `reward` table, some learners make their own guesses and take the rewards themselves.
    """
    for round_ in range(len(fixtures.hearers)):
        everyone = model.snapshot_of(model.places)
        said = _speak(model, everyone, fixtures, round_)
        shown = _put_on_show(model, said) if model.game.shows_colours else None
        for game in _inventions(model, everyone, said, shown).tolist():
            said.words[game] = next(model.new_words)
        rows = everyone.rows_of(said.hearers, said.words)
        if reward is None:
            rewards = _rewards_of_the_game(model, everyone, said, rows, shown)
        else:
            guesses = _own_guesses(model, everyone, said, rows, reward)
            rewards = reward[said.topics, guesses].astype(float)
            _reinforce(model, said, Turns(said.words, said.topics, guesses, rewards))
        _remember(model, said, rewards)


def _fixtures(model: "ColourModel", starters: Ints, rounds: int, own_guesses: bool) -> Fixtures:
    """Draw all of some rounds that does not depend on what the agents know."""
    speakers = np.tile(starters.repeat(model.phase.communication.games), rounds)
    hearers, topics = np.empty((2, len(speakers)), dtype=np.int64)
    for community, own in model.by_community(speakers):
        hearers[own] = community.peers(speakers[own])
    for channel, own in _by_hearer(model, hearers):
        topics[own] = channel.topics(len(own))
    word_draws = model.rng.random(len(speakers))
    # A `Game` makes the draws that it needs itself.
    guess_draws = model.rng.random(len(speakers)) if own_guesses else np.zeros(len(speakers))
    columns: tuple[Any, ...] = (hearers, topics, word_draws, guess_draws)
    return Fixtures(starters, *(column.reshape(rounds, -1) for column in columns))


def _by_hearer(model: "ColourModel", hearers: Ints) -> list[tuple["Channel", Ints]]:
    """The channel to each kind of agent that is among `hearers`, with the indices of those."""
    return model.by_kind(model.phase.kinds_of(model.places)[hearers])


def _speak(model: "ColourModel", everyone: Snapshot, fixtures: Fixtures, round_: int) -> Utterances:
    """A speaker with no words is silent unless it invents one, and then there is no game."""
    settings = model.phase.communication
    speakers = fixtures.starters.repeat(settings.games)
    hearers, topics, word_draws, guess_draws = (table[round_] for table in fixtures[1:])
    words = everyone.words_at(model.production.name(everyone, speakers, topics, word_draws))
    may_invent = np.zeros(len(words), dtype=bool)
    if settings.invention and not model.phase.transmission.fixed_terms:
        may_invent = model.rng.random(len(words)) < settings.invention
    spoken = (words != SILENCE) | may_invent
    columns = (speakers, hearers, topics, words, guess_draws, may_invent)
    return Utterances._make(column[spoken] for column in columns)


def _put_on_show(model: "ColourModel", said: Utterances) -> Shown:
    """The other colours are drawn as the topic was, by the need and the hearer's salience."""
    games, context = len(said.topics), model.phase.communication.context
    shown = Shown(np.empty((games, context), dtype=np.int64), np.empty(games))
    for channel, own in _by_hearer(model, said.hearers):
        drawn = model.game.displays.draw(said.topics[own], channel.topic, model.rng)
        shown.colours[own], shown.for_ties[own] = drawn
    return shown


def _inventions(
    model: "ColourModel", everyone: Snapshot, said: Utterances, shown: Shown | None
) -> Ints:
    """The games in which the word is a new one."""
    games = np.flatnonzero(said.may_invent)
    if shown is None or not len(games):
        return games
    speakers = said.speakers[games]
    kinds = [model.places[place].learner.blueprint.learner for place in speakers.tolist()]
    only_when_needed = np.array([kind.invents_when_needed for kind in kinds])
    own_rows = everyone.rows_of(speakers, said.words[games])
    singled_out = _chance_of_topic(everyone.membership, own_rows, shown.colours[games]) == 1
    return np.asarray(games[~(only_when_needed & singled_out)])


def _rewards_of_the_game(
    model: "ColourModel", everyone: Snapshot, said: Utterances, rows: Ints, shown: Shown | None
) -> Floats:
    rewards = np.empty(len(rows))
    for channel, own in _by_hearer(model, said.hearers):
        plays = Plays(said.topics[own], rows[own], everyone.membership, channel.topic)
        if shown:
            plays = plays._replace(shown=Shown(shown.colours[own], shown.for_ties[own]))
        rewards[own] = model.game.rewards(plays, model.rng)
    return rewards


def _own_guesses(
    model: "ColourModel", everyone: Snapshot, said: Utterances, rows: Ints, reward: Singles
) -> Ints:
    guesses = np.empty_like(rows)
    kinds = model.phase.kinds_of(model.places)
    for channel, own in _by_hearer(model, said.hearers):
        topic, alike = channel.topic, np.flatnonzero(kinds == kinds[said.hearers[own[0]]])
        weights = guess_weights(
            [model.places[place] for place in alike], GuessingGame(topic, reward)
        )
        # A hearer that lacks the word guesses by the topic alone, which goes in an extra row.
        own_rows = everyone.rows_for(alike).searchsorted(rows[own])
        own_rows[rows[own] == SILENCE] = len(weights)
        weights, evenly = np.vstack([weights, topic]), np.ones(len(topic))
        guesses[own] = colours_for(weights, own_rows, evenly, said.guess_draws[own])
    return guesses


def _reinforce(model: "ColourModel", said: Utterances, games: Turns) -> None:
    """Tell each learner that takes rewards of its games, as a speaker and as a hearer."""
    spoken, heard = (_turns_of(each, len(model.places)) for each in (said.speakers, said.hearers))
    for agent, as_speaker, as_hearer in zip(model.places, spoken, heard, strict=True):
        if isinstance(agent.learner, RewardedLearner):
            agent.learner.take_rewards(
                Turns._make(column[as_speaker] for column in games),
                Turns._make(column[as_hearer] for column in games),
            )


def _remember(model: "ColourModel", said: Utterances, rewards: Floats) -> None:
    """A game succeeds with the chance of its reward, and the other learners then remember it."""
    learners = [agent.learner for agent in model.places]
    if all(isinstance(learner, RewardedLearner) for learner in learners):
        return
    won = model.rng.random(len(rewards)) < rewards
    # Each game has two parts, the speaker's and then the hearer's.
    players = np.column_stack([said.speakers, said.hearers]).ravel()
    kept = np.column_stack([won, won | (model.phase.communication.feedback == "always")]).ravel()
    parts = Examples(said.words.repeat(2), said.topics.repeat(2))
    # An agent that plays with itself takes the game once, as its hearer.
    nobody = len(learners)
    players[::2][said.speakers == said.hearers] = nobody
    for learner, own in zip(learners, _turns_of(players, len(learners)), strict=False):
        if not isinstance(learner, RewardedLearner):
            learner.take_games(parts.where(own), kept[own])


def _turns_of(players: Ints, places: int) -> list[Ints]:
    """For each place, where it comes among `players`, in the order of play."""
    order, ends = players.argsort(kind="stable"), np.bincount(players, minlength=places).cumsum()
    return [order[low:high] for low, high in pairwise([0, *ends.tolist()])]
