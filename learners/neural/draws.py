"""Turns uniform draws into topics, words and guesses.

The sums are in double precision and in order, so a draw picks what it would pick in the engine.
"""

import numpy as np

from huechain.learners.arrays import Floats, Ints, Singles
from huechain.learners.fast.compiled import kernel
from huechain.learners.neural.listener import Hearing


@kernel
def running_totals(chances: Singles) -> Floats:
    """The cumulative sum along each row. Two rows go at once, so that neither waits on itself."""
    totals = np.empty(chances.shape)
    for a in range(0, len(chances), 2):
        b = min(a + 1, len(chances) - 1)
        sum_a = sum_b = 0.0
        for column in range(chances.shape[1]):
            sum_a += chances[a, column]
            sum_b += chances[b, column]
            totals[a, column], totals[b, column] = sum_a, sum_b
    return totals


@kernel
def columns_for(totals: Floats, rows: Ints, draws: Floats) -> Ints:
    """For each draw, the first column at which its row of `totals` passes that part of the whole.

    All the searches halve their ranges together and without branching, which is several times
    faster than one search after another.
    """
    found, targets = np.zeros(len(rows), dtype=np.int64), np.empty(len(rows))
    for index, row in enumerate(rows):
        targets[index] = draws[index] * totals[row, -1]
    length = totals.shape[1]
    while length > 1:
        half = length // 2
        for index, row in enumerate(rows):
            passed = totals[np.uint64(row), np.uint64(found[index] + half - 1)] <= targets[index]
            found[index] += half * passed
        length -= half
    return found


@kernel
def words_for(chances: Singles, draws: Floats) -> Ints:
    """A word for each column of a speaker's chances."""
    totals = np.zeros((len(chances) + 1, len(draws)))
    for row in range(len(chances)):
        for column in range(len(draws)):
            totals[row + 1, column] = totals[row, column] + chances[row, column]
    words = np.zeros(len(draws), dtype=np.int64)
    for row in range(1, len(chances)):
        for column in range(len(draws)):
            words[column] += totals[row, column] <= draws[column] * totals[-1, column]
    return words


@kernel
def guesses_for(hearing: Hearing, words: Ints, draws: Floats) -> Ints:
    """A colour for each word that a listener heard."""
    return columns_for(running_totals(hearing.chances), hearing.rows[words], draws)
