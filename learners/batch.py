"""The examples of many learners, counted by term and colour for a compiled sum."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from huechain.learners.arrays import Bools, Counts, Floats, Ints
from huechain.learners.examples import Examples
from huechain.learners.fast.compiled import inlined, kernel
from huechain.learners.spaces.space import Space

_SLOTS = 64
"""A term's remainder by this picks a slot of a small table, which spares most searches for it."""


class Batch(NamedTuple):
    """A row for each term of each learner. Learner i has rows `first[i]` to `first[i + 1]`."""

    first: Ints
    terms: Ints
    counts: Counts
    """The examples of each row's term at each colour."""
    heard: Ints
    """The sum of each row of `counts`."""
    earliest: Ints
    """Where the term first comes among its learner's examples, or -1 if it was never heard."""
    latest: Ints
    """Where it last comes, or -1."""
    seeds: Sequence[int]
    """Each learner's."""

    def owners(self) -> Ints:
        """The learner of each row."""
        return np.arange(len(self.seeds)).repeat(np.diff(self.first))

    def in_order_heard(self) -> Ints:
        """The rows, with each learner's in the order first heard, and unheard terms last."""
        return np.lexsort((self.earliest, self.earliest < 0, self.owners()))

    def summed_by_learner(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each row, the sum of `values` over all the rows of its learner."""
        lengths = np.diff(self.first)
        sums = np.add.reduceat(values, self.first[:-1][lengths > 0])
        return sums.repeat(lengths[lengths > 0], axis=0)


class Results(NamedTuple):
    """What the fast paths fill in, for each row of a batch."""

    wanted: Bools
    """Whether the row is still to do."""
    curves: Floats
    log_totals: Floats
    """The log of the mass of all hypotheses, from the paths that `mixture` builds on."""

    @classmethod
    def blank(cls, batch: Batch) -> "Results":
        rows = len(batch.terms)
        wanted = np.empty(rows, dtype=bool)
        wanted.fill(True)
        return cls(wanted, np.empty(batch.counts.shape), np.empty(rows))


def batch_of(
    examples: Sequence[Examples],
    known: Sequence[Sequence[int]],
    seeds: Sequence[int],
    space: Space,
) -> Batch:
    """Count each learner's examples. It gets a row for each term that it heard or knows."""
    lengths = [len(each.term) for each in examples]
    terms = [each.term for each in examples]
    if any(map(len, known)):
        terms += [np.array([term for each in known for term in each], dtype=np.int64)]
    first, row_terms, counts, notes = _count(
        np.array([*lengths, *map(len, known)], dtype=np.int64),
        np.concatenate(terms, dtype=np.int64),
        np.concatenate([each.colour for each in examples], dtype=np.int64),
        space.size,
        space.counts_repeats,
    )
    return Batch(first, row_terms, counts, notes[0], notes[1], notes[2], seeds)


@kernel
def _count(
    lengths: Ints, terms: Ints, colours: Ints, n_colours: int, repeats: bool
) -> tuple[Ints, Ints, Counts, Ints]:
    """`lengths` and `terms` give every learner's examples, and then every learner's known terms."""
    learners = len(lengths) // 2
    first, listed = np.empty(learners + 1, np.int64), np.empty(len(terms), np.int64)
    # `int64` spares Numba from compiling `_insert` again for the constant 0.
    rows: int = np.int64(0)  # type: ignore[assignment]
    first[0], example, known = 0, 0, len(colours)
    slots = np.empty(_SLOTS, np.int64)
    for learner in range(learners):
        for slot in range(_SLOTS):
            # No term has this slot and this value.
            slots[slot] = slot + 1
        for index in range(example, example + lengths[learner]):
            term = terms[index]
            if slots[term % _SLOTS] != term:
                slots[term % _SLOTS] = term
                rows = _insert(listed, first[learner], rows, term)
        for index in range(known, known + lengths[learners + learner]):
            rows = _insert(listed, first[learner], rows, terms[index])
        example += lengths[learner]
        known += lengths[learners + learner]
        first[learner + 1] = rows
    if example != len(colours):
        raise ValueError("each example needs one term and one colour")

    counts, notes = np.empty((rows, n_colours), np.int32), np.empty((3, rows), np.int64)
    for row in range(rows):
        notes[0, row], notes[1, row], notes[2, row] = 0, -1, -1
        for colour in range(n_colours):
            counts[row, colour] = 0
    example = 0
    for learner in range(learners):
        for row in range(first[learner], first[learner + 1]):
            slots[listed[row] % _SLOTS] = row
        for turn in range(lengths[learner]):
            term, colour = terms[example + turn], colours[example + turn]
            row = slots[term % _SLOTS]
            if listed[row] != term:
                row = _position(listed, first[learner], first[learner + 1], term)
            if colour < 0 or colour >= n_colours:
                raise ValueError("an example's colour is not in the space")
            if repeats or counts[row, colour] == 0:
                counts[row, colour] += 1
                notes[0, row] += 1
            notes[1, row] = turn if notes[1, row] < 0 else notes[1, row]
            notes[2, row] = turn
        example += lengths[learner]
    return first, listed[:rows], counts, notes


@kernel
def copy_unchanged(
    old_first: Ints,
    old_terms: Ints,
    old_curves: Floats,
    seen: Ints,
    first: Ints,
    terms: Ints,
    latest: Ints,
    wanted: Bools,
    curves: Floats,
) -> None:
    """Copy the old curve of each term that was last heard among its learner's `seen` examples.

    The old lexicons are those of the learners for whom `seen` is not -1.
    """
    old = 0
    for learner in range(len(seen)):
        if seen[learner] >= 0:
            for row in range(first[learner], first[learner + 1]):
                if latest[row] < seen[learner]:
                    source = _position(old_terms, old_first[old], old_first[old + 1], terms[row])
                    for colour in range(curves.shape[1]):
                        curves[row, colour] = old_curves[source, colour]
                    wanted[row] = False
            old += 1


@inlined
def _position(rising: Ints, low: int, high: int, value: int) -> int:
    """Where `value` is, or belongs, in `rising[low:high]`."""
    length = high - low
    while length > 1:
        half = length >> 1
        low += half * (rising[low + half - 1] < value)
        length -= half
    return low + (length == 1 and rising[low] < value)


@inlined
def _insert(rising: Ints, low: int, high: int, value: int) -> int:
    """Put `value` among `rising[low:high]` unless it is there, and give their new end."""
    place = _position(rising, low, high, value)
    if place < high and rising[place] == value:
        return high
    for later in range(high, place, -1):
        rising[later] = rising[later - 1]
    rising[place] = value
    return high + 1
