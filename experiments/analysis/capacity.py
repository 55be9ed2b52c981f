"""The need under which a naming system carries the most information."""

import numpy as np

from huechain.learners.arrays import Floats


def capacity_achieving_need(system: Floats, tolerance: float = 1e-3) -> Floats:
    """Blahut-Arimoto from a uniform need, until I(colour; term) is within `tolerance` bits of
    the system's capacity."""
    system = system[:, system.any(axis=0)]
    negentropy = (system * np.log2(system, out=np.zeros_like(system), where=system > 0)).sum(axis=1)
    need = np.full(len(system), 1 / len(system))
    while True:
        divergence = negentropy - system @ np.log2(need @ system)
        # The capacity lies between the mean divergence and the greatest.
        if divergence.max() - need @ divergence <= tolerance:
            return need
        need = need * np.exp2(divergence)
        need /= need.sum()
