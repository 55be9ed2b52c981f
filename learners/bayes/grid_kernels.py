"""The steps of `arc_grid`.

A grid is flat. It has the arc from `start` to `start + i` at `start × step + i`, where `step` is
the length of the model's padded rows.
"""

import math
from typing import NamedTuple

import numpy as np

from huechain.learners.arrays import Bools, Counts, Floats, Ints
from huechain.learners.fast.compiled import inlined, kernel
from huechain.learners.lanes import LANES, aligned, if_above, load, load_one, repeat, store


class GridModel(NamedTuple):
    """The tables have a column for each width."""

    powers: Floats
    """For each n, the mass of an arc that holds n examples."""
    near_misses: Floats
    """For two turns of starts, the factor of an example at hue 0. Without near misses, no rows."""
    log_rival_ratio: float
    contrast: float


@kernel
def fill_rows(
    model: GridModel,
    counts: Counts,
    rivals: Counts,
    owners: Ints,
    rows: Ints,
    wanted: Bools,
    curves: Floats,
) -> None:
    """Fill `rows` in their order. Without exclusivity, `rivals` is empty."""
    hues, step = counts.shape[1], model.powers.shape[1]
    mass, bias = aligned(hues * step), aligned(hues * step)
    for at in range(0, len(mass), LANES):
        store(mass, at, repeat(0.0))
        store(bias, at, repeat(1.0))
    line, listed = aligned(3 * step), np.empty(2 * hues + len(model.powers), np.int64)
    for turn in range(len(rows)):
        row = rows[turn]
        heard = _weigh_examples(model.powers, counts[row], listed, bias, mass)
        if len(model.near_misses):
            _weigh_near_misses(model.near_misses, counts[row], listed, mass)
        if len(rivals):
            _weigh_rivals(model.log_rival_ratio, rivals[row], step, line, mass)
        wanted[row] = not _average(mass, step, line, curves[row]) > 0
        if model.contrast and turn + 1 < len(rows):
            if owners[rows[turn + 1]] != owners[row]:
                for at in range(0, len(bias), LANES):
                    store(bias, at, repeat(1.0))
            elif heard:
                _contrast_with(curves[row], model.contrast, step, line, bias)


@inlined
def _weigh_examples(
    powers: Floats, counts: Counts, listed: Ints, bias: Floats, mass: Floats
) -> bool:
    """Set each mass to bias × power, and say whether there is any example.

    From one example to the next, a row of the grid is a stretch of one row of `powers`. What the
    lanes write past a stretch is overwritten by the next.
    """
    hues, step, distinct = len(counts), powers.shape[1], 0
    for hue in range(hues):
        listed[distinct] = hue
        distinct += counts[hue] != 0
    for index in range(distinct):
        listed[distinct + index] = listed[index] + hues
    passed = 0
    for start in range(hues):
        row, low, n = start * step, 0, 0
        for index in range(passed, passed + distinct):
            hue = listed[np.uint64(index)]
            for i in range(low, hue - start, LANES):
                store(mass, row + i, load(bias, row + i) * load(powers, n * step + i))
            low = hue - start
            n += counts[np.uint64(hue if hue < hues else hue - hues)]
        for i in range(low, hues, LANES):
            store(mass, row + i, load(bias, row + i) * load(powers, n * step + i))
        passed += counts[start] != 0
    return distinct > 0


@inlined
def _weigh_near_misses(factors: Floats, counts: Counts, listed: Ints, mass: Floats) -> None:
    """Each example multiplies the grid by that of hue 0, turned to its own hue."""
    hues, step, heard = len(counts), factors.shape[1], 0
    for hue in range(hues):
        for _ in range(counts[hue]):
            listed[heard] = (hues - hue) * step
            heard += 1
    for start in range(hues):
        for at in range(start * step, start * step + hues, 2 * LANES):
            # Two products at a time, so that a multiplication need not wait for the last.
            left, right = load(mass, at), load(mass, at + LANES)
            for example in range(heard):
                left *= load(factors, listed[example] + at)
                right *= load(factors, listed[example] + at + LANES)
            store(mass, at, left)
            store(mass, at + LANES, right)


@inlined
def _weigh_rivals(log_ratio: float, rivals: Counts, step: int, line: Floats, mass: Floats) -> None:
    """An arc's factor is the quotient of a running product at its two ends."""
    hues, product = len(rivals), 1.0
    for hue in range(hues):
        if rivals[hue]:
            product *= math.exp(log_ratio * rivals[hue])
        line[hue] = product
    for hue in range(hues + LANES):
        line[hues + hue] = line[hue] * product
    for start in range(hues):
        before, row = repeat(1 / line[start - 1] if start else 1.0), start * step
        for i in range(0, hues, LANES):
            store(mass, row + i, load(mass, row + i) * (load(line, start + i) * before))


@inlined
def _average(mass: Floats, step: int, line: Floats, curve: Floats) -> float:
    """Fill `curve` with each hue's part of the mass, and give the total. It only ever adds.

    Going round the starts, `line[i]` has the mass of the arcs begun so far that end i hues ahead.
    """
    hues, total = len(curve), 0.0
    for i in range(0, step, LANES):
        store(line, i, repeat(0.0))
    for start in range(hues):
        over = repeat(0.0)
        for i in range(0, hues, LANES):
            ending = load(line, i + 1) + load(mass, start * step + i)
            store(line, i, ending)
            over += ending
        store(line, step, over)
        summed = 0.0
        for lane in range(LANES):
            summed += load_one(line, step + lane)
        curve[start] = summed
        total += line[0]
    # The arcs that are left run on past the last hue.
    wrapping = 0.0
    for hue in range(hues - 2, -1, -1):
        wrapping += line[hue + 1]
        curve[hue] += wrapping
    total += wrapping
    for hue in range(hues):
        curve[hue] = curve[hue] / total if curve[hue] < total else 1.0
    return total


@inlined
def _contrast_with(curve: Floats, contrast: float, step: int, line: Floats, bias: Floats) -> None:
    """Lower each arc's bias to 1 − contrast × its Jaccard overlap with the hues above a half."""
    hues, meant = len(curve), 0.0
    for hue in range(hues):
        meant += curve[hue] > 0.5
        line[hue] = meant
    for hue in range(hues + LANES):
        line[hues + hue] = line[hue] + meant
    for lane in range(LANES):
        line[3 * step - LANES + lane] = meant + lane + 1
    for start in range(hues):
        before, row = repeat(line[start - 1] if start else 0.0), start * step
        both_sizes = load(line, 3 * step - LANES)
        for i in range(0, hues, LANES):
            shared, earlier = load(line, start + i) - before, load(bias, row + i)
            lowered = repeat(1.0) - repeat(contrast) * (shared / (both_sizes - shared))
            store(bias, row + i, if_above(earlier, lowered, lowered, earlier))
            both_sizes += repeat(LANES)
