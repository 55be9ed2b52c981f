"""The fast paths on the hue circle, in time that grows as hues × examples and not as the arcs.

An arc that holds n examples has the mass prior × ratio^n. So all the arcs with the same first and
last example are summed at once, as differences of `arc_tables`. The differences keep relative
accuracy: what is taken away is never more than the mass of longer arcs that count towards the same
membership.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from huechain.learners.arrays import Bools, Counts, Floats, Ints
from huechain.learners.base import Blueprint
from huechain.learners.bayes.likelihood import RELIABILITY_GRID
from huechain.learners.fast.arc_tables import (
    ArcTables,
    arc_tables,
    floats_for_each_n,
    real_arc_tables,
)
from huechain.learners.fast.batch import Batch, log_of_prior, log_ratios
from huechain.learners.fast.compiled import lean_inlined, lean_kernel
from huechain.learners.fast.lanes import LANES, load, load_one, store
from huechain.learners.fast.twins import on_even_arcs

_MOST_FLOATS = 4_000_000
_MOST_FLOATS_IF_EVEN = 16_000_000
"""On a very large circle, deeper tables take far less memory than listing every arc would."""
_FIRST_DEPTH = 16
_LEAST_TOTAL, _LARGEST_TOTAL = 1e-10, 1e300
"""The sums use no logarithms, and pass on a term whose mass is outside these."""
_SCALE_STEP = math.log(_LARGEST_TOTAL) - 10
_MOST_SCALES = 8

# The rows of `marks`. Distinct hues are listed for two turns, after the last of the turn before.
_AT, _HEARD, _FROM, _TO = range(4)
# The rows of `sums`.
_CROSSING, _OVERCOUNT, _STARTING, _LINE = range(4)


class ArcSums:
    """Keeps the tables, and deepens them when a term has more examples than any before.

    `build(depth, log_scale)` makes tables whose masses are divided by exp(log_scale).
    """

    def __init__(self, build: Callable[[int, float], ArcTables], hues: int, even: bool) -> None:
        self._build = build
        most_floats = _MOST_FLOATS_IF_EVEN if even else _MOST_FLOATS
        self.most_examples = most_floats // floats_for_each_n(hues, even) - 1
        self._scales = _MOST_SCALES if even else 1
        self._tables: dict[int, ArcTables] = {}

    def tables(self, examples: int, scale: int = 0) -> ArcTables:
        """Tables for so many examples, or for as many as fit. Each `scale` has smaller masses."""
        tables, examples = self._tables.get(scale), min(examples, self.most_examples)
        if tables is None or tables.depth < examples:
            depth = min(max(_FIRST_DEPTH, 5 * examples // 4), self.most_examples)
            tables = self._tables[scale] = self._build(depth, scale * _SCALE_STEP)
        return tables

    def fill(self, batch: Batch, log_totals: Floats | None = None) -> int:
        """It can also note the log of each row's total mass."""
        log_totals = np.empty(len(batch.terms)) if log_totals is None else log_totals
        marks, sums = scratch_for(batch.counts.shape[1])
        rest = (marks, sums, batch.counts, batch.wanted, batch.curves, log_totals)
        left = _fill_rows(self.tables(0), 0.0, *rest)
        for scale in range(self._scales):
            if not left:
                break
            within_reach = batch.heard[batch.wanted & (batch.heard <= self.most_examples)]
            if len(within_reach):
                tables = self.tables(int(within_reach.max()), scale)
                left = _fill_rows(tables, scale * _SCALE_STEP, *rest)
        return left


def for_bayes(blueprint: Blueprint, p: float | None = None) -> ArcSums:
    """The sums of a Bayesian learner, at its own reliability or at `p`."""
    settings, hues = blueprint.settings, blueprint.space.size
    p = settings.reliability if p is None else p
    if on_even_arcs(blueprint):
        # One arc of each width stands for all, which spares listing them.
        sizes = np.arange(1, hues + 1) / hues
        prior = sizes**settings.width_bias
    else:
        prior, sizes = blueprint.shared.hypotheses.prior, blueprint.shared.likelihood.sizes
    logs = np.array([log_of_prior(prior), log_ratios(settings, sizes, p)]).reshape(2, hues, -1)
    even = bool((logs == logs[:, :, :1]).all())
    log_prior, log_ratio = settings.exponent * (logs[:, :, :1] if even else logs)
    return ArcSums(partial(arc_tables, log_prior, log_ratio, p == 1), hues, even)


