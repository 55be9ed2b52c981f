"""The steps of `log_sums`, each a pass over every set for eight terms.

`logs` has each set's log mass in lanes, and `sums` is room to work in. Both are laid out as the
plan's slots. `values` has a row for each lane and a column for each colour.
"""

import math

import numpy as np

from huechain.learners.arrays import Floats
from huechain.learners.bayes.sum_plan import (
    SumPlan,
    read_lane,
    set_total,
    start_totals,
    store_set,
    sum_groups,
)
from huechain.learners.fast.compiled import kernel
from huechain.learners.lane_maths import exp
from huechain.learners.lanes import LANES, if_above, load, load_one, repeat, store


@kernel
def start_from_prior(log_prior: Floats, logs: Floats) -> None:
    for slot in range(len(log_prior)):
        store(logs, slot * LANES, repeat(log_prior[slot]))


@kernel
def add_totals(plan: SumPlan, sums: Floats, values: Floats, weights: Floats, logs: Floats) -> None:
    """Add each set's weight times the total of `values` over its colours."""
    start_totals(plan, values, sums)
    for slot in range(len(weights) - 1, -1, -1):
        added = repeat(load_one(weights, slot)) * set_total(plan, sums, slot)
        store(logs, slot * LANES, load(logs, slot * LANES) + added)


@kernel
def add_multiple(row: Floats, times: float, sums: Floats) -> None:
    for index in range(len(row)):
        sums[index] += times * row[index]


@kernel
def add_rows(rows: Floats, logs: Floats) -> None:
    """Add to the lanes a row of log factors for each, with a column for each set."""
    for slot in range(rows.shape[1]):
        for lane in range(LANES):
            logs[slot * LANES + lane] += rows[lane, slot]


@kernel
def keep_fewest_misses(plan: SumPlan, sums: Floats, values: Floats, logs: Floats) -> None:
    """Rule out all the sets but those, among the possible, with the least total of `values`."""
    start_totals(plan, values, sums)
    fewest, never = repeat(math.inf), repeat(-math.inf)
    for slot in range(len(plan.order) - 1, -1, -1):
        misses = set_total(plan, sums, slot)
        misses = if_above(load(logs, slot * LANES), never, misses, repeat(math.inf))
        fewest = if_above(fewest, misses, misses, fewest)
    allowed = fewest + repeat(1e-9)
    for at in range(0, len(plan.order) * LANES, LANES):
        store(logs, at, if_above(load(sums, at), allowed, never, load(logs, at)))


@kernel
def average(plan: SumPlan, logs: Floats, curves: Floats) -> Floats:
    """Fill a curve for each lane, and give its log total mass. This uses `logs` up."""
    top = repeat(-math.inf)
    for at in range(0, len(plan.order) * LANES, LANES):
        top = if_above(load(logs, at), top, load(logs, at), top)
    for at in range(0, len(plan.order) * LANES, LANES):
        store(logs, at, exp(load(logs, at) - top))
    for slot in range(len(plan.order)):
        store_set(plan, logs, slot, load(logs, slot * LANES))
    sum_groups(plan, logs)
    log_totals = np.empty(LANES, np.float64)
    store(log_totals, 0, top)
    for lane in range(len(curves)):
        log_totals[lane] += math.log(read_lane(plan, logs, LANES, lane, curves[lane]))
    return log_totals[: len(curves)]
