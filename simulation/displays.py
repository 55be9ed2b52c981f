"""The colours on show in a game: its topic, and others that the hearer might take for it."""

from typing import NamedTuple

import numpy as np

from huechain.learners.arrays import TIE, Bools, Floats, Ints
from huechain.simulation.production import pick
from huechain.simulation.world import Phase

_CELLS_AT_ONCE = 100_000
_TRIES_IN_THE_CHECK = 1000
_TRIES_IN_A_RUN = 100_000
"""Far more, so that settings which pass the check do not fail in a run."""


class Shown(NamedTuple):
    """The displays of some games."""

    colours: Ints
    """A row for each game. Its topic comes first."""
    for_ties: Floats
    """A draw for each game, for a hearer to whom several colours fit the word alike."""


class Displays:
    """Draws colours one at a time, as topics are drawn, from those far enough from all before.

    If none is left, the display is begun again, with the same topic.
    """

    def __init__(self, phase: Phase) -> None:
        settings, self._space = phase.communication, phase.space
        self._context, self._least = settings.context, settings.least_distance
        self._apart = self._space.distances >= self._least * TIE
        np.fill_diagonal(self._apart, False)

    def check(self, topic: Floats) -> None:
        """Raise `ValueError` unless every colour that can be a topic has a display."""
        possible = np.flatnonzero(topic)
        if self._context > len(possible):
            raise ValueError(
                f"communication.context = {self._context} puts more colours on show than the "
                f"{len(possible)} that can be a topic. Lower it"
            )
        if self._least:
            self.draw(possible, topic, np.random.default_rng(0), _TRIES_IN_THE_CHECK)

    def draw(
        self, topics: Ints, topic: Floats, rng: np.random.Generator, tries: int = _TRIES_IN_A_RUN
    ) -> Shown:
        """A display for each of `topics`. `topic` is the chance that each colour is one."""
        draws = rng.random((len(topics), self._context))
        colours = np.empty(draws.shape, dtype=np.int64)
        at_once = max(1, _CELLS_AT_ONCE // len(topic))
        for start in range(0, len(topics), at_once):
            some = slice(start, start + at_once)
            colours[some], is_whole = self._attempt(topics[some], topic, draws[some, 1:])
            for game in start + np.flatnonzero(~is_whole):
                colours[game] = self._begin_again(topics[game], topic, rng, tries)
        return Shown(colours, draws[:, 0])

    def _attempt(self, topics: Ints, topic: Floats, draws: Floats) -> tuple[Ints, Bools]:
        """A row of colours for each game, and whether there were enough to fill it."""
        shown, weights = [topics], topic[:, None]
        for draw in draws.T:
            weights = weights * self._apart[:, shown[-1]]
            with np.errstate(invalid="ignore"):  # Where no colour is left, 0 is divided by 0.
                shown.append(pick(weights, draw))
        return np.column_stack(shown), np.asarray(weights.any(axis=0))

    def _begin_again(
        self, colour: int, topic: Floats, rng: np.random.Generator, tries: int
    ) -> Ints:
        """The first whole display for one colour, from attempts made ten at a time."""
        for _ in range(0, tries, 10):
            draws = rng.random((10, self._context - 1))
            colours, is_whole = self._attempt(np.full(10, colour), topic, draws)
            if is_whole.any():
                return np.asarray(colours[is_whole.argmax()])
        space = self._space
        raise ValueError(
            f"communication.least_distance = {self._least:g} is too far: in {tries:,} tries, no "
            f"{self._context} {space.noun}s that far apart were found with the topic "
            f"{space.names[colour]} among them. Lower it, or communication.context"
        )
