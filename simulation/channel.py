"""What passes from speakers to one kind of hearer: topics, words, invention and noise."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from huechain.learners.arrays import Floats, Ints
from huechain.simulation.production import SILENCE, Snapshot
from huechain.simulation.twins import has_twin
from huechain.simulation.world import Kind

if TYPE_CHECKING:
    from huechain.simulation.model import ColourModel


class Channel:
    """Carries utterances to the hearers of one kind, under one phase's settings.

    Salience acts here: drawing from need × salience equals drawing from need and forgetting.
    """

    def __init__(self, model: "ColourModel", kind: Kind) -> None:
        self.model = model
        self.transmission, self.noise = model.phase.transmission, model.phase.noise
        self._space = space = kind.blueprint.space
        takes_real_hues = kind.blueprint.learner.real_hues and space.is_circle
        self.gives_real_hues = takes_real_hues and self.noise.jitter > 0
        self.topic = kind.topic
        totals = self.topic.cumsum()
        self.cumulative_topic = totals / totals[-1]
        self.is_uniform = not np.ptp(self.topic)
        if self.noise.jitter:
            within_reach = space.distances <= self.noise.jitter
            self._near = within_reach.nonzero()[1]
            """The colours within reach of colour 0, then those of colour 1, and so on."""
            self._n_near = within_reach.sum(axis=1)
            self._first_near = self._n_near.cumsum() - self._n_near

    @property
    def rng(self) -> np.random.Generator:
        """The model's generator. It is never kept, so that `reset_rng` takes effect."""
        rng: np.random.Generator = self.model.rng
        return rng

    def is_like(self, other: "Channel") -> bool:
        """Whether the same draws would give the hearers of both the same examples."""
        same_topic = np.array_equal(self.topic, other.topic)
        return same_topic and self.gives_real_hues == other.gives_real_hues

    @has_twin("speech")
    def carry(self, teachers: Snapshot, speakers: Ints) -> tuple[Ints, NDArray[Any], Ints]:
        """Have each speaker take a turn. Return the words and colours heard, and in which turn."""
        turns, rows, colours = self.model.production.take_turns(teachers, speakers, self)
        words = self.words_said(teachers, speakers[turns], rows)
        colours = self.perceived(colours)
        if not np.count_nonzero(words == SILENCE):
            return words, colours, turns
        heard = words != SILENCE
        return words[heard], colours[heard], turns[heard]

    def words_said(self, teachers: Snapshot, speakers: Ints, rows: Ints) -> Ints:
        """The words that come out, after slips and invention, when speakers mean these `rows`."""
        if self.noise.word:
            rows = self._with_slips(teachers, speakers, rows)
        words = teachers.words_at(rows)
        for index in self.inventions(len(words)).tolist():
            words[index] = next(self.model.new_words)
        return words

    def topics(self, count: int) -> Ints:
        """Colours to talk about."""
        draws = self.rng.random(count)
        if self.is_uniform:
            return (draws * self._space.size).astype(np.int64)
        return self.cumulative_topic.searchsorted(draws, "right")  # type: ignore[no-any-return]

    def inventions(self, count: int) -> Ints:
        """Which of `count` utterances are brand-new words."""
        return (self.rng.random(count) < self.transmission.invention_rate).nonzero()[0]

    def slips(self, count: int) -> Floats:
        """Below 1 where the speaker says another word, and then uniform, to choose which."""
        if not self.noise.word:
            return np.ones(count)
        return self.rng.random(count) / self.noise.word

    def perceived(self, colours: Ints) -> NDArray[Any]:
        """What the hearers take the colours to be."""
        noise, count = self.noise, len(colours)
        if noise.colour:
            colours = colours.copy()
            wrong = (self.rng.random(count) < noise.colour).nonzero()[0]
            colours[wrong] = self.topics(len(wrong))
        if not noise.jitter:
            return colours
        if self.gives_real_hues:
            moved = colours + self.rng.uniform(-noise.jitter, noise.jitter, count)
            # The remainder of a tiny negative number rounds to the size itself.
            return np.asarray(moved % self._space.size % self._space.size)
        # Any colour within reach, the true one included, is as likely as any other.
        nth = (self.rng.random(count) * self._n_near[colours]).astype(np.int64)
        return np.asarray(self._near[self._first_near[colours] + nth])

    def _with_slips(self, teachers: Snapshot, speakers: Ints, rows: Ints) -> Ints:
        slips, rows = self.slips(len(rows)), rows.copy()
        slipped = (slips < 1) & (rows != SILENCE)
        low, high = teachers.first[speakers[slipped]], teachers.first[speakers[slipped] + 1]
        rows[slipped] = low + other_word(rows[slipped] - low, high - low, slips[slipped])
        return rows


def other_word(meant: Ints | int, known: Ints | int, slip: Floats | float) -> Ints:
    """Word noise: any of a speaker's `known` rows but the one `meant`, if it has another."""
    steps = 1 + np.asarray(slip * (known - 1)).astype(np.int64)
    return np.asarray((meant + steps) % known)


def with_word_noise(use: Floats, noise: float) -> Floats:
    """What `other_word` makes of one speaker's chance of each word for each colour."""
    others = len(use) - 1
    return (1 - noise) * use + noise * (1 - use) / others if others > 0 else use
