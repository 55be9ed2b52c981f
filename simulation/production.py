"""Production: the one place where a speaker's word is chosen.

Memberships become scores (`scores_of`), scores become chances (`word_chances`), and a draw turns
those into a word (`pick`). Teaching, games and the measures all go this way.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from huechain.learners.arrays import TIE, Bools, Floats, Ints, read_only
from huechain.learners.base import private_draw
from huechain.learners.component import Component
from huechain.learners.lexicons import Lexicons, lexicons_of, times_heard
from huechain.simulation.settings import Transmission
from huechain.simulation.twins import has_twin
from huechain.simulation.world import Phase

if TYPE_CHECKING:
    from huechain.simulation.agents import Speaker
    from huechain.simulation.channel import Channel

SILENCE = -1
"""Stands for the row, or the word, of an agent that has none to give."""
_SILENT_ROW = np.array([SILENCE])
_TIE_BREAK = -2
"""Keeps an agent's private draws for ties apart from those that its learner makes."""
_SAFE_LOG_SPREAD = 300.0


class Snapshot(NamedTuple):
    """What some agents know and say at one moment. Taking it draws nothing from `model.rng`.

    Agent i has the rows from `first[i]` up to `first[i + 1]`, one for each of its terms.
    """

    first: Ints
    terms: Ints
    membership: Floats
    use: Floats
    """For each row and colour, the chance that the agent names that colour with that term."""
    need: Floats

    def of(self, agents: Sequence[int] | Ints) -> "Snapshot":
        """That of some of the agents, by their indices."""
        rows, counts = self.rows_for(agents), np.diff(self.first)[agents]
        first = np.concatenate([[0], counts.cumsum()])
        return Snapshot(first, self.terms[rows], self.membership[rows], self.use[rows], self.need)

    def rows_for(self, agents: Sequence[int] | Ints) -> Ints:
        """All the rows of some of the agents, one agent after another."""
        return np.concatenate(
            [np.arange(self.first[each], self.first[each + 1]) for each in agents]
        )

    def words_at(self, rows: Ints) -> Ints:
        """The term of each row. `SILENCE` stays as it is, since it indexes the entry added last."""
        return np.concatenate([self.terms, _SILENT_ROW])[rows]

    def rows_of(self, agents: Ints, words: Ints) -> Ints:
        """The row that each agent has for each word, or `SILENCE` if it lacks the word."""
        owners = np.arange(len(self.first) - 1).repeat(np.diff(self.first))
        # Numbered so, the pairs of an agent and a term rise from row to row.
        span = 1 + max(self.terms.max(initial=0), words.max(initial=0))
        rows = (owners * span + self.terms).searchsorted(agents * span + words)
        found = (rows < self.first[agents + 1]) & (self.words_at(rows) == words)
        return np.where(found, rows, SILENCE)


class Vocabulary(NamedTuple):
    """One speaker's words, oldest first. The tables have a row for each, and a column a colour."""

    membership: Floats
    score: Floats
    """Membership under `informativeness` and `frequency`, up to a factor for each colour."""
    heard: Ints
    """How many examples of each word the speaker remembers."""
    topic: Floats
    """The chance that each colour is talked about."""


def word_chances(weights: Floats, sharpness: float) -> Floats:
    """The chance of each word (a row) for each colour: in proportion to weight^sharpness.

    Words that tie for the best count as 1. So they share all the chance at infinite sharpness,
    and where every weight is 0.
    """
    best = weights.max(axis=0)
    relative = np.divide(weights, best, out=np.ones(weights.shape), where=weights < best * TIE)
    raised = relative**sharpness
    return np.asarray(raised / raised.sum(axis=0))


def pick(weights: Floats, draws: Floats | float) -> NDArray[Any]:
    """Turn a uniform draw for each column into a row, in proportion to the column's weights."""
    running = weights.cumsum(axis=0)
    return np.asarray((running / running[-1] <= draws).sum(axis=0))


