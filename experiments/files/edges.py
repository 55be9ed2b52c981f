"""A user's network, as a list of undirected edges."""

import numpy as np

from huechain.experiments.errors import InputError
from huechain.experiments.files.table import read_table
from huechain.experiments.files.text import TextFile
from huechain.learners.arrays import Ints
from huechain.learners.spaces import sorted_labels

_HEADINGS = {"source": ("from",), "target": ("to",), "weight": ()}


def read_edges(file: TextFile, size: int) -> Ints:
    """Pairs of places. Agents take places in the order of their numbers, or else of their names."""
    table = read_table(file, _HEADINGS, ["source", "target"])
    if "weight" in table and len(set(table.numbers("weight"))) > 1:
        raise InputError(f"{file.name}: edges cannot have weights. Remove the `weight` column.")
    ends = [name.casefold() for name in table.filled("source") + table.filled("target")]
    names = sorted(set(ends))
    numbered = sorted_labels(names) != names
    labels, places = np.unique(
        [int(end) for end in ends] if numbered else ends, return_inverse=True
    )
    edges = places.reshape(2, -1).T
    for row in np.flatnonzero(edges[:, 0] == edges[:, 1]):
        raise table.error(row, "an agent is no neighbour of its own. Remove this edge.")
    if len(labels) != size:
        lonely = f", so {size - len(labels)} would have no neighbour" * (len(labels) < size)
        raise InputError(
            f"{file.name}: links {len(labels)} agents, but the size is {size}{lonely}. "
            f"Change the edges, or set the size to {len(labels)}."
        )
    return np.unique(np.sort(edges, axis=1), axis=0)
