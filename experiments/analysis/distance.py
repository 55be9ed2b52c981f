"""How far apart naming systems are: gNID, and variation of information."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from huechain.experiments.analysis.efficiency import entropies, mutual_information
from huechain.experiments.analysis.systems import modal_system
from huechain.experiments.pools import usable_cores
from huechain.learners.arrays import Floats

_SYSTEMS_AT_ONCE = 32
_MOST_IN_DOUBLE_PRECISION = 1000


class Distances:
    """The distances from any system to each of `references`, under one need."""

    def __init__(self, references: Sequence[Floats], need: Floats) -> None:
        self._references, self._need = references, need
        self._soft = _SideBySide(references, need)

    def gnid(self, system: Floats) -> Floats:
        """1 − I(W;V) / max(I(W;W′), I(V;V′)), of Zaslavsky et al. (2018).

        It is NaN where neither system says anything about the colour.
        """
        return np.asarray(_SideBySide([system], self._need).gnids(self._soft)[0])

    def variation_of_information(self, system: Floats) -> Floats:
        """H(W|V) + H(V|W) in bits, between the modal maps."""
        own = _SideBySide([modal_system(system)], self._need)
        joint = own.joint_entropies(self._modal)[0]
        return _snapped(2 * joint - own.entropy - self._modal.entropy)

    @cached_property
    def _modal(self) -> "_SideBySide":
        return _SideBySide([modal_system(system) for system in self._references], self._need)


def gnids_between(systems: Sequence[Floats], others: Sequence[Floats], need: Floats) -> Floats:
    """The gNID of each of `systems` (rows) to each of `others`.

    A system with no word counts as one with a single word, since leaving it out would reward a
    language for dying. Two systems that both say nothing of the colour are alike.
    """
    columns = _blocks(others, need)
    rows = [[block.gnids(other) for other in columns] for block in _blocks(systems, need)]
    return np.asarray(np.nan_to_num(np.block(rows), copy=False))


def gnids_within(systems: Sequence[Floats], need: Floats) -> Floats:
    """As `gnids_between` a set and itself, for half the work.

    A large set has millions of pairs. Single precision halves their cost again, and moves a gNID
    by about a millionth.
    """
    is_large = len(systems) > _MOST_IN_DOUBLE_PRECISION
    precision = np.float32 if is_large else float
    blocks = _blocks(systems, need, precision)
    places = [slice(n * _SYSTEMS_AT_ONCE, (n + 1) * _SYSTEMS_AT_ONCE) for n in range(len(blocks))]
    found = np.empty((len(systems), len(systems)), precision)

    def fill(one: int) -> None:
        for other in range(one + 1):
            gnids = np.nan_to_num(blocks[one].gnids(blocks[other]))
            found[places[one], places[other]], found[places[other], places[one]] = gnids, gnids.T

    if is_large:
        # Threads of our own share out the logarithms too, and not only the products.
        with threadpool_limits(1), ThreadPoolExecutor(usable_cores()) as threads:
            list(threads.map(fill, range(len(blocks))))
    else:
        for one in range(len(blocks)):
            fill(one)
    return found


def _blocks(
    systems: Sequence[Floats], need: Floats, precision: type = float
) -> list["_SideBySide"]:
    worded = [system if system.shape[1] else np.ones((len(system), 1)) for system in systems]
    return [
        _SideBySide(worded[first : first + _SYSTEMS_AT_ONCE], need, precision)
        for first in range(0, len(worded), _SYSTEMS_AT_ONCE)
    ]


class _SideBySide:
    """Several systems' terms as the rows of one matrix, so that one product serves them all."""

    def __init__(self, systems: Sequence[Floats], need: Floats, precision: type = float) -> None:
        # Each side of a product brings the root of the need.
        self._terms: Floats = np.ascontiguousarray(np.hstack(systems).T * np.sqrt(need), precision)
        sizes = [system.shape[1] for system in systems]
        self._owners: Floats = np.repeat(np.eye(len(systems), dtype=precision), sizes, axis=1)
        self.entropy = np.array([entropies(need @ system) for system in systems])
        self._information = _snapped(
            np.array([mutual_information((system.T * need) @ system) for system in systems])
        )

    def joint_entropies(self, other: "_SideBySide") -> Floats:
        """H(W,V) for each of these systems (rows) and each of the other's."""
        joint = self._terms @ other._terms.T
        logs = np.maximum(joint, np.finfo(joint.dtype).tiny)
        joint *= np.log2(logs, out=logs)
        return -np.asarray(self._owners @ joint @ other._owners.T, float)

    def gnids(self, other: "_SideBySide") -> Floats:
        shared = _snapped(self.entropy[:, None] + other.entropy - self.joint_entropies(other))
        most = np.maximum(self._information[:, None], other._information)
        return _snapped(1 - shared / np.where(most > 0, most, np.nan))


def _snapped(values: Floats) -> Floats:
    """Turn what is only rounding error into 0."""
    return np.where(np.abs(values) < 1e-12, 0, values)