def log_factors(
    membership: Floats, heard: Ints, topic: Floats, frequency: float, informativeness: float
) -> Floats:
    """For each word, the logarithm of heard^frequency / size^informativeness."""
    size = np.maximum(membership @ topic, 1e-300)
    return np.asarray(frequency * np.log(np.maximum(heard, 1)) - informativeness * np.log(size))


@has_twin("speech")
def scores_of(
    first: Ints,
    membership: Floats,
    heard: Ints,
    topics: Floats,
    kinds: Ints,
    is_founder: Bools,
    frequency: Floats,
    informativeness: Floats,
) -> Floats:
    """membership × heard^frequency / size^informativeness, up to a factor for each colour.

    Agent i has the topic and the powers of `kinds[i]`. A founder's scores are its memberships.
    """
    scores = membership.copy()
    for agent, (low, high) in enumerate(pairwise(first)):
        if low == high or is_founder[agent]:
            continue
        curves, kind = membership[low:high], kinds[agent]
        powers = frequency[kind], informativeness[kind]
        log_factor = log_factors(curves, heard[low:high], topics[kind], *powers)
        if np.ptp(log_factor) <= _SAFE_LOG_SPREAD:
            scores[low:high] = curves * np.exp(log_factor - log_factor.min())[:, None]
        else:  # The product would overflow.
            with np.errstate(divide="ignore"):
                logs = np.log(curves) + log_factor[:, None]
            scores[low:high] = np.exp(logs - logs.max(axis=0, initial=-1e300))
    return scores


@has_twin("speech")
def use_of(first: Ints, weights: Floats, sharpness: Floats, seeds: Ints) -> Floats:
    """The `word_chances` of every agent.

    One that says only its best word breaks a tie at random, but always alike for one colour.
    """
    use, colours = np.empty(weights.shape), np.arange(weights.shape[1])
    for agent, (low, high) in enumerate(pairwise(first)):
        if low == high:
            continue
        use[low:high] = word_chances(weights[low:high], sharpness[agent])
        if sharpness[agent] == math.inf:
            said = pick(use[low:high], private_draw(seeds[agent], colours, _TIE_BREAK))
            use[low:high] = np.arange(high - low)[:, None] == said
    return use


@has_twin("speech")
def rows_for(first: Ints, use: Floats, speakers: Ints, colours: Ints, draws: Floats) -> Ints:
    """The row that each speaker picks for its colour, or `SILENCE` if it has no word."""
    rows = np.full(len(speakers), SILENCE)
    for turn, (speaker, colour, draw) in enumerate(zip(speakers, colours, draws, strict=True)):
        low, high = first[speaker], first[speaker + 1]
        if high > low:
            rows[turn] = low + pick(use[low:high, colour], draw)
    return rows


@has_twin("speech")
def row_for(weights: Floats, sharpness: float, draw: float) -> int:
    """The row that one speaker picks, from its words' weights for one colour."""
    return int(pick(word_chances(weights, sharpness), draw))


@has_twin("speech")
def colours_for(membership: Floats, rows: Ints, topic: Floats, draws: Floats) -> Ints:
    """A colour for each row, by topic × membership; by topic alone if that allows none."""
    colours = np.empty(len(rows), dtype=np.int64)
    for turn, (row, draw) in enumerate(zip(rows, draws, strict=True)):
        weights = topic if row == SILENCE else topic * membership[row]
        colours[turn] = pick(weights if weights.any() else topic, draw)
    return colours


