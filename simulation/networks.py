"""The shapes that a population can have, and who a learner can hear on them.

networkx is slow to import, so each shape imports it late.
"""

import math
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.simulation.settings import PopulationSettings

_TRIES_TO_CONNECT = 1000
_SAMPLED_PLACES = 10_000


class Shape:
    """A network of the places 0 to `size` - 1. This one is a user's, from its `edges`."""

    keys: ClassVar[tuple[str, ...]] = ("connected",)
    """Which of `degree`, `rewiring` and `connected` it reads."""
    defaults: ClassVar[dict[str, Any]] = {}
    details: ClassVar[str] = ""
    """How it is built, as a sentence of the ODD description."""
    is_random: ClassVar[bool] = False

    def __init__(
        self, population: PopulationSettings, size: int, edges: Ints | None = None
    ) -> None:
        self.population, self.size, self.edges = population, size, edges

    def phrase(self) -> str:
        """Its part of the methods paragraph."""
        return f"the network of {self.population.network}"

    def graph(self, seed: int) -> Any:
        """A networkx graph."""
        import networkx as nx

        assert self.edges is not None
        return nx.Graph(self.edges.tolist())

    def check(self) -> None:
        """Raise `ValueError` unless so many agents can take this shape."""
        degree = self.population.degree
        if "degree" in self.keys and degree > 2 and degree >= self.size:
            raise ValueError(
                f"population.degree = {degree} needs more than {degree} agents, not {self.size}"
            )
        if self.population.connected and self.edges is not None and self._in_pieces(0):
            raise ValueError(
                f"{self.phrase()} is in several pieces. Add edges, or unset population.connected"
            )

    def warning(self) -> str | None:
        """A warning, if words may be unable to reach everyone."""
        if self.edges is not None and self._in_pieces(0):
            return f"{self.phrase()} is in several pieces, which no word can pass between."
        return None

    def most_neighbours(self) -> int:
        return self.size - 1

    def mean_degree(self) -> float:
        """No shape leaves its number of edges to chance, so any seed serves."""
        return float(2 * self.graph(0).number_of_edges() / self.size)

    def unused(self) -> dict[str, str]:
        """Keys that it does not read, each with the reason."""
        network = self.population.network
        reasons = {
            "degree": f"the network is {network}",
            "rewiring": "the network is not small_world",
            "connected": f"the {network} network is always in one piece",
        }
        return {f"population.{key}": why for key, why in reasons.items() if key not in self.keys}

    def _in_pieces(self, seed: int) -> bool:
        import networkx as nx

        return not nx.is_connected(self.graph(seed))


class Complete(Shape):
    """Everyone is everyone's neighbour. Its edges are never listed: they are too many."""

    keys = ()

    def phrase(self) -> str:
        return "a complete network"

    def mean_degree(self) -> float:
        return self.size - 1.0


