"""The exponential and the logarithm of eight floats at once, good to a few units of rounding."""

import math
from typing import Any

from huechain.learners.fast.compiled import inlined
from huechain.learners.lanes import exponent_of, if_above, power_of_two, repeat

# log 2 in two parts. The first has so few digits that its multiples are exact.
_LOG_2, _LOG_2_REST = 0.6931471803691238, 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52
"""Adding this and taking it away again rounds to a whole number."""
_LEAST_LOG = -708.0
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
_LOG_SERIES = tuple(2 / power for power in range(17, 0, -2))


@inlined
def exp(x: Any) -> Any:
    """For x up to 709. Results below 1e-307 are 0."""
    least = repeat(_LEAST_LOG)
    bounded = if_above(x, least, x, least)
    twos = bounded * repeat(1 / math.log(2)) + repeat(_ROUNDER) - repeat(_ROUNDER)
    rest = bounded - twos * repeat(_LOG_2) - twos * repeat(_LOG_2_REST)
    series = repeat(1 / 479_001_600)  # 1/12!
    for coefficient in _EXP_SERIES:
        series = series * rest + repeat(coefficient)
    return if_above(x, least, series * power_of_two(twos), repeat(0.0))


@inlined
def log(x: Any) -> Any:
    """For x from 0 to 1e290. It uses log m = 2 artanh((m − 1)/(m + 1)), for an m near 1."""
    lifted = x * repeat(2.0**54)  # So that even the least float has all its digits.
    twos = exponent_of(lifted * repeat(math.sqrt(2)))
    near_1 = lifted * power_of_two(repeat(0.0) - twos)
    ratio = (near_1 - repeat(1.0)) / (near_1 + repeat(1.0))
    series, square = repeat(2 / 19), ratio * ratio
    for coefficient in _LOG_SERIES:
        series = series * square + repeat(coefficient)
    logs = (twos - repeat(54.0)) * repeat(math.log(2)) + series * ratio
    return if_above(x, repeat(0.0), logs, repeat(-math.inf))
