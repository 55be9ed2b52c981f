"""What people give: single answers, and the naming system that those add up to.

Real and simulated speakers come to this one form, so the same answers get the same measures.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from huechain.learners.arrays import Floats, Ints


class Answers(NamedTuple):
    """One entry for each answer, or for each count of equal answers."""

    speaker: Ints
    colour: Ints
    """A place in the space."""
    term: Ints
    weight: Floats
    """How many times it was given."""

    def where(self, chosen: np.ndarray) -> "Answers":
        return Answers(*(column[chosen] for column in self))


@dataclass(frozen=True)
class NamingSystem:
    """How a language, a lab's generation or a run names some colours."""

    colours: Ints
    """The places in the space of the colours that were shown, in rising order."""
    shares: Floats
    """q(term | colour), a row for each of `colours`. It has no column if nobody had a word."""
    terms: Sequence[str]
    answers: Answers | None = None
    """Their terms are columns of `shares`. A model's exact shares have no answers."""
    speakers: Sequence[str] = ()
    """The name of each speaker of `answers`. It is empty if nobody knows who said what."""

    @classmethod
    def of_answers(
        cls, colours: Ints, answers: Answers, terms: Sequence[str], speakers: Sequence[str] = ()
    ) -> Self:
        """Pool answers. A colour that was shown but never named gets an equal share of each term.

        The commonest term comes first, so it wins a tie in the modal map. Equals go by spelling.
        """
        said = np.bincount(answers.term, answers.weight, len(terms))
        order = sorted(np.flatnonzero(said).tolist(), key=lambda term: (-said[term], terms[term]))
        column = np.full(len(terms), -1)
        column[order] = np.arange(len(order))
        answers = answers._replace(term=column[answers.term]).where(answers.weight > 0)
        cells = np.searchsorted(colours, answers.colour) * len(order) + answers.term
        counts = np.bincount(cells, answers.weight, len(colours) * len(order)).astype(float)
        counts = counts.reshape(len(colours), len(order))
        counts[~counts.any(axis=1)] = 1
        shares = counts / counts.sum(axis=1, keepdims=True)
        return cls(colours, shares, [terms[term] for term in order], answers, speakers)

    @classmethod
    def of_columns(
        cls,
        places: pd.Series | Ints,
        terms: pd.Series,
        speakers: pd.Series,
        counts: pd.Series | None = None,
    ) -> Self:
        """From a table with a row for each colour shown. A null term is no answer."""
        term, spellings = pd.factorize(terms)
        speaker, names = pd.factorize(speakers.astype(object).fillna(""))
        count = np.ones(len(term)) if counts is None else np.asarray(counts, float)
        answers = Answers(speaker, np.asarray(places, int), term, count).where(term >= 0)
        # Answers with no name beside them are one person's only if no colour has several.
        is_pooled = list(names) == [""] and (np.bincount(answers.colour, answers.weight) > 1).any()
        shown, known = (
            np.unique(np.asarray(places, int)),
            [] if is_pooled else list(map(str, names)),
        )
        return cls.of_answers(shown, answers, list(spellings), known)

    def pooled(self) -> "NamingSystem":
        """The shares alone."""
        return NamingSystem(self.colours, self.shares, self.terms)

    def on(self, colours: Ints) -> "NamingSystem":
        """The system as if only these of its colours had been shown."""
        if len(colours) == len(self.colours):
            return self
        if self.answers is None:
            return NamingSystem(colours, self.shares[np.isin(self.colours, colours)], self.terms)
        answers = self.answers.where(np.isin(self.answers.colour, colours))
        return self.of_answers(colours, answers, self.terms, self.speakers)

    def by_speaker(self) -> Iterator[tuple[str, "NamingSystem"]]:
        """Each speaker's name and own system."""
        if self.answers is None:
            return
        for number, name in enumerate(self.speakers):
            own = self.answers.where(self.answers.speaker == number)
            own = own._replace(speaker=np.zeros_like(own.speaker))
            yield name, self.of_answers(self.colours, own, self.terms, [name])
