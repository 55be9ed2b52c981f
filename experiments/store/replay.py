"""A stored run, run again. This is apart from `Results`, which loads no Mesa."""

import pandas as pd

from huechain.experiments.analysis.catalogue import ALWAYS
from huechain.experiments.analysis.model import MeasuredModel
from huechain.experiments.config.setup import Setup
from huechain.experiments.errors import warn
from huechain.experiments.store.differences import alike


class ReplayedModel(MeasuredModel):
    """Holds each generation to the `stored` rows of `generations`, and warns once if it differs."""

    def __init__(self, setup: Setup, seed: int, label: str, stored: pd.DataFrame | None) -> None:
        super().__init__(setup.world, seed, setup.measures)
        self._label, self._own_rng = label, self.rng
        self._stored: dict[int, dict[str, float]] = {}
        if stored is not None:
            rows = stored.set_index("generation")[list(ALWAYS)].astype(float)
            self._stored = rows.to_dict("index")
        self.difference = ""
        """How the first generation that is not as stored differs."""
        self._compare()

    @property
    def as_stored(self) -> bool:
        return not self.difference

    def step(self) -> None:
        super().step()
        self._compare()

    def _compare(self) -> None:
        # After `reset_rng` the run is meant to differ.
        if not self.as_stored or self.rng is not self._own_rng:
            return
        for name, there in self._stored.get(self.generation, {}).items():
            here = getattr(self.measured(), name)
            if not alike(float(here), there, scale=1):
                self.difference = (
                    f"differs from the stored run from generation {self.generation} on: "
                    f"{name} is {here:.6g}, and was {there:.6g}"
                )
                warn(
                    f"{self._label} {self.difference}. Install the package versions that "
                    "provenance.json lists, NumPy's above all."
                )
                return
