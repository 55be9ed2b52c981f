"""The tables from which `arc_sums` adds up whole blocks of arcs at once.

`cover(n, start, end)` is the mass of all the arcs that contain the hues from `start` to `end`, if
each of them held n examples. Where the arcs of one width are all alike ("even" arcs), it depends
only on `end − start`, and one row of a table serves every hue.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from huechain.learners.arrays import Floats
from huechain.learners.continuous.integrals import NEAR_0, Integrals
from huechain.learners.fast.lanes import LANES

_FLOATS_IN_A_BLOCK = 40_000


class ArcTables(NamedTuple):
    """Flat arrays, whose rows have spare floats at the end, so that lanes can overrun them."""

    cover: Floats
    """For each n, a row for each start, by rising end; then a row for each end, by rising start."""
    at_hue: Floats
    """`cover(0, hue, hue)`, for two turns of the circle."""
    between: Floats
    """A row for each hue: the mass of the empty arcs between it and the hue so much further on."""
    row_step: int
    """The distance from one hue's row to the next one's, which is 0 for even arcs."""
    n_step: int
    """The distance from the rows for one n to those for the next."""
    depth: int
    """The largest n."""
    reliable: bool
    """Whether p = 1, so that an arc has mass only if it holds every example."""


def floats_for_each_n(hues: int, even: bool) -> int:
    return 2 * (hues + 1 + LANES) * (1 if even else hues)


def arc_tables(
    log_prior: Floats, log_ratio: Floats, reliable: bool, depth: int, log_scale: float
) -> ArcTables:
    """An arc that holds n examples has the mass prior × ratio^n.

    The logs have a row for each width, and a column for each start or one for all. Masses that
    overflow are left infinite: they matter only if so narrow an arc really holds so many examples.
    """
    log_prior = log_prior - log_scale
    # Many values of n at once spare the calls, and blocks of them spare the memory.
    step = max(1, _FLOATS_IN_A_BLOCK // log_ratio.size)
    blocks = np.split(np.arange(depth + 1), range(step, depth + 1, step))
    with np.errstate(over="ignore"):
        masses = (np.exp(log_prior[:, :, None] + ns * log_ratio[:, :, None]) for ns in blocks)
        covers = (np.moveaxis(_containing(mass), 2, 0) for mass in masses)
        return _laid_out(covers, _contained(np.exp(log_prior)), depth, reliable)


def real_arc_tables(hues: int, p: float, least: float, depth: int, log_scale: float) -> ArcTables:
    """The same from Dowman's integrals, for real arcs whose examples are all at whole hues."""
    # Masses are in squares of the width that `least` leaves, so that the total is at least about 1.
    log_scale += 2 * math.log(1 - least)
    spans, n = np.arange(hues + 1) / hues, np.arange(depth + 1)[:, None]
    # Take out a factor of 1 − p for each example, so that one outside an arc counts as 1.
    scales = log_scale + (n * math.log(1 - p) if p < 1 else 0)
    covers = Integrals(p, max(least, NEAR_0), n, scales).tail(n, spans[:-1])
    empty = np.maximum(spans[1:] - least, 0) ** 2 / 2 * math.exp(-log_scale)
    return _laid_out([covers[:, :, None]], empty[:, None], depth, reliable=p == 1)


def _laid_out(covers: Iterable[Floats], contained: Floats, depth: int, reliable: bool) -> ArcTables:
    """Tables from the mass of the arcs that contain each arc, for each n, and that it contains.

    The arrays have a column for each start or one for all, and a row for each width: from 1 hue up
    in `covers`, and from 0 up in `contained`. `covers` comes in blocks, each a stack by rising n.
    """
    hues, starts = contained.shape
    length = hues + 1 + LANES
    cover = np.zeros((depth + 1, 2, starts, length))
    widths, ends = np.arange(1, hues + 1), np.arange(starts)[:, None]
    unfilled = cover
    for block in covers:
        part, unfilled = unfilled[: len(block)], unfilled[len(block) :]
        part[:, 0, :, :hues] = block.transpose(0, 2, 1)
        part[:, 1, :, hues:0:-1] = block[:, widths - 1, (ends - widths + 1) % starts]
    at_hue = np.resize(cover[0, 0, :, 0], 2 * hues + LANES)
    between = np.zeros((starts, length))
    between[:, 1 : hues + 1] = np.roll(contained.T, -1, axis=0)
    row_step = length if starts > 1 else 0
    return ArcTables(
        cover.ravel(), at_hue, between.ravel(), row_step, cover[0].size, depth, reliable
    )


def _containing(mass: Floats) -> Floats:
    """For each arc and each n, the mass of the arcs that contain the arc."""
    summed = mass[::-1].cumsum(axis=0)
    if mass.shape[1] == 1:
        return summed.cumsum(axis=0)[::-1]
    for wider, arcs in pairwise(summed):
        arcs[1:] += wider[:-1]
        arcs[0] += wider[-1]
    return summed[::-1]


def _contained(mass: Floats) -> Floats:
    """For each arc of width 0 and up, the mass of the arcs that it contains."""
    summed = np.vstack([np.zeros_like(mass[0]), mass[:-1]]).cumsum(axis=0)
    if mass.shape[1] == 1:
        return summed.cumsum(axis=0)
    for narrower, arcs in pairwise(summed):
        arcs[:-1] += narrower[1:]
        arcs[-1] += narrower[0]
    return summed
