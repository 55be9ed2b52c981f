"""The twin of `learners/draws.py`, for kernels to call."""

import numpy as np

from huechain.learners.fast.compiled import inlined


@inlined
def private_draw(seed: int, first: int, second: int) -> float:
    state = np.uint64(seed)
    for part in (first, second):
        state += np.uint64(part + 1) * np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return float(state >> np.uint64(11)) / 2.0**53