def for_continuous(blueprint: Blueprint) -> ArcSums:
    """The sums of the learner on real arcs."""
    settings, hues = blueprint.settings, blueprint.space.size
    build = partial(real_arc_tables, hues, settings.reliability, settings.min_width / hues)
    return ArcSums(build, hues, even=True)


class ArcMixture:
    """For `reliability = "infer"`: the mean of the curves for each p, by the belief in that p."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._sums = [for_bayes(blueprint, p) for p in RELIABILITY_GRID.tolist()]

    def fill(self, batch: Batch) -> int:
        log_totals = np.zeros((len(self._sums), len(batch.terms)))
        curves = np.zeros((len(self._sums), *batch.counts.shape))
        wanted = np.tile(batch.wanted, (len(self._sums), 1))
        for index, sums in enumerate(self._sums):
            sums.fill(batch._replace(wanted=wanted[index], curves=curves[index]), log_totals[index])
        belief = np.exp(batch.log_belief(np.where(wanted, 0, log_totals).T))
        # The belief rests on all of a learner's terms, so one that is left leaves them all.
        done = batch.wanted & (batch.summed_by_learner(wanted.sum(axis=0)) == 0)
        batch.curves[done] = np.minimum(np.einsum("rp,prc->rc", belief, curves)[done], 1)
        batch.wanted[done] = False
        return int(np.count_nonzero(batch.wanted))


def scratch_for(hues: int) -> tuple[Ints, Floats]:
    """The `marks` and `sums` that the kernels work in."""
    length = 2 * hues + 2 + LANES
    return np.empty((4, length), np.int64), np.empty((4, length))


@lean_kernel
def _fill_rows(
    tables: ArcTables,
    log_scale: float,
    marks: Ints,
    sums: Floats,
    counts: Counts,
    wanted: Bools,
    curves: Floats,
    log_totals: Floats,
) -> int:
    left = 0
    for row in range(len(counts)):
        if wanted[row]:
            total = fill_arc_curve(tables, marks, sums, counts[row], curves[row])
            wanted[row], log_totals[row] = total == 0, log_scale + math.log(total)
            left += wanted[row]
    return left


@lean_inlined
def fill_arc_curve(
    tables: ArcTables, marks: Ints, sums: Floats, counts: Counts, curve: Floats
) -> float:
    """Dowman's equations 9 and 16 for one term. Give its total mass, or 0 if the tables cannot."""
    hues = len(counts)
    k = _mark_examples(counts, tables.row_step, tables.n_step, marks)
    if k == 0:
        # Every arc either holds hue 0 or lies between its two ends.
        total = tables.at_hue[0] + tables.between[hues]
        for hue in range(hues):
            curve[hue] = tables.at_hue[hue] / total
        return float(total)
    if marks[_HEARD, k] > tables.depth * tables.n_step:
        return 0.0
    total = _sum_blocks(tables, marks, k, sums)
    if not _LEAST_TOTAL < total < _LARGEST_TOTAL:
        return 0.0
    for gap in range(1, k + 1):
        _fill_gap(tables, marks, k, gap, hues, sums)
    # The line runs from the hue after the last example, round to that example.
    line, last = sums[_LINE], marks[_AT, 0]
    for hue in range(hues):
        share = load_one(line, hue + hues if hue <= last else hue) / total
        curve[hue] = share if share < 1 else 1.0
    return float(total)


