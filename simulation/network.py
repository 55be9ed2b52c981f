"""Who a learner can hear."""

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.compiled import kernel
from huechain.simulation.graphs import build_graph
from huechain.simulation.settings import Structure


class Network:
    """The neighbours of each place in one group, and the teachers chosen from among them.

    In `generations` a place is its own neighbour, since its last holder is there to be heard.
    """

    def __init__(
        self, structure: Structure, size: int, edges: Ints | None, rng: np.random.Generator
    ) -> None:
        self._hears_own_place = structure.scheme == "generations"
        # The complete network is never listed: it would grow with the square of the size.
        self._neighbours: Ints | None = None
        self._degree = np.full(size, size - 1 + self._hears_own_place)
        if structure.network != "complete":
            graph = build_graph(structure, size, edges, int(rng.integers(2**32)))
            lists = [sorted([*graph[at], *[at] * self._hears_own_place]) for at in range(size)]
            self._neighbours = np.concatenate(lists)
            self._degree = np.array([len(places) for places in lists])
        self._first = self._degree.cumsum() - self._degree
        self.limits_teachers = structure.teachers != "all"
        self._teachers = np.zeros(
            (size, 0 if structure.teachers == "all" else structure.teachers), int
        )
        self._heard = np.minimum(self._degree, self._teachers.shape[1] or size)

    def choose_teachers(self, places: Ints, rng: np.random.Generator) -> None:
        """Give the newborns at `places` their teachers, for life."""
        if self.limits_teachers:
            draws = rng.random((len(places), self._teachers.shape[1]))
            self._teachers[places] = _distinct_choices(self._degree[places], draws)

    def speakers(self, places: Ints, draws: Floats) -> Ints:
        """Turn a uniform draw for each hearer's place into the place of one of its teachers."""
        nth: Ints = (draws * self._heard[places]).astype(np.int64)
        if self.limits_teachers:
            nth = self._teachers[places, nth]
        if self._neighbours is not None:
            nth = self._neighbours[self._first[places] + nth]
        elif not self._hears_own_place:
            nth += nth >= places
        return nth


@kernel
def _distinct_choices(options: Ints, draws: Floats) -> Ints:
    """Floyd's sampling without replacement, for each row; all the options where they are few."""
    chosen = np.zeros(draws.shape, dtype=np.int64)
    taken_by = np.full(options.max(), -1)
    for row in range(len(options)):
        wanted = min(options[row], draws.shape[1])
        for step in range(wanted):
            top = options[row] - wanted + step
            pick = int(draws[row, step] * (top + 1))
            chosen[row, step] = top if taken_by[pick] == row else pick
            taken_by[chosen[row, step]] = row
    return chosen
