"""The shapes that a population can have."""

import math
from typing import Any

from huechain.learners.arrays import Ints
from huechain.simulation.settings import Structure


def check_shape(structure: Structure, size: int) -> None:
    """Raise `ValueError` unless `size` agents can take this shape, each with a neighbour."""
    network = structure.network
    if size == 1 and (structure.scheme, network) != ("generations", "complete"):
        raise ValueError(
            f"a lone agent has no neighbour: {structure.scheme} on the {network} network needs at "
            "least two agents. Raise the size, or use generations on the complete network"
        )
    if network == "lattice" and _lattice_rows(size) == 1:
        raise ValueError(f"{size} agents fill no lattice. Choose a size that is not prime")
    degree = structure.degree
    if network in ("ring", "small_world", "scale_free") and degree > 2 and degree >= size:
        raise ValueError(
            f"population.degree = {degree} needs more than {degree} agents, not {size}"
        )


def most_teachers(structure: Structure, size: int) -> int:
    """A bound on how many places a learner can hear."""
    neighbours = {"ring": structure.degree, "lattice": 4}.get(structure.network, size)
    return min(neighbours, size - 1) + (structure.scheme == "generations")


def _lattice_rows(size: int) -> int:
    return max(rows for rows in range(1, math.isqrt(size) + 1) if size % rows == 0)


def build_graph(structure: Structure, size: int, edges: Ints | None, seed: int) -> Any:
    """A networkx graph on the places 0 to `size` - 1, for any network but the complete one."""
    import networkx as nx

    match structure.network:
        case "ring":
            return nx.circulant_graph(size, range(1, structure.degree // 2 + 1))
        case "lattice":
            rows = _lattice_rows(size)
            torus = nx.grid_2d_graph(rows, size // rows, periodic=True)
            return nx.convert_node_labels_to_integers(torus, ordering="sorted")
        case "small_world":
            return nx.watts_strogatz_graph(size, structure.degree, structure.rewiring, seed)
        case "scale_free":
            return nx.barabasi_albert_graph(size, structure.degree // 2, seed)
    assert edges is not None
    return nx.Graph(edges.tolist())