class Production(Component):
    """How a speaker turns its memberships into words. A subclass writes `chances`.

    It has `self.settings`, an instance of its own `Settings`, and `self.space`.
    """

    colour_first: ClassVar[bool] = True
    """Whether the topic is drawn before the word."""

    def __init__(self, phase: Phase) -> None:
        self.phase, self.space, self.settings = phase, phase.space, phase.production.settings
        self.transmission = phase.transmission
        own = [kind.transmission for kind in phase.kinds]
        # These four have an entry for each kind of agent.
        self.topics = np.array([kind.topic for kind in phase.kinds])
        self.frequency = np.array([keys.frequency for keys in own], dtype=float)
        self.informativeness = np.array([keys.informativeness for keys in own], dtype=float)
        self.sharpness = np.array([self.sharpness_under(keys) for keys in own], dtype=float)
        self._weighs_words = any(keys.weighs_words for keys in own)

    def chances(self, words: Vocabulary) -> Floats:
        """A weight of 0 or more for each word and colour. A colour is named in proportion to them.

        It must depend only on `words` and the settings. Founders speak as written, without it.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `chances`")

    @classmethod
    def unused(cls, phase: Phase) -> dict[str, str]:
        return {"transmission.sharpness": "only the production rule `match` reads it"}

    @classmethod
    def matches_membership(cls, phase: Phase) -> bool:
        """Whether a word is drawn in proportion to its plain membership."""
        return False

    def scores(self, agents: Sequence["Speaker"], lexicons: Lexicons) -> Floats:
        """score(w, c) = m(w, c) · n(w)^frequency / size(w)^informativeness, for every row."""
        if not self._weighs_words:
            return lexicons.membership
        if self.frequency.any():
            heard = times_heard([agent.learner for agent in agents], lexicons)
        else:
            heard = np.ones(len(lexicons.terms), dtype=np.int64)
        return scores_of(
            lexicons.first,
            lexicons.membership,
            heard,
            self.topics,
            self.phase.kinds_of(agents),
            np.array([agent.is_founder for agent in agents]),
            self.frequency,
            self.informativeness,
        )

    def weights(self, agents: Sequence["Speaker"], lexicons: Lexicons) -> Floats:
        """The `chances` of each agent in turn. A rule may override it to do them all at once."""
        scores, weights = self.scores(agents, lexicons), lexicons.membership.copy()
        heard = times_heard([agent.learner for agent in agents], lexicons)
        for agent, (low, high) in zip(agents, pairwise(lexicons.first), strict=True):
            if high > low and not agent.is_founder:
                topic = self.phase.kind_of(agent).topic
                own = (lexicons.membership[low:high], scores[low:high], heard[low:high], topic)
                weights[low:high] = self._checked_chances(Vocabulary._make(map(read_only, own)))
        return weights

    @classmethod
    def sharpness_under(cls, keys: Transmission) -> float:
        """The power to which the weights are raised. At infinity, only the best word is said."""
        return 1.0

    @property
    def goes_by_score(self) -> bool:
        """Whether the speaker's scores and `sharpness` alone decide, as a compiled loop assumes."""
        return type(self) in (Best, Match)

    def use(self, agents: Sequence["Speaker"], lexicons: Lexicons) -> Floats:
        """For each row and colour, the chance that the agent names that colour with that term."""
        return use_of(
            lexicons.first,
            self.weights(agents, lexicons),
            self._sharpness_of(agents),
            np.array([agent.learner.seed for agent in agents]),
        )

    def name(self, snapshot: Snapshot, speakers: Ints, colours: Ints, draws: Floats) -> Ints:
        """The row of the snapshot that each speaker picks for its colour, or `SILENCE`."""
        return rows_for(snapshot.first, snapshot.use, speakers, colours, draws)

    def take_turns(
        self, snapshot: Snapshot, speakers: Ints, channel: "Channel"
    ) -> tuple[Ints, Ints, Ints]:
        """Have each speaker teach for a turn. Give each utterance's turn, row and colour."""
        colours = channel.topics(len(speakers))
        rows = self.name(snapshot, speakers, colours, channel.rng.random(len(speakers)))
        return np.arange(len(speakers)), rows, colours

    def say(self, agent: "Speaker", colour: int, draw: float) -> int:
        """The row of its lexicon that one agent picks, or `SILENCE`. The draw breaks a tie too."""
        weights = self.weights([agent], lexicons_of([agent.learner]))[:, colour].copy()
        if not len(weights):
            return SILENCE
        return row_for(weights, self._sharpness_of([agent])[0], draw)

    def _sharpness_of(self, agents: Sequence["Speaker"]) -> Floats:
        """Founders speak as written, whatever the rule."""
        by_kind, numbers = self.sharpness.tolist(), self.phase.kind_numbers
        return np.array(
            [1.0 if each.is_founder else by_kind[numbers[each.group, each.kind]] for each in agents]
        )

    def _checked_chances(self, words: Vocabulary) -> Floats:
        chances = np.asarray(self.chances(words), dtype=float)
        if chances.shape != words.membership.shape:
            raise ValueError(
                f"`chances` gave the shape {chances.shape}, and must give "
                f"{words.membership.shape}: a row for each word, and a column for each colour"
            )
        if not (np.isfinite(chances.sum(axis=0)).all() and (chances >= 0).all()):
            raise ValueError("`chances` must give finite numbers of 0 or more")
        return chances


