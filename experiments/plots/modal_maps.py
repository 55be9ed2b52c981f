"""Modal maps, from rows of `naming`, and the paint and place of each colour.

The report uses these too, so nothing here loads Matplotlib.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from huechain.experiments.analysis.systems import modal_map
from huechain.experiments.errors import InputError
from huechain.experiments.readers.wcs import Survey
from huechain.learners.arrays import TIE, Bools, Floats, Ints
from huechain.learners.spaces.space import Space

NONE = -1


@dataclass(frozen=True)
class ModalMaps:
    """A row for each generation and a column for each colour. `NONE` is where there is no word."""

    space: Space
    generations: list[int]
    terms: list[str]
    modal: Ints
    """The place in `terms` of the word that most agents use."""
    prototype: Ints
    """That word's prototype."""

    @classmethod
    def of(
        cls,
        naming: pd.DataFrame,
        space: Space,
        generations: Sequence[int],
        terms: pd.DataFrame | None = None,
    ) -> "ModalMaps":
        """A tie goes to the first row, which in `naming` is the oldest word.

        Without `terms`, the most central colour that a word names stands for its prototype.
        """
        naming = naming[np.isin(naming["generation"], generations)]
        rows = np.searchsorted(generations, naming["generation"])
        cells = rows * space.size + places(naming["colour"], space)
        codes, names = pd.factorize(naming["term"])
        if not pd.Index(cells * len(names) + codes).is_unique or (
            "run" in naming and naming["run"].nunique() > 1
        ):
            raise InputError("these rows mix several runs, groups or generations. Choose one.")
        won = _winners(cells, naming["share"].to_numpy(float))
        modal, prototype = np.full((2, len(generations), space.size), NONE)
        modal.flat[cells[won]], winning_codes = pd.factorize(codes[won])
        names = names[winning_codes]
        if terms is None:
            for words, prototypes in zip(modal, prototype, strict=True):
                for term in np.unique(words[words != NONE]):
                    prototypes[words == term] = central(space, words == term)
        elif len(won):
            if "run" in naming and "run" in terms:
                terms = terms[terms["run"] == naming["run"].iloc[0]]
            prototype = _prototypes(modal, names, generations, terms, space)
        return cls(space, list(generations), [str(name) for name in names], modal, prototype)

    @classmethod
    def of_system(
        cls, space: Space, shown: Ints, system: Floats, terms: Sequence[str]
    ) -> "ModalMaps":
        """The one map of a system that has a row for each colour `shown`. Others stay blank."""
        modal = {"colour": np.take(space.labels, shown), "term": np.take(terms, modal_map(system))}
        return cls.of(pd.DataFrame(modal).assign(generation=0, share=1.0), space, [0])

    @classmethod
    def of_language(cls, survey: Survey, number: int) -> "ModalMaps":
        language, every_chip = survey.languages[number], np.arange(survey.palette.size)
        return cls.of_system(survey.palette, every_chip, language.to_numpy(), list(language))

    def widest_first(self, row: int) -> list[int]:
        """The terms of one generation's map."""
        terms, sizes = np.unique(self.modal[row][self.modal[row] != NONE], return_counts=True)
        return list(terms[np.argsort(-sizes, kind="stable")].tolist())


def central(space: Space, among: Bools) -> int:
    """The most central of some colours."""
    members = np.flatnonzero(among)
    return int(members[(space.distances[np.ix_(members, members)] ** 2).sum(axis=1).argmin()])


def places(colours: pd.Series, space: Space) -> Ints:
    """The index of each colour. A table that mixes spaces holds their labels as text."""
    codes, distinct = pd.factorize(colours, use_na_sentinel=False)
    try:
        return np.asarray(np.take([space.index(label) for label in distinct], codes), np.int64)
    except ValueError as error:
        raise InputError(f"the colour {error}. Pass the space that these data are of.") from None


def has_grid(space: Space) -> bool:
    """Whether a space is laid out in several rows, so that a map of it needs both axes."""
    return space.layout.form == "grid" and bool(space.layout.places[:, 0].any())


def is_line(space: Space) -> bool:
    """Whether a space is laid out in one row, so that a membership is a curve along it."""
    return space.layout.form != "tiles" and not has_grid(space)


def left_to_right(space: Space) -> Ints:
    """The colours in their order along an axis: that of a line, or else that of their labels."""
    return np.argsort(space.layout.places[:, 1]) if is_line(space) else np.arange(space.size)


def _winners(cells: Ints, shares: Floats) -> Ints:
    """The first row with the highest share in each cell, in the order of the rows."""
    top = np.zeros(cells.max(initial=0) + 1)
    np.fmax.at(top, cells, shares)
    tied = np.flatnonzero((shares >= top[cells] * TIE) & (shares > 0))
    return np.sort(tied[np.unique(cells[tied], return_index=True)[1]])


def _prototypes(
    modal: Ints, names: pd.Index, generations: Sequence[int], terms: pd.DataFrame, space: Space
) -> Ints:
    """For each cell of the maps, the prototype that the table `terms` gives its term."""
    if "generation" not in terms:
        terms = terms.merge(pd.DataFrame({"generation": generations}), how="cross")
    rows = pd.Index(generations).get_indexer(terms["generation"])
    codes = names.get_indexer(terms["term"])
    used = (rows >= 0) & (codes >= 0) & terms["prototype"].notna().to_numpy()
    counts, table = np.zeros((2, len(generations), len(names)), int)
    np.add.at(counts, (rows[used], codes[used]), 1)
    if (np.take_along_axis(counts, modal, axis=1)[modal != NONE] != 1).any():
        raise InputError("`terms` needs one row for each term and generation of this run.")
    table[rows[used], codes[used]] = places(terms["prototype"][used], space)
    return np.where(modal == NONE, NONE, np.take_along_axis(table, modal, axis=1))
