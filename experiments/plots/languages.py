"""The survey's languages as figures and the report show them: measurers, names and maps."""

from functools import cache

import numpy as np

from huechain.experiments.people.measurer import SystemMeasurer
from huechain.experiments.plots.experiment import Condition
from huechain.experiments.plots.experiment import language_maps as language_maps
from huechain.experiments.plots.experiment import language_name as language_name
from huechain.experiments.readers.wcs import Survey
from huechain.experiments.store.results import Results
from huechain.experiments.store.systems import shown_colours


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