class ByScore(Production):
    """A rule whose weights are the speaker's scores."""

    def weights(self, agents: Sequence["Speaker"], lexicons: Lexicons) -> Floats:
        return self.scores(agents, lexicons)


class Best(ByScore):
    """Says the word of highest score."""

    phrase = "said the word of highest {score}"
    details = "a tie between words was broken at random"

    @classmethod
    def sharpness_under(cls, keys: Transmission) -> float:
        return math.inf


class Match(ByScore):
    """Draws a word in proportion to score^sharpness."""

    phrase = "chose words in proportion to their {score}"
    details = "where no word had any membership, all were equally likely"

    @classmethod
    def sharpness_under(cls, keys: Transmission) -> float:
        return keys.sharpness

    @classmethod
    def unused(cls, phase: Phase) -> dict[str, str]:
        return {}

    @classmethod
    def matches_membership(cls, phase: Phase) -> bool:
        own = [kind.transmission for kind in phase.kinds]
        return cls is Match and all(keys.sharpness == 1 and not keys.weighs_words for keys in own)


class WordFirst(Best):
    """Teaches a random word, with a colour drawn for it. Asked to name a colour, it is `Best`."""

    phrase = (
        "said the word of highest {score} when asked to name a colour, and otherwise chose a word, "
        "and then a colour for it by need and membership"
    )
    details = "that word was drawn uniformly from those that the speaker knew"
    colour_first = False

    def take_turns(
        self, snapshot: Snapshot, speakers: Ints, channel: "Channel"
    ) -> tuple[Ints, Ints, Ints]:
        low = snapshot.first[speakers]
        turns, rows = self._words(low, snapshot.first[speakers + 1] - low, channel)
        draws = channel.rng.random(len(rows))
        colours = colours_for(snapshot.membership, rows, channel.topic, draws)
        return turns, rows, colours

    def _words(self, low: Ints, known: Ints, channel: "Channel") -> tuple[Ints, Ints]:
        """Each utterance's turn and row, where speakers have `known` rows from `low` on."""
        rows = low + (channel.rng.random(len(low)) * known).astype(np.int64)
        return np.arange(len(low)), np.where(known > 0, rows, SILENCE)


class EachWord(WordFirst):
    """A turn is one utterance of every word. `examples_per_term` puts it in place of any rule."""

    phrase = "took each word in turn, and drew colours for it by need and membership"
    details = (
        "in games and measures, a speaker said the word of highest {score}, and broke a tie at "
        "random"
    )

    def _words(self, low: Ints, known: Ints, channel: "Channel") -> tuple[Ints, Ints]:
        turns = np.arange(len(low)).repeat(known)
        return turns, np.arange(len(turns)) + (low + known - known.cumsum())[turns]
