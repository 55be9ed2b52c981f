"""Finite hypothesis spaces: the sets of colours that a word might mean, with a prior.

Any list of sets will do: see `Hypotheses.from_sets`. The sums here only ever add, so that tiny
memberships keep their relative accuracy. They avoid BLAS, whose last digits vary by processor.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from huechain.learners.arrays import Bools, Floats, Ints


class ListedSets:
    """Sets as a matrix, with a row for each set and a column for each colour."""

    def __init__(self, holds: Bools) -> None:
        self.holds = holds
        self.n_sets, self.n_colours = holds.shape

    def members(self) -> Bools:
        return self.holds

    def totals(self, values: Floats) -> Floats:
        used = np.flatnonzero(values)
        return np.asarray(np.einsum("sc,c->s", self.holds[:, used], values[used]))

    def spread(self, weights: Floats) -> Floats:
        used = np.flatnonzero(weights)
        return np.asarray(np.einsum("sc,s->c", self.holds[used], weights[used]))


class Arcs:
    """Every arc of a circle, by width and then by start. A matrix of them would be too large."""

    def __init__(self, hues: int) -> None:
        self.n_sets, self.n_colours = hues * hues, hues
        self.last_hue = np.add.outer(np.arange(hues), np.arange(hues)) % hues
        """A row for each width from 1 up, and a column for each start."""

    def members(self) -> Bools:
        hues = np.arange(self.n_colours)
        past_start = (hues - hues[:, None]) % self.n_colours
        return np.asarray(past_start <= hues[:, None, None]).reshape(self.n_sets, self.n_colours)

    def totals(self, values: Floats) -> Floats:
        return np.asarray(values[self.last_hue].cumsum(axis=0)).ravel()

    def spread(self, weights: Floats) -> Floats:
        # An arc's last hue is held by that arc, and by every wider one with the same start.
        so_wide_or_wider = weights.reshape(self.last_hue.shape)[::-1].cumsum(axis=0)[::-1]
        return np.asarray(np.bincount(self.last_hue.ravel(), so_wide_or_wider.ravel()), dtype=float)


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """Sets of colours, each with a prior. Make them by `from_sets`, `arcs` or `union`."""

    parts: tuple[ListedSets | Arcs, ...]
    """The sets, one part after another."""
    prior: Floats
    """Not normalised."""
    fixed_size: Floats
    """A set's size as a part of the whole space, or NaN where it is the weight of its colours."""
    source: Ints
    """The row of `from_sets`, or the part of a `union`, that each set comes from."""
    kept: dict[str, Any] = field(default_factory=dict)
    """What the compiled twins have worked out about these sets. It holds under any prior."""

    @classmethod
    def from_sets(
        cls, holds: ArrayLike, prior: ArrayLike | None = None, fixed_size: ArrayLike | None = None
    ) -> "Hypotheses":
        """Take any sets, as a true-or-false matrix with a row a set and a column a colour.

        `prior` has a weight for each set, and by default all are equal. A set's size is its part
        of the colours, unless `fixed_size` gives one for each. The sets are kept smallest first.
        """
        holds = np.asarray(holds, dtype=bool)
        if holds.ndim != 2 or not (len(holds) and holds.any(axis=1).all()):
            raise ValueError("the sets must be a matrix of sets by colours, and none may be empty")
        weights = np.ones(len(holds)) if prior is None else np.asarray(prior, dtype=float)
        if weights.shape != (len(holds),) or not (
            0 < weights.sum() < np.inf and weights.min() >= 0
        ):
            raise ValueError("the prior must have a weight of 0 or more for each set, not all 0")
        sizes = np.full(len(holds), np.nan) if fixed_size is None else np.asarray(fixed_size, float)
        if sizes.shape != (len(holds),) or ((sizes <= 0) | (sizes > 1)).any():
            raise ValueError("`fixed_size` must have a number above 0 and up to 1 for each set")
        order = np.argsort(holds.sum(axis=1), kind="stable")
        return cls((ListedSets(holds[order]),), weights[order], sizes[order], order)

    @classmethod
    def arcs(cls, hues: int) -> "Hypotheses":
        """Every start with every width from 1 to `hues`, all equally likely (Dowman, 4.2.1)."""
        count = hues * hues
        return cls((Arcs(hues),), np.ones(count), np.full(count, np.nan), np.arange(count))

    @classmethod
    def union(cls, spaces: Sequence["Hypotheses"], weights: Sequence[float]) -> "Hypotheses":
        """Join spaces over the same colours, giving each its weight of the prior."""
        weighted = zip(spaces, weights, strict=True)
        return cls(
            tuple(part for space in spaces for part in space.parts),
            np.concatenate(
                [space.prior * weight / space.prior.sum() for space, weight in weighted]
            ),
            np.concatenate([space.fixed_size for space in spaces]),
            np.arange(len(spaces)).repeat([len(space) for space in spaces]),
        )

    def __len__(self) -> int:
        return len(self.prior)

    @property
    def n_colours(self) -> int:
        return self.parts[0].n_colours

    def members(self) -> Bools:
        """Whether each row's set holds each column's colour."""
        return np.concatenate([part.members() for part in self.parts])

    def totals(self, values: NDArray[Any]) -> Floats:
        """For each set, the sum of `values` over its colours."""
        return np.concatenate([part.totals(values.astype(float)) for part in self.parts])

    def counts(self, colours: Ints) -> Floats:
        """For each set, how many of `colours` it holds, repeats included."""
        return self.totals(np.bincount(colours, minlength=self.n_colours))

    def sizes(self, weights: Floats) -> Floats:
        """Each set's size as a part of the whole, where colours count by `weights`."""
        summed = self.totals(weights) / weights.sum()
        return np.where(np.isnan(self.fixed_size), summed, self.fixed_size)

    def spread(self, weights: Floats) -> Floats:
        """For each colour, the sum of `weights` over the sets that hold it."""
        ends = accumulate(part.n_sets for part in self.parts)
        spread = np.zeros(self.n_colours)
        for part, end in zip(self.parts, ends, strict=True):
            spread += part.spread(weights[end - part.n_sets : end])
        return spread

    def average(self, weights: Floats) -> Floats:
        """For each colour, the part of `weights` on the sets that hold it (Dowman, equation 16)."""
        return np.asarray(np.minimum(self.spread(weights) / weights.sum(), 1))
