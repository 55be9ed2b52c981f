"""The arithmetic that both networks are made of, in single precision.

None of it calls BLAS or the system's `exp`, whose last digits differ between processors. Training
would magnify those into another language. Rows that are read as vectors are `padded`.
"""

from typing import Any

import numpy as np

from huechain.learners.arrays import Singles
from huechain.learners.fast.compiled import inlined, kernel
from huechain.learners.neural.vectors import (
    WIDTH,
    larger,
    load,
    repeat,
    square_root,
    store,
    total,
    two_to_the,
)

WEIGHTS, MEAN, MEAN_SQUARE = range(3)
"""The rows of a network: its weights, and Adam's running means of their gradients and squares."""

_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.999, 1e-8
_ROUNDER = 1.5 * 2**23
"""Adding this, and taking it away again, rounds a float to a whole number."""
_LN_2_HEAD, _LN_2_TAIL = 0.693359375, -2.12194440e-4
"""ln 2 in two parts, the first so short that its multiples are exact."""


@kernel
def padded(length: int) -> int:
    """The least multiple of a vector's width that holds so many numbers."""
    return (length + WIDTH - 1) // WIDTH * WIDTH


@inlined
def exp(x: Any) -> Any:
    """e^x for x up to 87, as 2^n · e^r with |r| ≤ ln 2 / 2. From −88 down it is exactly 0."""
    x = larger(x, repeat(-88.0))
    n = x * repeat(1 / (_LN_2_HEAD + _LN_2_TAIL)) + repeat(_ROUNDER) - repeat(_ROUNDER)
    r = x - n * repeat(_LN_2_HEAD) - n * repeat(_LN_2_TAIL)
    series = repeat(1 / 720)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = series * r + repeat(coefficient)
    return series * two_to_the(n)


@kernel
def sigmoid(values: Singles) -> None:
    """Replace each value with 1 / (1 + e^−value)."""
    for row in range(len(values)):
        for at in range(0, values.shape[1], WIDTH):
            # Below this the result is as good as 0, and its products would be slow subnormals.
            value = larger(load(values, row, at), repeat(-40.0))
            store(values, row, at, repeat(1.0) / (repeat(1.0) + exp(repeat(0.0) - value)))


@kernel
def product(left: Singles, right: Singles, out: Singles) -> None:
    """Put `left @ right` in `out`. Four rows go at once, so that no sum waits for the last."""
    last = len(left) - 1
    for at in range(0, right.shape[1], WIDTH):
        for a in range(0, len(left), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a = sum_b = sum_c = sum_d = repeat(0.0)
            for inner in range(len(right)):
                shared = load(right, inner, at)
                sum_a += repeat(left[a, inner]) * shared
                sum_b += repeat(left[b, inner]) * shared
                sum_c += repeat(left[c, inner]) * shared
                sum_d += repeat(left[d, inner]) * shared
            store(out, a, at, sum_a)
            store(out, b, at, sum_b)
            store(out, c, at, sum_c)
            store(out, d, at, sum_d)


@kernel
def row_products(left: Singles, right: Singles, out: Singles) -> None:
    """Put `left @ right.T` in the first columns of `out`, four rows at once."""
    last = len(left) - 1
    for column in range(len(right)):
        for a in range(0, len(left), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a = sum_b = sum_c = sum_d = repeat(0.0)
            for at in range(0, right.shape[1], WIDTH):
                shared = load(right, column, at)
                sum_a += load(left, a, at) * shared
                sum_b += load(left, b, at) * shared
                sum_c += load(left, c, at) * shared
                sum_d += load(left, d, at) * shared
            out[a, column], out[b, column] = total(sum_a), total(sum_b)
            out[c, column], out[d, column] = total(sum_c), total(sum_d)


@kernel
def adam_step(network: Singles, gradient: Singles, step: int, rate: float) -> None:
    """Kingma & Ba (2015), Algorithm 1, with its default decays. The first `step` is 1."""
    # The corrections for starting at 0 are moved out of the loop, which saves two divisions.
    root = np.sqrt(1 - _SQUARE_DECAY**step)
    size, epsilon = repeat(rate * root / (1 - _MEAN_DECAY**step)), repeat(_EPSILON * root)
    for at in range(0, network.shape[1], WIDTH):
        slope = load(gradient, 0, at)
        mean = repeat(_MEAN_DECAY) * load(network, MEAN, at) + repeat(1 - _MEAN_DECAY) * slope
        square = repeat(_SQUARE_DECAY) * load(network, MEAN_SQUARE, at)
        square += repeat(1 - _SQUARE_DECAY) * slope * slope
        move = size * mean / (square_root(square) + epsilon)
        store(network, WEIGHTS, at, load(network, WEIGHTS, at) - move)
        store(network, MEAN, at, mean)
        store(network, MEAN_SQUARE, at, square)
