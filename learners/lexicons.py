"""Many learners' lexicons side by side, so that a generation is handled as one table."""

import operator
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Blueprint, Learner, Lexicon


class Lexicons(NamedTuple):
    """Learner i has the rows from `first[i]` up to `first[i + 1]`, oldest term first.

    Nothing in it ever changes: a learner that hears more gets new arrays.
    """

    first: Ints
    terms: Ints
    membership: Floats


class LastLexicons:
    """Gives the very same `Lexicons` again while the learners and what they know are the same."""

    def __init__(self) -> None:
        self._parts: list[Lexicon | None] = []
        self._whole: Lexicons | None = None

    def of(self, learners: Sequence[Learner]) -> Lexicons:
        """As `lexicons_of`."""
        parts = [learner._lexicon for learner in learners]
        same = len(parts) == len(self._parts) and all(map(operator.is_, parts, self._parts))
        if self._whole is None or not same:
            self._whole = lexicons_of(learners)
            # If a subclass's own `lexicon` gives other than it stores, nothing is ever reused.
            self._parts = [learner.lexicon() for learner in learners]
        return self._whole


def lexicons_of(learners: Sequence[Learner]) -> Lexicons:
    """What one or more learners know now. They need not be of one kind."""
    unfitted: dict[tuple[type, Blueprint], list[Learner]] = {}
    for learner in learners:
        if learner._lexicon is None:
            unfitted.setdefault((type(learner), learner.blueprint), []).append(learner)
    # A twin fits all the learners of its kind in one call. The others fit themselves below.
    for alike in unfitted.values():
        twin = alike[0]._twin()
        fitted = twin.fit(alike) if twin else None
        if fitted and len(alike) == len(learners):
            return fitted
    terms, memberships = zip(*(learner.lexicon() for learner in learners), strict=True)
    first = np.array([0, *accumulate(map(len, terms))])
    return Lexicons(first, np.concatenate(terms), np.concatenate(memberships))


def times_heard(learners: Sequence[Learner], lexicons: Lexicons) -> Ints:
    """For each row of `lexicons_of(learners)`, how many examples of that term are remembered."""
    heard = np.zeros(len(lexicons.terms), dtype=np.int64)
    for learner, low, high in zip(learners, lexicons.first, lexicons.first[1:], strict=False):
        examples, terms = np.sort(learner.examples.term), lexicons.terms[low:high]
        heard[low:high] = examples.searchsorted(terms, "right") - examples.searchsorted(terms)
    return heard
