"""A Bayesian learner's state while its examples come one at a time."""

from typing import TYPE_CHECKING

import numpy as np

from huechain.learners.examples import Examples
from huechain.learners.learner import TIE, Lexicon

if TYPE_CHECKING:
    from huechain.learners.shortcuts import Inference

_FIRST_ROWS = 6


class Tallies:
    """Each term's counts and curve. Only a term that was heard again is computed again.

    This is the inner loop of the overlapping scheme. Its flat views read one colour much faster
    than NumPy does, and keep a large population's memory in few places.
    """

    __slots__ = (
        "_colours",
        "_count_at",
        "_counts",
        "_curve_at",
        "_curves",
        "_inference",
        "_stale",
        "terms",
    )

    def __init__(self, inference: "Inference", colours: int) -> None:
        self._inference, self._colours = inference, colours
        self.terms: list[int] = []
        self._stale: list[int] = []
        self._allocate(_FIRST_ROWS)

    def add(self, term: int, colour: int) -> None:
        if term not in self.terms:
            if (full := len(self.terms)) == len(self._counts):
                counts, curves = self._counts, self._curves
                self._allocate(2 * full)
                self._counts[:full], self._curves[:full] = counts, curves
            self.terms.append(term)
        row = self.terms.index(term)
        self._count_at[row * self._colours + colour] += 1
        if row not in self._stale:
            self._stale.append(row)

    def best_terms(self, colour: int) -> list[int]:
        if self._stale:
            self._refit()
        best = second = 0.0
        curve_at, at = self._curve_at, colour
        for term in self.terms:
            membership = curve_at[at]
            at += self._colours
            if membership > best:
                winner, best, second = term, membership, best
            elif membership > second:
                second = membership
        if second < best * TIE:
            return [winner]
        column = zip(self.terms, self._curves[:, colour].tolist(), strict=False)
        return [term for term, membership in column if membership >= best * TIE]

    def lexicon(self) -> Lexicon:
        self._refit()
        terms = np.array(self.terms, dtype=np.int64)
        order = terms.argsort()
        return Lexicon(terms[order], self._curves[order])

    def _allocate(self, rows: int) -> None:
        self._counts = np.zeros((rows, self._colours), dtype=np.int32)
        self._curves = np.zeros((rows, self._colours))
        self._count_at, self._curve_at = self._counts.ravel().data, self._curves.ravel().data

    def _refit(self) -> None:
        while self._stale:
            row = self._stale.pop()
            if not self._inference.fill(self._counts, self._curves, row):
                colours = np.arange(self._colours).repeat(self._counts[row])
                examples = Examples(np.zeros_like(colours), colours)
                self._curves[row] = self._inference.posterior.fit(examples, np.array([0]), 0)
