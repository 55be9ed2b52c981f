"""The model as Mesa's own tools expect one: built from keywords, with a data collector."""

from pathlib import Path
from typing import Any

import mesa
import numpy as np

from huechain.experiments.analysis.model import MeasuredModel
from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.config.source import ConfigSource
from huechain.experiments.errors import InputError, listing, warn


class IteratedLearningModel(MeasuredModel):
    """One run as a Mesa model, for `mesa.batch_run` and the like. One `step` is one generation.

    `config` is a shipped name, a path or a dict, and `keys` set its keys with `_` for the dot, as
    in `transmission_bottleneck=20`. `seed` is the run's own, as in the table `runs`, and `rng` may
    be that or a NumPy generator. With neither, every model differs, and `run_seed` says how to
    repeat it. `wcs` is a local copy of the survey.

    `datacollector` has a row of `measures()` for generation 0 and for each step.
    """

    def __init__(
        self,
        config: ConfigSource | None = None,
        *,
        seed: int | None = None,
        rng: Any = None,
        wcs: str | Path | None = None,
        **keys: Any,
    ) -> None:
        overrides = {_dotted(key): value for key, value in keys.items()}
        experiment = load_experiment({} if config is None else config, overrides, wcs)
        design = experiment.design
        if len(design.points) > 1:
            varied = listing(design.columns)
            raise InputError(
                f"this config has {len(design.points)} sets of settings, which differ in {varied}, "
                "and a model has one. Give each swept key a value, as a keyword."
            )
        if seed is None and rng is None and design.seed:
            warn("the config's `seed` is for whole experiments. To repeat a model, pass `seed=`.")
        self.run_seed = _seed_from(seed, rng)
        setup = experiment.setup(design.points[0]).for_run(self.run_seed)
        super().__init__(setup.world, self.run_seed, setup.measures)
        self._row = self.measures()
        reporters = {column: self._reporter(column) for column in self._row}
        self.datacollector = mesa.DataCollector(reporters)
        self._own_collector = self.datacollector
        self.datacollector.collect(self)

    def step(self) -> None:
        """Go on to the next generation, and collect its measures."""
        super().step()
        self._row = self.measures()
        collector = self._own_collector
        # A measure that gives a dict may have a new column in any generation.
        for column in [each for each in self._row if each not in collector.model_reporters]:
            collector.model_reporters[column] = self._reporter(column)
            collector.model_vars[column] = [np.nan] * len(collector.model_vars["generation"])
        self.datacollector.collect(self)

    def _reporter(self, column: str) -> list[Any]:
        """A function and its arguments. Mesa 3.4 refuses a `partial`, and pickle a lambda."""
        return [self._reported, [column]]

    def _reported(self, column: str) -> Any:
        return self._row.get(column, np.nan)


def _dotted(key: str) -> str:
    """No section has `_` in its name, so the first one stands for the dot."""
    section, _, rest = key.partition("_")
    if key == "replicates":
        raise InputError("a model is one run, so it has no `replicates`. Make several models.")
    return f"{section}.{rest}" if rest and section in RunSettings.model_fields else key


def _seed_from(seed: int | None, rng: Any) -> int:
    """Always a whole number, since Mesa's versions treat anything else differently."""
    if seed is not None and rng is not None:
        raise InputError("`seed` and `rng` both seed the model. Give one.")
    given = rng if seed is None else seed
    try:
        generator = np.random.default_rng(given)
    except (TypeError, ValueError):
        raise InputError(
            f"a seed is a whole number from 0, or a generator, not {given!r}."
        ) from None
    return int(given) if isinstance(given, int | np.integer) else int(generator.integers(2**63))