@lean_inlined
def _mark_examples(counts: Counts, row_step: int, n_step: int, marks: Ints) -> int:
    """List the distinct hues that were heard, and give their number, k.

    For each, `marks` gets its place on the unrolled circle, the examples so far times `n_step`, and
    what to add to an end or a start to find `cover` from it, or up to it.
    """
    hues, k = len(counts), 0
    for hue in range(hues):
        marks[_AT, np.uint64(k + 1)] = hue
        k += counts[hue] != 0
    if k == 0:
        return 0
    marks[_AT, 0], marks[_HEARD, 0] = marks[_AT, k], 0
    for i in range(1, k + 1):
        hue = marks[_AT, i]
        marks[_HEARD, i] = marks[_HEARD, i - 1] + counts[hue] * n_step
        marks[_AT, i] = hue + hues
        marks[_FROM, i] = hue * row_step - (hue + hues)
        marks[_TO, i] = n_step // 2 + hue * row_step - hue
    marks[_FROM, 0] = marks[_FROM, k] + hues
    for i in range(1, k + 1):
        marks[_HEARD, k + i] = marks[_HEARD, k] + marks[_HEARD, i]
        marks[_AT, k + i] = marks[_AT, i] + hues
        marks[_FROM, k + i] = marks[_FROM, i] - hues
        marks[_TO, k + i] = marks[_TO, i] - hues
    return k


@lean_inlined
def _sum_blocks(tables: ArcTables, marks: Ints, k: int, sums: Floats) -> float:
    """Sum the arcs by their first and last example, and give the mass of all arcs.

    For the gap before each example, `sums` gets the mass that crosses it, the mass that starts in
    it, and what `_fill_gap` would count twice, since it sums arcs that may also cross the gap.
    """
    cover, total = tables.cover, 0.0
    at, heard, start = marks[_AT], marks[_HEARD], marks[_FROM]
    crossing, overcount = sums[_CROSSING], sums[_OVERCOUNT]
    for gap in range(2 * k + 1):
        crossing[gap] = overcount[gap] = 0.0
    for first in range(1, k + 1):
        own, earlier = start[first] - heard[first - 1], start[first - 1] - heard[first - 1]
        last = first + k - 1
        reaching, too_early = load_one(cover, own + heard[last] + at[last]), 0.0
        for back in range(k - 1):
            i = np.uint64(last - back)
            before = np.uint64(last - back - 1)
            crossing[i] += reaching
            if not tables.reliable:
                end, beyond = heard[before] + at[before], heard[before] + at[i]
                longer, longest = load_one(cover, own + beyond), load_one(cover, earlier + beyond)
                early = load_one(cover, earlier + end) - longest
                reaching += (load_one(cover, own + end) - longer) - early
                too_early += early
                overcount[i] += longer - longest
        overcount[first] += too_early
        sums[_STARTING, first] = reaching
        total += reaching
        if not tables.reliable:
            total += load_one(tables.between, start[first - 1] + at[first])
    return total


@lean_inlined
def _fill_gap(tables: ArcTables, marks: Ints, k: int, gap: int, hues: int, sums: Floats) -> None:
    """Put on the line the mass over each hue after example `gap − 1`, up to example `gap`."""
    cover, line = tables.cover, sums[_LINE]
    at, heard, start, end = marks[_AT], marks[_HEARD], marks[_FROM], marks[_TO]
    crossed = sums[_CROSSING, gap] + sums[_CROSSING, gap + k]
    level = crossed - (sums[_OVERCOUNT, gap] + sums[_OVERCOUNT, gap + k])
    if not tables.reliable:
        level += load_one(cover, start[gap - 1] + at[gap])
    behind = gap - 1 + k
    for hue in range(at[gap - 1] + 1, at[gap], LANES):
        # Arcs that start in the gap at or before the hue, and arcs that end in it at or after it.
        ahead, back = hue - heard[gap - 1], hue + hues + heard[behind]
        starting = load(cover, ahead + heard[behind] + end[behind])
        ending = load(cover, back - heard[gap - 1] + start[gap])
        if not tables.reliable:
            for step in range(k - 1):
                i, after = np.uint64(gap + step), np.uint64(gap + step + 1)
                row = ahead + heard[i]
                starting += load(cover, row + end[i]) - load(cover, row + end[after])
                row = back - heard[i]
                ending += load(cover, row + start[after]) - load(cover, row + start[i])
            # Arcs that hold no example.
            starting += load(tables.at_hue, hue) - load(cover, hue + end[gap])
            ending = ending - load(cover, hue + start[gap - 1])
        store(line, hue, level + (starting + ending))
    line[at[gap]] = crossed + sums[_STARTING, gap]
