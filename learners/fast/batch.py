"""What every fast path starts from: many learners' examples, counted by term and colour."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from huechain.learners.arrays import Bools, Counts, Floats, Ints
from huechain.learners.base import Learner
from huechain.learners.bayes.likelihood import RELIABILITY_GRID
from huechain.learners.bayes.posterior import log_sum
from huechain.learners.bayes.settings import CommonSettings
from huechain.learners.fast.compiled import lean_kernel

_MOST_TERM = 1_000_000
"""A table has an entry for each term's number. Past this, terms are first numbered afresh."""


class Batch(NamedTuple):
    """A row for each term of each learner. Learner i has rows `first[i]` to `first[i + 1]`."""

    learners: Sequence[Learner]
    first: Ints
    terms: Ints
    counts: Counts
    """The examples of each row's term at each colour."""
    heard: Ints
    """The sum of each row of `counts`."""
    earliest: Ints
    """Where the term first comes among all the examples, or -1 if it was never heard."""
    wanted: Bools
    """Whether the row's curve is still to do."""
    curves: Floats

    def owners(self) -> Ints:
        """The learner of each row."""
        return np.arange(len(self.learners)).repeat(np.diff(self.first))

    def summed_by_learner(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each row, the sum of `values` over all the rows of its learner."""
        lengths = np.diff(self.first)
        sums = np.add.reduceat(values, self.first[:-1][lengths > 0])
        return sums.repeat(lengths[lengths > 0], axis=0)

    def log_belief(self, log_totals: Floats) -> Floats:
        """For each row, its learner's log posterior over the grid of p.

        `log_totals` has each row's mass under each p, where an example outside a set counts as 1.
        """
        logs = self.summed_by_learner(
            log_totals + np.outer(self.heard, np.log1p(-RELIABILITY_GRID))
        )
        return np.asarray(logs - log_sum(logs, axis=1)[:, None])


def batch_of(learners: Sequence[Learner]) -> Batch | None:
    """Count each learner's examples. It gets a row for each term that it heard or knows.

    Gives `None` if counting would lose something: a further column, or a hue between whole ones.
    """
    space, known = learners[0].space, [learner._known for learner in learners]
    examples = [learner.examples for learner in learners]
    if not all(each.plain for each in examples):
        return None
    terms, each_colours, *_ = zip(*examples, strict=True)
    if learners[0].real_hues:
        hues = np.concatenate(each_colours)
        if not ((hues % 1 == 0) & (hues >= 0) & (hues < space.size)).all():
            return None
        each_colours = (hues.astype(np.int64),)
    colours = np.concatenate(each_colours, dtype=np.int64)
    if sum(map(len, terms)) != len(colours):
        raise ValueError("each example needs one term and one colour")
    lengths = np.array([*map(len, terms), *map(len, known)])
    every_term = np.concatenate([*terms, *filter(len, known)], dtype=np.int64)

    numbers, n_numbers = None, _table_size(every_term)
    if n_numbers > _MOST_TERM:
        numbers, every_term = np.unique(every_term, return_inverse=True)
        n_numbers = len(numbers)
    first, rows = np.empty(len(learners) + 1, np.int64), np.empty(len(colours), np.int64)
    row_terms = np.empty_like(every_term)
    _list_terms(lengths, every_term, np.zeros(n_numbers, np.int64), first, row_terms, rows)
    n_rows = first[-1]
    row_terms = row_terms[:n_rows] if numbers is None else numbers[row_terms[:n_rows]]

    counts, wanted = np.zeros((n_rows, space.size), np.int32), np.empty(n_rows, bool)
    heard, earliest = np.empty(n_rows, np.int64), np.empty(n_rows, np.int64)
    if not _count(rows, colours, space.counts_repeats, counts, heard, earliest, wanted):
        raise ValueError("an example's colour is not in the space")
    return Batch(
        learners, first, row_terms, counts, heard, earliest, wanted, np.empty(counts.shape)
    )


def log_ratios(settings: CommonSettings, sizes: Floats, p: float) -> Floats:
    """The log of how much likelier an example is inside a set than outside it.

    With plain examples, a set that holds n of them has the mass prior × ratio^n. At p = 1 a miss
    rules a set out, so the ratio is to a random colour.
    """
    if p < 1:
        return np.asarray(np.log1p(p / (1 - p) * gains(settings, sizes)))
    return np.zeros(len(sizes)) if settings.sampling == "weak" else -np.log(sizes)


def gains(settings: CommonSettings, sizes: Floats) -> Floats:
    """For each set, the g for which its ratio is 1 + g × p/(1 − p)."""
    return np.full(len(sizes), 2.0) if settings.sampling == "weak" else 1 / sizes


def log_of_prior(prior: Floats) -> Floats:
    """Its largest value is 0."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(prior / prior.max()))


@lean_kernel
def _table_size(terms: Ints) -> int:
    """The entries of a table that terms index. No table takes a negative one."""
    size = 1
    for term in terms:
        size = max(size, term + 1 if 0 <= term < _MOST_TERM else _MOST_TERM + 1)
    return size


@lean_kernel
def _list_terms(
    lengths: Ints, terms: Ints, after_row: Ints, first: Ints, row_terms: Ints, rows: Ints
) -> None:
    """List each learner's terms in rising order, and note each example's row.

    `lengths` and `terms` give every learner's examples, and then every learner's known terms.
    `after_row` starts at 0, and has one more than the latest row that each term was given.
    """
    learners = len(first) - 1
    example, known, first[0] = 0, len(rows), 0
    for learner in range(learners):
        low = high = first[learner]
        n_heard, n_known = lengths[learner], lengths[learners + learner]
        for turn in range(n_heard + n_known):
            term = terms[example + turn if turn < n_heard else known + turn - n_heard]
            if after_row[term] <= low:
                place, high = high, high + 1
                while place > low and row_terms[place - 1] > term:
                    row_terms[place] = row_terms[place - 1]
                    place -= 1
                row_terms[place], after_row[term] = term, high
        for row in range(low, high):
            after_row[row_terms[row]] = row + 1
        for index in range(example, example + n_heard):
            rows[index] = after_row[terms[index]] - 1
        example, known, first[learner + 1] = example + n_heard, known + n_known, high


@lean_kernel
def _count(
    rows: Ints,
    colours: Ints,
    repeats: bool,
    counts: Counts,
    heard: Ints,
    earliest: Ints,
    wanted: Bools,
) -> bool:
    """Fill in the columns of a batch. False if a colour is not in the space."""
    for row in range(len(counts)):
        heard[row], earliest[row], wanted[row] = 0, -1, True
    for example in range(len(colours) - 1, -1, -1):
        row, colour = rows[example], colours[example]
        if colour < 0 or colour >= counts.shape[1]:
            return False
        if repeats or counts[row, colour] == 0:
            counts[row, colour] += 1
            heard[row] += 1
        earliest[row] = example
    return True
