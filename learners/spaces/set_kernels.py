"""Compiled sums over the nested sets of `hypotheses.Hypotheses`, which explains the arrays."""

import numpy as np
from numpy.typing import NDArray

from huechain.learners.arrays import TIE, Bools, Floats, Indices, Ints
from huechain.learners.fast.compiled import kernel

AVERAGE, SAMPLE, MAP = range(3)
DECISIONS = {"average": AVERAGE, "sample": SAMPLE, "map": MAP}


@kernel
def largest_subsets(bits: NDArray[np.uint64]) -> Ints:
    """For sets as rows of bits, smallest first, the last earlier row that each holds, or -1."""
    parent = np.full(len(bits), -1)
    for child in range(len(bits)):
        for other in range(child - 1, -1, -1):
            for word in range(bits.shape[1]):
                if bits[other, word] & ~bits[child, word]:
                    break
            else:
                parent[child] = other
                break
    return parent


@kernel
def inherit(members: Bools, parent: Indices) -> None:
    """Add to each row of `members` the colours of its parent's row."""
    for child in range(len(parent)):
        own, inherited = members[child], members[parent[child]]
        for colour in range(len(own)):
            own[colour] |= inherited[colour]


@kernel
def totals(values: Floats, parent: Indices, adders: Indices, offsets: Indices) -> Floats:
    sums = np.zeros(len(parent) + 1)
    for colour in range(len(values)):
        if values[colour] != 0:
            for entry in range(offsets[colour], offsets[colour + 1]):
                sums[adders[entry]] += values[colour]
    for child in range(len(parent)):
        sums[child] += sums[parent[child]]
    return sums[:-1]


@kernel
def spread(mass: Floats, parent: Indices, adders: Indices, offsets: Indices, curve: Floats) -> None:
    """Fill `curve` with each colour's part of `mass`, which ends in a spare 0 and is used up."""
    for step in range(len(parent)):
        child = np.uint64(len(parent) - 1 - step)
        mass[parent[child]] += mass[child]
    for colour in range(len(curve)):
        # Four running sums, so that each addition need not wait for the last.
        a = b = c = d = 0.0
        entry, end = np.uint64(offsets[colour]), np.uint64(offsets[colour + 1])
        while entry + np.uint64(4) <= end:
            a += mass[adders[entry]]
            b += mass[adders[entry + np.uint64(1)]]
            c += mass[adders[entry + np.uint64(2)]]
            d += mass[adders[entry + np.uint64(3)]]
            entry += np.uint64(4)
        while entry < end:
            a += mass[adders[entry]]
            entry += np.uint64(1)
        curve[colour] = min(1.0, (a + b + c + d) / mass[-1])


@kernel
def private_draw(seed: int, term: int, heard: int) -> float:
    """A number in [0, 1) that is fixed until a learner hears more of a term (SplitMix64's mix)."""
    state = np.uint64(seed)
    for part in (term, heard):
        state += np.uint64(part + 1) * np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return float(state >> np.uint64(11)) / 2.0**53


@kernel
def choose(mass: Floats, decision: int, draw: float) -> int:
    """Choose one set: draw it from `mass`, which is used up, or from those tied for the most."""
    if decision == MAP:
        best = mass.max() * TIE
        for index in range(len(mass)):
            mass[index] = mass[index] >= best
    left = draw * mass.sum()
    chosen = 0
    for index in range(len(mass)):
        if mass[index] > 0:
            chosen = index
            left -= mass[index]
            if left < 0:
                break
    return chosen
