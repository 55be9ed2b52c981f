"""A fast path for `reliability = "infer"` that serves all twenty values of p in two passes.

It applies where `mixture` does, to a learner none of whose terms has more than about 60 examples.
A set that holds n examples has the mass prior × (1 + odds × gain)^n, where odds = p/(1 − p), and
the gain is 1/size, or 2 under weak sampling. By the binomial theorem that is

    Σ over j of  odds^j × prior × C(n, j) × gain^j,

in which p and the set are apart. One pass sums over the sets for each j, which gives the belief in
p. The other sums over j for each set. Every term of both sums is positive.
"""

import numpy as np

from huechain.learners.arrays import Floats
from huechain.learners.batch import Batch, Results
from huechain.learners.bayes.likelihood import RELIABILITY_GRID
from huechain.learners.bayes.mixture import belief_in_reliability
from huechain.learners.bayes.posterior import Posterior
from huechain.learners.bayes.settings import CommonSettings
from huechain.learners.bayes.sum_plan import (
    SumPlan,
    read_lane,
    set_total,
    start_totals,
    store_set,
    sum_groups,
    sum_plan,
)
from huechain.learners.fast.compiled import kernel
from huechain.learners.lanes import LANES, load, load_one, repeat, store

_LARGEST_LOG = 600.0


class BinomialSums:
    """Keeps each set's prior and gain, in the order of the plan's slots."""

    def __init__(self, posterior: Posterior, settings: CommonSettings) -> None:
        plan, odds = sum_plan(posterior.hypotheses), RELIABILITY_GRID / (1 - RELIABILITY_GRID)
        gains = 1 / posterior.likelihood.sizes[plan.order]
        if settings.sampling == "weak":
            gains.fill(2)
        self._sets = (plan, posterior.prior[plan.order] / posterior.prior.max(), gains)
        self._most = int(_LARGEST_LOG / np.log1p(odds.max() * gains.max()))
        self._odds_powers = odds ** np.arange(self._most + 1)[:, None]

    def fill(self, batch: Batch, results: Results) -> int:
        too_many = batch.summed_by_learner((batch.heard > self._most).astype(int))
        rows = np.flatnonzero(results.wanted & (too_many == 0))
        if not len(rows):
            return int(np.count_nonzero(results.wanted))
        rows = rows[batch.heard[rows].argsort()]
        counts, lengths = batch.counts[rows].astype(float), batch.heard[rows] + 1
        blocks = [slice(low, low + LANES) for low in range(0, len(rows), LANES)]
        slots, powers = self._sets[0].lane_slots(), self._odds_powers[: lengths[-1]]

        by_j = np.zeros((len(rows), len(powers)))
        for block in blocks:
            _sum_over_sets(*self._sets, slots, counts[block], lengths[block][-1], by_j[block])
        totals = np.ones((len(batch.terms), len(RELIABILITY_GRID)))
        totals[rows] = (by_j[:, :, None] * powers).sum(axis=1)
        shares = (belief_in_reliability(batch, np.log(totals)) / totals)[rows]
        weights = (shares[:, None, :] * powers).sum(axis=2)
        weights[np.arange(len(powers)) >= lengths[:, None]] = 0

        curves = np.empty(counts.shape)
        for block in blocks:
            length = lengths[block][-1]
            _sum_over_j(*self._sets, slots, counts[block], length, weights[block], curves[block])
        results.curves[rows], results.wanted[rows] = curves, False
        return int(np.count_nonzero(results.wanted))


@kernel
def _sum_over_sets(
    plan: SumPlan,
    prior: Floats,
    gains: Floats,
    slots: Floats,
    counts: Floats,
    length: int,
    by_j: Floats,
) -> None:
    """For up to eight terms and each j below `length`, sum prior × C(n, j) × gain^j."""
    start_totals(plan, counts, slots)
    sums, inverses = np.zeros(length * LANES), 1 / np.arange(1, length + 1)
    for slot in range(len(prior) - 1, -1, -1):
        left, part = set_total(plan, slots, slot), repeat(load_one(prior, slot))
        gain = repeat(load_one(gains, slot))
        for j in range(length):
            store(sums, j * LANES, load(sums, j * LANES) + part)
            part *= left * (gain * repeat(load_one(inverses, j)))
            left = left - repeat(1.0)
    for lane in range(len(counts)):
        for j in range(length):
            by_j[lane, j] = sums[j * LANES + lane]


@kernel
def _sum_over_j(
    plan: SumPlan,
    prior: Floats,
    gains: Floats,
    slots: Floats,
    counts: Floats,
    length: int,
    weights: Floats,
    curves: Floats,
) -> None:
    """Average the sets by the mass prior × Σ over j of weight(j) × C(n, j) × gain^j."""
    start_totals(plan, counts, slots)
    for slot in range(len(prior) - 1, -1, -1):
        set_total(plan, slots, slot)
    in_lanes, inverses = np.zeros(length * LANES), 1 / np.arange(1, length + 1)
    for lane in range(len(counts)):
        for j in range(length):
            in_lanes[j * LANES + lane] = weights[lane, j]
    for slot in range(len(prior)):
        left, part = load(slots, slot * LANES), repeat(1.0)
        gain, mass = repeat(gains[slot]), repeat(0.0)
        for j in range(length):
            mass += part * load(in_lanes, j * LANES)
            part *= left * (gain * repeat(load_one(inverses, j)))
            left = left - repeat(1.0)
        store_set(plan, slots, slot, mass * repeat(prior[slot]))
    sum_groups(plan, slots)
    for lane in range(len(counts)):
        read_lane(plan, slots, LANES, lane, curves[lane])
