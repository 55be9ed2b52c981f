"""Dowman's integrals over real arcs, in closed form, on a circle of size 1.

His equations 41-44, 48, 50-52 and 55 each integrate the likelihood over a range of starts and a
range of ends. All are second differences of `_tail`, its second antiderivative in the width.
"""

import math

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.fast.compiled import kernel

Model = tuple[float, float, int, float]
"""The reliability, the least width, the number of examples, and the log of a common scale."""

_NEAR_0 = 1e-30
"""As the least width, it spares the limit at width 0, and changes no digit."""


@kernel
def _power_tail(k: int, width: float, short_by: float) -> float:
    """Integrate (t − width + short_by) × (width / t)^k over t from `width` to 1."""
    if k == 0:
        return (1 - width) ** 2 / 2 + short_by * (1 - width)
    if k == 1:
        once = -width * math.log(width)
        return width * (1 - width - once) + short_by * once
    once = width * (1 - width ** (k - 1)) / (k - 1)
    inner = -math.log(width) if k == 2 else (1 - width ** (k - 2)) / (k - 2)
    return width * (width * inner - once) + short_by * once


@kernel
def _log_likelihood(n: int, width: float, model: Model) -> float:
    """Equation 9, for an arc that holds n of the examples."""
    p, _, heard, scale = model
    outside = (heard - n) * np.log(1 - p) if n < heard else 0.0
    return float(n * math.log(p / width + 1 - p) + outside - scale)


@kernel
def _tail(n: int, width: float, model: Model) -> float:
    """Integrate (t − width) × the likelihood of width t, over the widths t from `width` to 1."""
    p, least = model[:2]
    if width >= 1:
        return 0.0
    short_by, width = max(least - width, 0.0), max(least, width)
    # Expanding (p/t + 1 − p)^n gives binomial weights. Summing them outwards from the largest
    # keeps every term finite.
    odds = p / width / (1 - p) if p < 1 else math.inf
    mode = min(n, int((n + 1) * (p / width) / (p / width + 1 - p)))
    weights, weighted = 1.0, _power_tail(mode, width, short_by)
    for step in (-1, 1):
        k, weight = mode, 1.0
        while 0 <= k + step <= n and weight > 1e-20 * width * width:
            weight *= (n - k) / (k + 1) * odds if step == 1 else k / (n - k + 1) / odds
            k += step
            weights += weight
            weighted += weight * _power_tail(k, width, short_by)
    return math.exp(_log_likelihood(n, width, model)) * weighted / weights


@kernel
def _block(n: int, span: float, before: float, after: float, model: Model) -> float:
    """The mass of the arcs that reach up to `before` and `after` beyond a `span` of n examples."""
    near = _tail(n, span, model) - _tail(n, span + before, model)
    far = _tail(n, span + after, model) - _tail(n, span + before + after, model)
    return max(near - far, 0.0)


@kernel
def _empty_arcs(before: float, after: float, least: float) -> float:
    """The area of the arcs, at least `least` wide, that hold a point and stay within its gap."""
    narrow = 0.0
    for sign, reach in ((1, 0.0), (-1, before), (-1, after), (1, before + after)):
        narrow += sign * max(least - reach, 0.0) ** 2 / 2
    return max(before * after - narrow, 0.0)


@kernel
def tail_table(spans: Floats, depth: int, p: float, least: float, log_scale: float) -> Floats:
    """For each n up to `depth`, the mass of the arcs around each span, if they hold n examples.

    An example outside an arc counts as 1. Masses that overflow are left infinite.
    """
    table = np.empty((depth + 1, len(spans)))
    per_example = math.log(1 - p) if p < 1 else 0.0
    for n in range(depth + 1):
        model = (p, max(least, _NEAR_0), n, log_scale + n * per_example)
        for index in range(len(spans)):
            table[n, index] = _tail(n, spans[index], model)
    return table


@kernel
def real_curve(hues: Floats, counts: Ints, points: Floats, p: float, least: float) -> Floats:
    """Equation 16 at `points`, given distinct, rising `hues` that were heard `counts` times."""
    k = len(hues)
    if k == 0:
        return np.full(len(points), (1 + least) / 2)
    # Examples are listed for two turns of the circle, after the last of the turn before.
    at = np.concatenate((hues[-1:] - 1, hues, hues + 1, hues[:1] + 2))
    heard = np.concatenate((np.zeros(1, dtype=np.int64), counts, counts)).cumsum()
    gaps = at[1:] - at[:-1]
    least = max(least, _NEAR_0)

    scale = -math.inf
    for first in range(1, k + 1):
        for last in range(first, first + k):
            n, width = heard[last] - heard[first - 1], max(at[last] - at[first], least)
            scale = max(scale, _log_likelihood(n, width, (p, least, heard[k], 0.0)))
    model = (p, least, heard[k], scale)

    empty = math.exp(_log_likelihood(0, 1.0, model))
    crossing, total = np.zeros(2 * k + 1), 0.0
    for first in range(1, k + 1):
        reaching = 0.0
        for last in range(first + k - 1, first - 1, -1):
            n = heard[last] - heard[first - 1]
            reaching += _block(n, at[last] - at[first], gaps[first - 1], gaps[last], model)
            if last > first:
                crossing[last] += reaching
        total += reaching + empty * max(gaps[first - 1] - least, 0.0) ** 2 / 2

    curve = np.empty(len(points))
    for index, point in enumerate(points):
        point = point - 1 if point > hues[-1] else point
        gap = 1 + np.searchsorted(hues, point)
        before, after = point - at[gap - 1], at[gap] - point
        mass = crossing[gap] + crossing[gap + k] + empty * _empty_arcs(before, after, least)
        behind = gap - 1 + k
        for step in range(k):
            last, first = gap + step, behind - step
            n = heard[last] - heard[gap - 1]
            mass += _block(n, at[last] - at[gap] + after, before, gaps[last], model)
            n = heard[behind] - heard[first - 1]
            mass += _block(n, at[behind] - at[first] + before, gaps[first - 1], after, model)
        curve[index] = min(1.0, mass / total)
    return curve
