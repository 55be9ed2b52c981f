"""Dowman's integrals over real arcs, in closed form, on a circle of size 1.

His equations 41-44, 48, 50-52 and 55 each integrate the likelihood over a range of starts and a
range of ends. All are second differences of `Integrals.tail`, the likelihood's second
antiderivative in the width. Arguments are arrays, which broadcast.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from huechain.learners.arrays import Floats, Ints

NEAR_0 = 1e-30
"""As the least width, it spares the limit at width 0, and changes no digit."""


@dataclass(frozen=True)
class Integrals:
    """The masses of ranges of arcs, for one term."""

    p: float
    least: float
    """Arcs narrower than this have no prior. It is above 0."""
    heard: Any
    """The number of the term's examples."""
    log_scale: Any = 0.0
    """Every mass is divided by exp(log_scale), to keep it in the range of floats."""

    def log_likelihood(self, n: Any, width: Any) -> Floats:
        """Dowman's equation 9, for an arc that holds n of the examples."""
        inside = n * np.log(self.p / width + 1 - self.p)
        outside = _times_log(self.heard - n, 1 - self.p)
        return np.asarray(inside + outside - self.log_scale)

    def tail(self, n: Any, width: Floats) -> Floats:
        """Integrate (t − width) × the likelihood of width t, over the t from `width` to 1.

        Expanding (p/t + 1 − p)^n makes it the likelihood at `width` times a mean of simple
        integrals, whose weights are binomial. So no step overflows.
        """
        short_by, width = np.maximum(self.least - width, 0), np.clip(width, self.least, 1)
        log_factorial = np.array([math.lgamma(k + 1) for k in range(np.max(n) + 1)])
        whole = self.p / width + 1 - self.p
        with np.errstate(divide="ignore"):
            log_right, log_wrong = np.log(self.p / width / whole), np.log((1 - self.p) / whole)
        # A chance of 0, at p = 0 or 1, must give a weight of 1 at the power 0.
        log_right, log_wrong = np.maximum(log_right, -1e6), np.maximum(log_wrong, -1e6)
        weights = weighted = np.zeros(())
        for k in range(np.max(n) + 1):
            rest = np.maximum(n - k, 0)
            log_ways = np.where(
                k <= n, log_factorial[n] - log_factorial[k] - log_factorial[rest], -1e6
            )
            weight = np.exp(log_ways + k * log_right + rest * log_wrong)
            weights, weighted = (
                weights + weight,
                weighted + weight * _power_tail(k, width, short_by),
            )
        with np.errstate(over="ignore", invalid="ignore"):
            tail = np.exp(self.log_likelihood(n, width)) * weighted / weights
        return np.where(width < 1, tail, 0)

    def block(self, n: Ints, span: Floats, before: Any, after: Any) -> Floats:
        """The mass of the arcs that reach up to `before` and `after` past n examples' `span`."""
        widths = np.broadcast_arrays(span, span + before, span + after, span + before + after)
        tails = self.tail(n, np.array(widths))
        return np.asarray(np.maximum((tails[0] - tails[1]) - (tails[2] - tails[3]), 0))

    def empty_around(self, before: Floats, after: Floats) -> Floats:
        """The mass of the arcs that hold a point, and reach no example `before` or `after` it."""
        corners = (np.zeros(()), before, after, before + after)
        short = [np.maximum(self.least - reach, 0) ** 2 / 2 for reach in corners]
        too_narrow = short[0] - short[1] - short[2] + short[3]
        return np.asarray(self._of_no_example() * np.maximum(before * after - too_narrow, 0))

    def empty_within(self, gaps: Floats) -> Floats:
        """The mass of the arcs that lie within each gap between examples (equation 55)."""
        return np.asarray(self._of_no_example() * np.maximum(gaps - self.least, 0) ** 2 / 2)

    def _of_no_example(self) -> float:
        return math.exp(self.log_likelihood(0, 1.0))


def membership(hues: Floats, counts: Ints, points: Floats, p: float, least: float) -> Floats:
    """Dowman's equation 16 at `points`, from distinct, rising `hues` heard `counts` times."""
    k = len(hues)
    if k == 0:
        return np.full(len(points), (1 + least) / 2)
    # Examples 1 to k are one turn of the circle. One more turn follows, and one comes before.
    at = np.concatenate([hues[-1:] - 1, hues, hues + 1, hues[:1] + 2])
    heard = np.concatenate([[0], counts, counts]).cumsum()
    gap_after, steps = np.diff(at), np.arange(k)

    # Group the arcs by the first example that they hold (rows) and the last (columns).
    first = np.arange(1, k + 1)[:, None]
    last = first + steps
    n, span = heard[last] - heard[first - 1], at[last] - at[first]
    integrals = Integrals(p, max(least, NEAR_0), heard[k])
    greatest = integrals.log_likelihood(n, np.maximum(span, integrals.least)).max()
    integrals = replace(integrals, log_scale=greatest)
    blocks = integrals.block(n, span, gap_after[first - 1], gap_after[last])
    total = blocks.sum() + integrals.empty_within(gap_after[:k]).sum()
    so_far_or_further = blocks[:, ::-1].cumsum(axis=1)[:, ::-1]
    crossing = np.bincount(last[:, 1:].ravel(), so_far_or_further[:, 1:].ravel(), 2 * k + 1)

    # An arc that holds a point crosses the point's gap, starts in it, ends in it or lies within it.
    ahead = 1 + hues.searchsorted(points)[:, None] % k
    point = np.where(points > hues[-1], points - 1, points)[:, None]
    before, after = point - at[ahead - 1], at[ahead] - point
    last = ahead + steps
    n, span = heard[last] - heard[ahead - 1], at[last] - at[ahead] + after
    starting = integrals.block(n, span, before, gap_after[last])
    behind = ahead - 1 + k
    first = behind - steps
    n, span = heard[behind] - heard[first - 1], at[behind] - at[first] + before
    ending = integrals.block(n, span, gap_after[first - 1], after)
    others = crossing[ahead] + crossing[ahead + k] + integrals.empty_around(before, after)
    return np.asarray(np.minimum(((starting + ending).sum(axis=1) + others[:, 0]) / total, 1))


def _power_tail(k: int, width: Floats, short_by: Floats) -> Floats:
    """Integrate (t − width + short_by) × (width / t)^k over t from `width` to 1."""
    if k == 0:
        return (1 - width) ** 2 / 2 + short_by * (1 - width)
    if k == 1:
        once = -width * np.log(width)
        return np.asarray(width * (1 - width - once) + short_by * once)
    power = width ** (k - 2)
    once = width * (1 - power * width) / (k - 1)
    inner = -np.log(width) if k == 2 else (1 - power) / (k - 2)
    return np.asarray(width * (width * inner - once) + short_by * once)


def _times_log(times: Any, chance: float) -> Any:
    """The log of chance^times, where 0^0 is 1."""
    return times * math.log(chance) if chance else np.where(times > 0, -np.inf, 0.0)
