"""A fast path for any hypotheses that can be listed, such as those on chips: eight terms at once.

It applies to an averaging learner with a fixed p below 1, and with no near misses, exclusivity or
contrast. Each term has a lane. A set's mass, prior × ratio^n, is built from the binary digits of n,
and a `SumPlan` carries it to the colours. A term with one example is a row of a table.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from huechain.learners.arrays import Bools, Bytes, Counts, Floats, Ints
from huechain.learners.batch import Batch, Results
from huechain.learners.bayes.masses import LARGEST_TOTAL, Masses
from huechain.learners.bayes.sum_plan import (
    SumPlan,
    read_lane,
    store_set,
    sum_groups,
    sum_one,
    sum_plan,
)
from huechain.learners.fast.compiled import inlined, kernel
from huechain.learners.lanes import LANES, aligned, repeat, select
from huechain.learners.spaces.hypotheses import Hypotheses

DIGITS = 8
MOST_EXAMPLES = 2**DIGITS - 1
"""The examples inside a set are counted in a byte."""
_MOST_COLOURS_FOR_A_TABLE = 1000
_FEWEST_FOR_LANES = 3


class SetTables(NamedTuple):
    """Sets are in the order of the plan's slots."""

    plan: SumPlan
    holds: Bytes
    """For each colour and set, 255 if the set holds the colour, and else 0."""
    prior: Floats
    powers: Floats
    """For each binary digit d and set, ratio^(2^d)."""


def byte_masks(sets: Hypotheses, order: Ints) -> Bytes:
    """`SetTables.holds`, for the sets in this order."""
    return np.ascontiguousarray(sets.members()[order].T).view(np.uint8) * np.uint8(255)


class SetSums:
    """Keeps the tables, and sends terms with about as many examples through the lanes together."""

    def __init__(self, masses: Masses, sets: Hypotheses) -> None:
        plan = sum_plan(sets)
        with np.errstate(over="ignore"):
            powers = np.exp(np.outer(2 ** np.arange(DIGITS), masses.log_ratio[plan.order]))
        prior = np.exp(masses.log_prior[plan.order])
        self.tables = SetTables(plan, byte_masks(sets, plan.order.astype(int)), prior, powers)

    def fill(self, batch: Batch, results: Results) -> int:
        wanted, curves = results.wanted, results.curves
        rows = np.flatnonzero(wanted & (batch.heard <= MOST_EXAMPLES))
        if len(rows) < _FEWEST_FOR_LANES:
            for row in rows.tolist():
                wanted[row] = not fill_set_curve(self.tables, batch.counts[row], curves[row])
            return int(np.count_nonzero(wanted))
        rows = rows[batch.heard[rows].argsort(kind="stable")]
        if self._of_one_example is not None:
            single = batch.heard[rows] == 1
            tabled, rows = rows[single], rows[~single]
            curves[tabled] = self._of_one_example[batch.counts[tabled].argmax(axis=1)]
            wanted[tabled] = False
        _fill_rows(self.tables, batch.counts, rows, wanted, curves)
        return int(np.count_nonzero(wanted))

    @cached_property
    def _of_one_example(self) -> Floats | None:
        """The curve of a term that was heard once, for each colour."""
        colours = len(self.tables.holds)
        if colours > _MOST_COLOURS_FOR_A_TABLE:
            return None
        curves, wanted = np.empty((colours, colours)), np.ones(colours, dtype=bool)
        _fill_rows(self.tables, np.eye(colours, dtype=np.int32), np.arange(colours), wanted, curves)
        return None if wanted.any() else curves


@kernel
def count_inside(holds: Bytes, counts: Counts, inside: Bytes) -> int:
    """Count the examples inside each set, and give the number of all. Past 255 the bytes wrap."""
    for index in range(len(inside)):
        inside[index] = 0
    heard = 0
    for colour in range(len(counts)):
        if counts[colour]:
            heard += counts[colour]
            count, row = np.uint8(counts[colour]), holds[colour]
            for index in range(len(inside)):
                inside[index] += row[index] & count
    return heard


@inlined
def _set_lane(inside: Bytes, digit: int, lane: int, lanes: Bytes) -> None:
    """Turn on the lane's bit for each set whose count has this binary digit."""
    digit_bit, lane_bit = np.uint8(1 << digit), np.uint8(1 << lane)
    for index in range(len(inside)):
        lanes[index] |= lane_bit if np.uint8(inside[index] & digit_bit) else np.uint8(0)


@kernel
def _fill_rows(
    tables: SetTables, counts: Counts, rows: Ints, wanted: Bools, curves: Floats
) -> None:
    plan, sets, powers = tables.plan, len(tables.prior), tables.powers
    slots = aligned(len(plan.bounds) * LANES)
    inside, lanes_with = np.empty(sets, np.uint8), np.empty((DIGITS, sets), np.uint8)
    for low in range(0, len(rows), LANES):
        block, digits = rows[low : low + LANES], 0
        for lane in range(len(block)):
            heard = count_inside(tables.holds, counts[block[lane]], inside)
            while heard >> digits:
                for slot in range(sets):
                    lanes_with[digits, slot] = 0
                digits += 1
            for digit in range(digits):
                _set_lane(inside, digit, lane, lanes_with[digit])
        for slot in range(sets):
            mass = repeat(tables.prior[slot])
            for digit in range(digits):
                mass = select(lanes_with[digit, slot], mass * repeat(powers[digit, slot]), mass)
            store_set(plan, slots, slot, mass)
        sum_groups(plan, slots)
        for lane in range(len(block)):
            total = read_lane(plan, slots, LANES, lane, curves[block[lane]])
            wanted[block[lane]] = not total < LARGEST_TOTAL


@kernel
def fill_set_curve(tables: SetTables, counts: Counts, curve: Floats) -> bool:
    """One term's curve, to the last digit as the lanes give it. False if its mass is too large."""
    plan, sets = tables.plan, len(tables.prior)
    slots, inside = np.empty(len(plan.bounds), np.float64), np.empty(sets, np.uint8)
    heard = count_inside(tables.holds, counts, inside)
    if heard > MOST_EXAMPLES:
        return False
    for slot in range(sets):
        slots[slot] = tables.prior[slot]
    for digit in range(DIGITS):
        if heard >> digit:
            powers = tables.powers[digit]
            for slot in range(sets):
                power = powers[slot]
                slots[slot] *= power if inside[slot] >> digit & 1 else 1.0
    sum_one(plan, slots)
    return read_lane(plan, slots, 1, 0, curve) < LARGEST_TOTAL
