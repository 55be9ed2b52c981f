"""A fast path for a learner that draws one hypothesis, or takes the best.

It applies with a fixed p below 1, and with no near misses, exclusivity or contrast.
"""

import numpy as np
from numpy.typing import NDArray

from huechain.learners.arrays import Bools, Bytes, Counts, Floats, Ints
from huechain.learners.batch import Batch, Results
from huechain.learners.bayes.masses import Masses
from huechain.learners.bayes.posterior import Posterior
from huechain.learners.bayes.set_sums import MOST_EXAMPLES, byte_masks, count_inside
from huechain.learners.fast.compiled import kernel
from huechain.learners.spaces.set_kernels import choose, private_draw

_LARGEST_LOG = 650.0
_MOST_POWERS = 4_000_000


class DrawnSets:
    """Keeps the mass of each set for each number of examples that cannot overflow."""

    def __init__(self, masses: Masses, posterior: Posterior) -> None:
        sets, decision = posterior.hypotheses, posterior.decision
        depth = int(_LARGEST_LOG / max(masses.log_ratio.max(), 1.0))
        depth = min(depth, MOST_EXAMPLES, _MOST_POWERS // len(sets))
        self._powers = np.exp(np.outer(np.arange(depth + 1), masses.log_ratio))
        self._powers *= np.exp(masses.log_prior)
        self._holds, self._decision = byte_masks(sets, np.arange(len(sets))), decision

    def fill(self, batch: Batch, results: Results) -> int:
        wanted, curves = results.wanted, results.curves
        seeds = np.array(batch.seeds, dtype=np.uint64).repeat(np.diff(batch.first))
        tables = (self._holds, self._powers, self._decision)
        return _fill_rows(*tables, seeds, batch.terms, batch.counts, wanted, curves)


@kernel
def _fill_rows(
    holds: Bytes,
    powers: Floats,
    decision: int,
    seeds: NDArray[np.uint64],
    terms: Ints,
    counts: Counts,
    wanted: Bools,
    curves: Floats,
) -> int:
    inside, mass = np.empty(holds.shape[1], np.uint8), np.empty(holds.shape[1], np.float64)
    left = 0
    for row in range(len(counts)):
        if wanted[row]:
            heard = count_inside(holds, counts[row], inside)
            if heard >= len(powers):
                left += 1
                continue
            for index in range(len(mass)):
                mass[index] = powers[inside[index], index]
            chosen = choose(mass, decision, private_draw(seeds[row], terms[row], heard))
            for colour in range(len(holds)):
                curves[row, colour] = holds[colour, chosen] != 0
            wanted[row] = False
    return left
