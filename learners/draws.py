"""Draws that are private to one learner, so that looking at an agent never changes a run."""

import numpy as np
from numpy.typing import ArrayLike

from huechain.learners.arrays import Floats


def private_draw(seed: ArrayLike, first: ArrayLike, second: ArrayLike) -> Floats:
    """A number in [0, 1) that is fixed by a learner's seed and two whole numbers.

    It is the mix of SplitMix64 (Steele, Lea & Flood, 2014). Arrays broadcast.
    """
    state = np.asarray(seed).astype(np.uint64)
    with np.errstate(over="ignore"):
        for part in (first, second):
            state = state + (np.asarray(part) + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
            state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            state = state ^ (state >> np.uint64(31))
    return np.asarray((state >> np.uint64(11)) / 2.0**53)
