"""Objects in a tree, as in Xu & Tenenbaum (2007). The package's tables still call them colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from huechain.learners.arrays import Bools, Floats, read_only
from huechain.learners.component import Section, setting
from huechain.learners.references import XU_TENENBAUM
from huechain.learners.spaces.space import Read, Space, sorted_labels

if TYPE_CHECKING:
    from huechain.learners.spaces.hypotheses import Hypotheses

EPSILON = 0.05
"""The paper's ε, which keeps the likelihood of the tightest clusters finite."""


class TaxonomySettings(Section):
    """The keys of a taxonomy, each of which names a file."""

    tree: str = setting("", "Tree", "A file of nodes. Empty means Xu & Tenenbaum's tree.")
    similarities: str = setting("", "Similarities", "A matrix of similarities, in place of a tree.")
    distances: str = setting("", "Distances", "A matrix of distances, in place of a tree.")


@dataclass(frozen=True)
class Node:
    """A cluster of objects and of other nodes. Its height already includes ε."""

    name: str
    height: float
    children: tuple[str, ...]
    basic: bool = False
    hypothesis: bool = True


class Taxonomy(Space):
    """Raises `ValueError` unless the nodes form one tree whose heights rise to the root."""

    Settings = TaxonomySettings
    kind = "taxonomy"
    noun = "object"
    unit = "units of the tree's height"
    meanings = (
        "the nodes of the tree, each with a prior in proportion to its parent's height less its "
        "own, unless the tree ruled it out"
    )
    counts_repeats = False
    has_fixed_sizes = True
    learner_defaults: ClassVar[dict[str, Any]] = {"reliability": 1.0}

    def __init__(self, nodes: Sequence[Node], source: str = "") -> None:
        self._source = source
        """The key that names its file, unless it is the paper's tree."""
        parents = _parents(nodes)
        names = {node.name for node in nodes}
        objects = [child for child in parents if child not in names]
        super().__init__(sorted_labels(objects))
        if len({self.index(name) for name in objects}) < len(objects):
            raise ValueError("two objects are spelled almost alike. Give each a name of its own")
        self.nodes = list(nodes)
        self._heights = np.array([node.height for node in nodes])
        rows = {node.name: row for row, node in enumerate(nodes)}
        self._holds = np.zeros((len(nodes), self.size), dtype=bool)
        for name in objects:
            for ancestor in _ancestors(name, parents):
                self._holds[rows[ancestor.name], self.index(name)] = True
        # Equation 7: a cluster is as likely as it is distinct from its parent.
        self._prior = np.array(
            [(parents.get(n.name, n).height - n.height) * n.hypothesis for n in nodes]
        )
        if not self._prior.any():
            raise ValueError("no node is lower than its parent, so no hypothesis has any prior")
        self.has_basic_level = any(node.basic for node in nodes)

    @classmethod
    def from_settings(cls, settings: TaxonomySettings, read: Read) -> "Taxonomy":
        keys = [key for key in TaxonomySettings.model_fields if getattr(settings, key)]
        if len(keys) > 1:
            raise ValueError(f"space.{keys[0]} and space.{keys[1]} are both set. Keep one")
        if not keys:
            return cls(read("tree", "").nodes)
        return cls(read(keys[0], getattr(settings, keys[0])).nodes, keys[0])

    def describe(self) -> tuple[str, tuple[str, ...]]:
        if not self._source:
            return "the {size} objects of the tree of Xu & Tenenbaum (2007)", (XU_TENENBAUM,)
        if self._source == "tree":
            return "the {size} objects of the tree in {tree}", ()
        source = f"the {self._source} in {{{self._source}}}"
        return f"{{size}} objects, clustered by average linkage from {source}", ()

    @classmethod
    def from_similarities(cls, names: Sequence[str], similarity: Floats) -> "Taxonomy":
        """Cluster by average linkage, with the likest pair at distance 0 and the least at 1."""
        from scipy.cluster.hierarchy import linkage

        pairs = similarity[np.triu_indices(len(names), 1)]
        if np.ptp(pairs) == 0:
            raise ValueError("all the similarities are equal, so there are no clusters")
        merges = linkage((pairs.max() - pairs) / np.ptp(pairs), method="average")
        every = [*names, *(f"\0{step}" for step in range(len(merges)))]
        nodes = [
            Node(every[len(names) + step], height + EPSILON, (every[int(a)], every[int(b)]))
            for step, (a, b, height, _) in enumerate(merges)
        ]
        return cls(nodes)

    @cached_property
    def distances(self) -> Floats:
        """The height of the lowest node that holds both objects."""
        distances = np.zeros((self.size, self.size))
        for row in np.argsort(-self._heights):
            distances[np.ix_(self._holds[row], self._holds[row])] = self._heights[row]
        np.fill_diagonal(distances, 0)
        return read_only(distances)

    def sets(self) -> Bools:
        return self._holds[self._kept]

    @cached_property
    def hypotheses(self) -> "Hypotheses":
        """The nodes, whose sizes are their heights (equation 6)."""
        from huechain.learners.spaces.hypotheses import Hypotheses

        kept, sizes = self._kept, self._heights / self._heights.max()
        return Hypotheses.from_sets(self.sets(), self._prior[kept], sizes[kept])

    def basic_level_bias(self, bias: float) -> Floats:
        basic = np.array([node.basic for node in self.nodes])[self._kept]
        return np.where(basic[self.hypotheses.source], bias, 1.0)

    @property
    def _kept(self) -> list[bool]:
        return [node.hypothesis for node in self.nodes]


def _parents(nodes: Sequence[Node]) -> dict[str, Node]:
    by_name: dict[str, Node] = {}
    parents: dict[str, Node] = {}
    for node in nodes:
        if by_name.setdefault(node.name, node) is not node:
            raise ValueError(f"the node {node.name} is listed twice")
        if not node.height > 0:
            raise ValueError(f"the node {node.name} needs a height above 0. Add ε = {EPSILON}")
        for child in node.children:
            if child in parents:
                raise ValueError(f"{child} is a child of {parents[child].name} and of {node.name}")
            parents[child] = node
    for node in nodes:
        above = _ancestors(node.name, parents)
        if above and above[0].height < node.height:
            raise ValueError(f"the node {node.name} is higher than its parent, {above[0].name}")
    roots = [name for name in by_name if name not in parents]
    if len(roots) != 1:
        raise ValueError(f"a tree has one root, but {', '.join(roots)} all have no parent")
    return parents


def _ancestors(name: str, parents: dict[str, Node]) -> list[Node]:
    line: list[Node] = []
    while name in parents:
        line.append(parents[name])
        name = line[-1].name
        if len(line) > len(parents):
            raise ValueError(f"the node {name} is its own ancestor")
    return line
