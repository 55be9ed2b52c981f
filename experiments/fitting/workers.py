"""What a worker does for a trial. It steps models, and keeps only how each one ended."""

from typing import NamedTuple

import numpy as np

from huechain.experiments.config.setup import Setup
from huechain.experiments.runner.tasks import Work as Work
from huechain.learners.arrays import Floats


class Ending(NamedTuple):
    """The last generation of a run."""

    system: Floats
    """A row for each colour, as `compare` would read it from a results folder."""
    measures: dict[str, float]
    system_type: str | None


def run_to_the_end(setup: Setup, seed: int) -> Ending:
    """Step one model through all its generations, and record none but the last."""
    model = setup.model(seed)
    for _ in range(setup.settings.generations):
        model.step()
    row, share = model.measures(), model.measured().share
    model.remove_all_agents()
    system = share[share.any(axis=1)].T.copy()
    system[~system.any(axis=1)] = 1
    measures = {
        name: np.nan if value is None else float(value)
        for name, value in row.items()
        if name not in ("generation", "n_agents", "system_type")
    }
    return Ending(system / system.sum(axis=1, keepdims=True), measures, row.get("system_type"))
