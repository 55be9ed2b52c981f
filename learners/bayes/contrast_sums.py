"""A fast path for lexical contrast, wherever `log_sums` applies.

A term's prior depends on the terms that its learner heard earlier. So here a lane is a learner's,
and eight learners go through their terms in step, each in the order in which it heard them.
"""

import numpy as np

from huechain.learners.arrays import Floats
from huechain.learners.batch import Batch, Results
from huechain.learners.bayes.log_kernels import start_from_prior
from huechain.learners.bayes.log_sums import LogSums
from huechain.learners.bayes.posterior import Posterior
from huechain.learners.bayes.settings import CommonSettings
from huechain.learners.bayes.sum_plan import SumPlan, set_total, start_totals
from huechain.learners.fast.compiled import kernel
from huechain.learners.lane_maths import log
from huechain.learners.lanes import LANES, if_above, load, load_one, repeat, store


class ContrastSums:
    """Gives `LogSums` one term of each learner at a time, with the prior that is left to it."""

    def __init__(self, posterior: Posterior, settings: CommonSettings, p: float) -> None:
        self._sums, self._settings = LogSums(posterior, settings, p), settings
        sets = posterior.hypotheses
        self._widths = sets.totals(np.ones(sets.n_colours))[self._sums.plan.order]

    def fill(self, batch: Batch, results: Results) -> int:
        plan, log_prior, rivals = self._sums.plan, self._sums.log_prior, self._sums.rivals(batch)
        sums, logs, overlaps = plan.lane_slots(), plan.lane_slots(), plan.lane_slots()
        model = (log_prior, self._widths, self._settings.contrast, self._settings.exponent)
        in_order_heard = batch.in_order_heard()
        lengths = np.diff(batch.first)
        # With the longest lexicons first, the lanes that are still in use are the first ones.
        learners = np.unique(batch.owners()[results.wanted])
        learners = learners[(-lengths[learners]).argsort()]
        for low in range(0, len(learners), LANES):
            block = learners[low : low + LANES]
            start_from_prior(log_prior, logs)
            overlaps.fill(0)
            for turn in range(lengths[block[0]]):
                rows = in_order_heard[batch.first[block[lengths[block] > turn]] + turn]
                self._sums.fill_block(batch, rivals, rows, sums, logs, results)
                if turn + 1 < lengths[block[0]]:
                    meanings = (results.curves[rows] > 0.5) & (batch.heard[rows, None] > 0)
                    _next_prior(plan, sums, meanings.astype(float), *model, overlaps, logs)
        return int(np.count_nonzero(results.wanted))


@kernel
def _next_prior(
    plan: SumPlan,
    sums: Floats,
    meanings: Floats,
    log_prior: Floats,
    widths: Floats,
    contrast: float,
    exponent: float,
    overlaps: Floats,
    logs: Floats,
) -> None:
    """Bring each set's largest Jaccard overlap up to date, and put its log prior in `logs`."""
    start_totals(plan, meanings, sums)
    meant = np.zeros(LANES)
    for lane in range(len(meanings)):
        for colour in range(meanings.shape[1]):
            meant[lane] += meanings[lane, colour]
    for slot in range(len(widths) - 1, -1, -1):
        shared, earlier = set_total(plan, sums, slot), load(overlaps, slot * LANES)
        overlap = shared / (repeat(load_one(widths, slot)) + load(meant, 0) - shared)
        overlap = if_above(overlap, earlier, overlap, earlier)
        store(overlaps, slot * LANES, overlap)
        bias = repeat(exponent) * log(repeat(1.0) - repeat(contrast) * overlap)
        store(logs, slot * LANES, repeat(load_one(log_prior, slot)) + bias)
