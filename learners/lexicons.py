"""Many learners' lexicons side by side, so that one compiled call can serve them all."""

import operator
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Blueprint, Learner, Lexicon
from huechain.learners.examples import Examples


class Lexicons(NamedTuple):
    """Learner i has the rows from `first[i]` up to `first[i + 1]`, oldest term first.

    Nothing in it ever changes: a learner that hears more gets new arrays.
    """

    first: Ints
    terms: Ints
    membership: Floats


class BatchLearner(Learner):
    """A learner whose kind can fit many of one blueprint faster than one at a time."""

    _fitted: Lexicon | None = None
    """Its last lexicon, which stays when it hears more, so that unchanged terms can be reused."""

    @classmethod
    def _fit_together(cls, learners: Sequence[Self]) -> Lexicons:
        """What `fit` would give for each of these learners, which have one blueprint."""
        raise NotImplementedError

    def _fit_alone(self, examples: Examples, terms: Ints) -> Floats:
        raise NotImplementedError

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        return self._fit_alone(examples, terms)

    def lexicon(self) -> Lexicon:
        if self._lexicon is None and is_as_built(type(self)):
            _refresh([self])
        return self._lexicon or super().lexicon()


def is_as_built(cls: type[Learner]) -> bool:
    """Whether it can be fitted in batches, which would bypass a subclass's own methods."""
    return (
        cls.lexicon is BatchLearner.lexicon
        and cls.fit is BatchLearner.fit
        and cls.examples is Learner.examples
    )


class LastLexicons:
    """Gives the very same `Lexicons` again while the learners and what they know are the same."""

    def __init__(self) -> None:
        self._parts: list[Lexicon] = []
        self._whole: Lexicons | None = None

    def of(self, learners: Sequence[Learner]) -> Lexicons:
        """What one or more learners know now. They need not be of one kind."""
        stale: dict[tuple[type, Blueprint], list[Any]] = {}
        for learner in learners:
            if learner._lexicon is None:
                stale.setdefault((type(learner), learner.blueprint), []).append(learner)
        for (cls, _), alike in stale.items():
            if is_as_built(cls):
                parts, whole = _refresh(alike)
                if len(alike) == len(learners):
                    self._parts, self._whole = parts, whole
                    return whole
        parts = [learner.lexicon() for learner in learners]
        same = len(parts) == len(self._parts) and all(map(operator.is_, parts, self._parts))
        if self._whole is None or not same:
            self._parts, self._whole = parts, side_by_side(parts)
        return self._whole


def lexicons_of(learners: Sequence[Learner]) -> Lexicons:
    """What one or more learners know now. They need not be of one kind."""
    return LastLexicons().of(learners)


def side_by_side(parts: Sequence[Lexicon]) -> Lexicons:
    terms, memberships = zip(*parts, strict=True)
    first = np.array([0, *accumulate(map(len, terms))])
    return Lexicons(first, np.concatenate(terms), np.concatenate(memberships))


def _refresh(learners: Sequence[BatchLearner]) -> tuple[list[Lexicon], Lexicons]:
    """Fit learners of one class and blueprint, and give each its rows as its own lexicon."""
    whole = learners[0]._fit_together(learners)
    first, terms, membership = whole
    parts = [
        Lexicon(terms[low:high], membership[low:high]) for low, high in pairwise(first.tolist())
    ]
    for learner, part in zip(learners, parts, strict=True):
        learner._lexicon = learner._fitted = part
    return parts, whole


def times_heard(learners: Sequence[Learner], lexicons: Lexicons) -> Ints:
    """For each row of `lexicons_of(learners)`, how many examples of that term are remembered."""
    heard = np.zeros(len(lexicons.terms), dtype=np.int64)
    for learner, low, high in zip(learners, lexicons.first, lexicons.first[1:], strict=False):
        examples, terms = np.sort(learner.examples.term), lexicons.terms[low:high]
        heard[low:high] = examples.searchsorted(terms, "right") - examples.searchsorted(terms)
    return heard