class Ring(Shape):
    """Each place is linked to the nearest on either side."""

    keys = ("degree",)
    defaults: ClassVar[dict[str, Any]] = {"population.degree": 2}

    def phrase(self) -> str:
        return f"a ring of degree {self.population.degree}"

    def graph(self, seed: int) -> Any:
        import networkx as nx

        return nx.circulant_graph(self.size, range(1, self.population.degree // 2 + 1))

    def most_neighbours(self) -> int:
        return min(self.population.degree, self.size - 1)


class Lattice(Shape):
    """The squarest torus of its size."""

    keys = ()
    details = (
        "the lattice was the squarest torus that its agents filled, with links along its rows and "
        "columns"
    )

    def phrase(self) -> str:
        return "a lattice"

    def graph(self, seed: int) -> Any:
        import networkx as nx

        torus = nx.grid_2d_graph(self._rows(), self.size // self._rows(), periodic=True)
        return nx.convert_node_labels_to_integers(torus, ordering="sorted")

    def check(self) -> None:
        if self._rows() == 1:
            raise ValueError(f"{self.size} agents fill no lattice. Choose a size that is not prime")

    def most_neighbours(self) -> int:
        return min(4, self.size - 1)

    def _rows(self) -> int:
        return max(rows for rows in range(1, math.isqrt(self.size) + 1) if self.size % rows == 0)


class SmallWorld(Shape):
    """Watts and Strogatz's ring with some edges moved."""

    keys = ("degree", "rewiring", "connected")
    details = "each run drew its own small world, by the Watts-Strogatz method"
    is_random = True

    def phrase(self) -> str:
        population = self.population
        kind = "a connected small world" if population.connected else "a small world"
        return f"{kind} of degree {population.degree} and rewiring {population.rewiring:g}"

    def graph(self, seed: int) -> Any:
        import networkx as nx

        shape = (self.size, self.population.degree, self.population.rewiring)
        if not self.population.connected:
            return nx.watts_strogatz_graph(*shape, seed)
        try:
            return nx.connected_watts_strogatz_graph(*shape, _TRIES_TO_CONNECT, seed)
        except nx.NetworkXError:
            raise ValueError(
                f"none of {_TRIES_TO_CONNECT:,} small worlds was in one piece. "
                "Raise population.degree, or lower population.rewiring"
            ) from None

    def warning(self) -> str | None:
        # From degree 4 on, every place keeps two edges of its own, and pieces are very rare.
        if self.population.connected or self.population.degree > 2:
            return None
        if share := _share_in_pieces(self.size, self.population.rewiring):
            return (
                f"about {share:.0%} of small worlds with {self.size} agents, degree 2 and rewiring "
                f"{self.population.rewiring:g} fall into pieces, which no word can pass between. "
                "Set population.connected = true to use only whole ones."
            )
        return None


class ScaleFree(Shape):
    """Barabási and Albert's preferential attachment."""

    keys = ("degree",)
    details = "each run drew its own scale-free network, by the Barabási-Albert method"
    is_random = True

    def phrase(self) -> str:
        return f"a scale-free network of mean degree {self.mean_degree():.3g}"

    def graph(self, seed: int) -> Any:
        import networkx as nx

        return nx.barabasi_albert_graph(self.size, self.population.degree // 2, seed)


SHAPES: dict[str, type[Shape]] = {
    "complete": Complete,
    "ring": Ring,
    "lattice": Lattice,
    "small_world": SmallWorld,
    "scale_free": ScaleFree,
}


def shape_of(population: PopulationSettings, size: int, edges: Ints | None = None) -> Shape:
    return SHAPES.get(population.network, Shape)(population, size, edges)


def mean_degree(population: PopulationSettings, size: int, edges: Ints | None) -> float:
    """The mean number of neighbours that a place really has."""
    return shape_of(population, size, edges).mean_degree()


@lru_cache(64)
def _share_in_pieces(size: int, rewiring: float) -> float:
    """Of a sample of small worlds of degree 2."""
    shape = SmallWorld(PopulationSettings(degree=2, rewiring=rewiring), size)
    seeds = range(min(200, max(10, _SAMPLED_PLACES // size)))
    return sum(map(shape._in_pieces, seeds)) / len(seeds)


class Network:
    """The neighbours of each place in one group, and the teachers chosen from among them.

    With `hears_own_place`, a learner can also hear the last holder of its place.
    """

    def __init__(self, shape: Shape, hears_own_place: bool, rng: np.random.Generator) -> None:
        population, size = shape.population, shape.size
        self._hears_own_place = hears_own_place
        own = 1 if hears_own_place else 0
        self.edges: Ints | None = None
        """Pairs of places, or `None` if everyone is everyone's neighbour."""
        self._neighbours: Ints | None = None
        self._degree = np.full(size, size - 1 + own)
        if not isinstance(shape, Complete):
            graph = shape.graph(int(rng.integers(2**32)))
            self.edges = np.array(list(graph.edges))
            lists = [
                sorted([*graph[at], at] if hears_own_place else graph[at]) for at in range(size)
            ]
            self._neighbours = np.concatenate(lists)
            self._degree = np.array([len(places) for places in lists])
        self._peers = self._degree - own
        self._first = self._degree.cumsum() - self._degree
        self.limits_teachers = population.teachers != "all"
        self._teachers = np.zeros(
            (size, 0 if population.teachers == "all" else population.teachers), int
        )
        self._heard = np.minimum(self._degree, self._teachers.shape[1] or size).astype(float)

    def choose_teachers(self, places: Ints, rng: np.random.Generator) -> None:
        """Give the newborns at `places` their teachers, for life."""
        if not self.limits_teachers:
            return
        draws = rng.random((len(places), self._teachers.shape[1])).tolist()
        chosen = map(_distinct_choices, self._degree[places].tolist(), draws)
        for place, teachers in zip(places.tolist(), chosen, strict=True):
            self._teachers[place, : len(teachers)] = teachers

    def speakers(self, places: Ints, draws: Floats) -> Ints:
        """Turn a uniform draw for each hearer's place into the place of one of its teachers."""
        # On a complete network, everyone has as many teachers.
        heard = self._heard[0] if self._neighbours is None else self._heard[places]
        nth: Ints = (draws * heard).astype(np.int64)
        if self.limits_teachers:
            nth = self._teachers[places, nth]
        if self._neighbours is not None:
            nth = self._neighbours[self._first[places] + nth]
        elif not self._hears_own_place:
            nth += nth >= places
        return nth

    def peers(self, places: Ints, draws: Floats) -> Ints:
        """Turn a uniform draw for each place into one of its neighbours, or itself if alone."""
        if len(self._peers) == 1:
            return places
        nth: Ints = (draws * self._peers[places]).astype(np.int64)
        if self._neighbours is None:
            return nth + (nth >= places)
        at = self._first[places] + nth
        if self._hears_own_place:
            # The lists are in order, so this steps over the place itself.
            at += self._neighbours[at] >= places
        return np.asarray(self._neighbours[at])


def _distinct_choices(options: int, draws: list[float]) -> list[int]:
    """Floyd's sampling without replacement: one of `options` for each draw, or all if too few."""
    chosen: dict[int, None] = {}  # A set that keeps its order.
    for top, draw in zip(range(max(0, options - len(draws)), options), draws, strict=False):
        choice = int(draw * (top + 1))
        chosen[top if choice in chosen else choice] = None
    return list(chosen)
