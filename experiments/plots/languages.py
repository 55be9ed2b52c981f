"""The survey's languages as figures and the report show them: measurers, names and maps."""

from functools import cache

import numpy as np
import pandas as pd

from huechain.experiments.analysis.systems import modal_map
from huechain.experiments.people.measurer import SystemMeasurer
from huechain.experiments.plots.experiment import Condition
from huechain.experiments.plots.modal_maps import ModalMaps
from huechain.experiments.readers.wcs import Survey
from huechain.experiments.store.results import Results
from huechain.experiments.store.systems import shown_colours
from huechain.learners.arrays import Floats
from huechain.learners.spaces.palette import Palette


class Measurers:
    """One for each need and set of chips. A lab's participants may have seen only some chips."""

    def __init__(self, results: Results, survey: Survey) -> None:
        self._palette, self._shown = survey.palette, shown_colours(results)
        self._languages = {number: each.to_numpy() for number, each in survey.languages.items()}
        self._need = cache(results.need)
        self._made: dict[tuple[bytes, bytes], SystemMeasurer] = {}

    @property
    def chips_vary(self) -> bool:
        """Whether some participants saw other chips than the rest."""
        return len({chips.tobytes() for chips in self._shown.values()}) > 1

    def of(self, condition: Condition, run: str, generation: int) -> SystemMeasurer:
        """That of one run in one generation."""
        since = max(first for first in condition.timeline if first <= generation)
        need = self._need(condition.runs[0], since)
        shown = self._shown.get((run, generation), np.arange(self._palette.size))
        key = need.tobytes(), shown.tobytes()
        if key not in self._made:
            self._made[key] = SystemMeasurer(self._palette, need, self._languages, shown)
        return self._made[key]


def language_name(survey: Survey, number: int) -> str:
    """Such as `Berik (survey language 16)`. Not every copy of the survey has the names."""
    if number in survey.names:
        return f"{survey.names[number]} (survey language {number})"
    return f"Survey language {number}"


def language_maps(survey: Survey, number: int) -> ModalMaps:
    """A survey language's modal map, as generation 0."""
    language = survey.languages[number]
    return system_maps(survey.palette, survey.palette, language.to_numpy(), list(language.columns))


def system_maps(palette: Palette, shown: Palette, system: Floats, terms: list[str]) -> ModalMaps:
    """The map of a system that has a row for each chip `shown`. Other chips stay blank."""
    modal = {"colour": shown.labels, "term": np.take(terms, modal_map(system))}
    return ModalMaps.of(pd.DataFrame(modal).assign(generation=0, share=1.0), palette, [0])
