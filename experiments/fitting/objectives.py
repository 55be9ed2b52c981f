"""How near a trial came to a target. A lower score is always better."""

import hashlib
from abc import ABC, abstractmethod
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from huechain.experiments.analysis.efficiency import complexity
from huechain.experiments.analysis.likeness import LikenessTarget
from huechain.experiments.analysis.systems import count_modal_terms
from huechain.experiments.config.design import Design
from huechain.experiments.config.keys import flatten
from huechain.experiments.errors import InputError, errors_about, listing
from huechain.experiments.fitting.answer_chances import (
    IMPOSSIBLE,
    check_keys,
    log_chances,
    over_learners,
)
from huechain.experiments.fitting.participants import load_participants
from huechain.experiments.fitting.plan import Plan
from huechain.experiments.fitting.ranges import Ranges
from huechain.experiments.fitting.targets import Target
from huechain.experiments.fitting.trials import SCORE, NoScoreError, Scores, Trial
from huechain.experiments.fitting.workers import Ending, Work, run_to_the_end
from huechain.learners.arrays import Floats

MEASURED = "measure "
"""Goes before a measure's name among a trial's scores, so that it can never be one of our own."""
_OF_ANY_SYSTEM = ("n_terms", "complexity")


class Objective(ABC):
    """Scores the runs of a trial against one target."""

    label: str
    """What figures call the score."""
    is_likelihood = False
    """Whether the score is minus a log-likelihood."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.work: Work = run_to_the_end

    @property
    def digest(self) -> str:
        """Changes if the target does."""
        return self.target.digest

    @abstractmethod
    def scores(self, outcomes: list[Any]) -> Scores:
        """The `score`, and what else is kept of a trial, from what `work` gave for each run."""

    def report(self, outcomes: list[Any]) -> Scores:
        """As `scores`, with whatever is too slow to compute for every trial."""
        return self.scores(outcomes)

    def systems_of(self, endings: list[Ending]) -> list[Floats]:
        """The runs' last systems, on the target's colours."""
        return [ending.system[self.target.colours] for ending in endings]


class Distance(Objective):
    """The `distance` of `compare --overall`."""

    label = "Distance (gNID)"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._likeness = LikenessTarget(target.systems, target.need)

    def scores(self, outcomes: list[Ending]) -> Scores:
        found = self._likeness.score(self.systems_of(outcomes), told_apart=False)
        halves = {"to_languages": found.to_languages, "from_languages": found.from_languages}
        return {SCORE: found.distance} | halves | measured(outcomes)

    def report(self, outcomes: list[Ending]) -> Scores:
        found = self._likeness.score(self.systems_of(outcomes))
        sizes = {"n_systems": len(outcomes), "n_languages": len(self.target.systems)}
        return {SCORE: found.distance} | sizes | found._asdict()


class Energy(Distance):
    """What a posterior takes for `distance`, which would favour sets that vary too little."""

    label = "Energy distance (gNID)"

    def scores(self, outcomes: list[Ending]) -> Scores:
        scores, energy = super().scores(outcomes), self._likeness.energy(self.systems_of(outcomes))
        return scores | {SCORE: energy, "distance": scores[SCORE]}

    def report(self, outcomes: list[Ending]) -> Scores:
        return super().report(outcomes) | {SCORE: self.scores(outcomes)[SCORE]}


class MeasureGap(Objective):
    """The root mean square gap between the means of measures, in the target's deviations."""

    label = "Gap (standard deviations)"

    def __init__(self, target: Target, measures: list[str], plan: Plan) -> None:
        super().__init__(target)
        self._measures = measures
        if not measures or len(set(measures)) < len(measures):
            raise InputError("must list one or more measures, each once.")
        table = self._target_table(plan)
        self._means, self._deviations = table.mean().to_numpy(), table.std().to_numpy()
        if constant := list(np.compress(~(self._deviations > 1e-9), measures)):
            raise InputError(
                f"gaps are in the target's standard deviations, and {listing(constant)} does not "
                f"vary among the systems of {target.label}. Choose other measures, or `distance`."
            )

    @property
    def digest(self) -> str:
        return f"{self.target.digest} {self._means.round(9).tolist()}"

    def scores(self, outcomes: list[Ending]) -> Scores:
        compared = mean_measures(outcomes)
        if self.target.results is None:
            compared = self._of_systems(self.systems_of(outcomes)).mean().to_dict()
        means = np.array([compared.get(name, np.nan) for name in self._measures])
        if undefined := list(np.compress(~np.isfinite(means), self._measures)):
            raise NoScoreError(f"no run has a value of {listing(undefined)} at its end")
        gaps = (means - self._means) / self._deviations
        by_measure = {f"gap_{name}": gap for name, gap in zip(self._measures, gaps, strict=True)}
        return {SCORE: float(np.sqrt(np.mean(gaps**2)))} | by_measure | measured(outcomes)

    def _target_table(self, plan: Plan) -> pd.DataFrame:
        """A row for each system of the target, and a column for each measure."""
        results = self.target.results
        known = list(_OF_ANY_SYSTEM)
        if results is not None:
            ours = plan.setups_at(plan.middle)[0].model(seed=0).measures()
            known = [name for name in results.measures if name in ours]
        if unknown := [name for name in self._measures if name not in known]:
            raise InputError(
                f"{listing(unknown)} is not a measure that both the model and {self.target.label} "
                f"have. Choose among {listing(known, 20)}."
            )
        if results is None:
            return self._of_systems(self.target.systems)
        rows = results.read("generations", columns=["run", *self._measures])
        return rows.drop_duplicates("run", keep="last")[self._measures].astype(float)

    def _of_systems(self, systems: list[Floats]) -> pd.DataFrame:
        """Both sides are measured alike: on the target's colours, and under its need."""
        rows = [
            (count_modal_terms(system), complexity(system, self.target.need))
            for system in systems
            if system.shape[1]
        ]
        return pd.DataFrame(rows, columns=list(_OF_ANY_SYSTEM), dtype=float)[self._measures]


class Likelihood(Objective):
    """Minus the log-likelihood of all the answers of an imported folder."""

    label = "Minus log-likelihood"
    is_likelihood = True

    def __init__(self, target: Target, plan: Plan) -> None:
        super().__init__(target)
        if target.results is None:
            raise InputError(
                f"a likelihood needs a folder from `huechain import`, not {target.label}."
            )
        check_keys(flatten(Design(plan.document).base), plan.ranges.keys)
        if len(Design(plan.document_at(plan.middle)).points) > 1:
            raise InputError("a likelihood is of one set of settings, with no sweep or conditions.")
        self._who, self._participants = load_participants(target.results)
        self.work = partial(log_chances, self._participants)

    @property
    def digest(self) -> str:
        arrays = [
            array
            for person in self._participants
            for array in (*person.shown[:2], *person.answers[:2], person.counts)
        ]
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

    def scores(self, outcomes: list[Floats]) -> Scores:
        total = float(over_learners(outcomes).sum())
        if not np.isfinite(total):
            raise NoScoreError(IMPOSSIBLE)
        return {SCORE: -total}

    def report(self, outcomes: list[Floats]) -> Scores:
        """A held-out set may well hold an answer that the best settings could never give."""
        total = float(over_learners(outcomes).sum())
        sizes = {"n_participants": len(self._who), "n_answers": self._who["n_answers"].sum()}
        return {SCORE: -total} | sizes | {"log_likelihood": total}


def mean_measures(endings: list[Ending]) -> Scores:
    """Each measure's mean over the runs in which it is defined."""
    names = dict.fromkeys(name for ending in endings for name in ending.measures)
    means = {}
    for name in names:
        values = np.array([ending.measures.get(name, np.nan) for ending in endings])
        defined = values[~np.isnan(values)]
        means[name] = float(defined.mean()) if len(defined) else np.nan
    return means


def measured(endings: list[Ending]) -> Scores:
    """The means of the measures, as scores of a trial."""
    return {MEASURED + name: mean for name, mean in mean_measures(endings).items()}


def trials_table(trials: list[Trial], ranges: Ranges) -> pd.DataFrame:
    """A row for each trial: its values, its scores, its measures, and the error if it failed.

    A user's measure that has the name of one of the other columns gets `measure_` before it.
    """
    table = pd.DataFrame(
        {"stage": trial.stage, "trial": trial.number, "seed": trial.seed}
        | {one.column: trial.values[one.name] for one in ranges.each}
        | trial.scores
        for trial in trials
    )
    errors = [trial.failure.error if trial.failure else None for trial in trials]
    table["error"] = pd.array(errors, dtype="string")
    names = {each: each.removeprefix(MEASURED) for each in table if each.startswith(MEASURED)}
    ours = {*table.columns.drop(list(names)), "weight"}
    for column, name in names.items():
        if name in ours:
            while name in ours or name in names.values():
                name = f"measure_{name}"
            names[column] = name
    return table.rename(columns=names)


def objective_for(plan: Plan, target: Target, posterior: bool) -> Objective:
    """The objective that `fit.by` names."""
    by = plan.settings.by
    with errors_about(f"{plan.source.label}: fit.by"):
        if by == "distance":
            return Energy(target) if posterior else Distance(target)
        if by == "likelihood":
            return Likelihood(target, plan)
        if isinstance(by, str):
            raise InputError(
                f'must be "distance", "likelihood", or a list of measures such as ["n_terms"], '
                f"not {by!r}."
            )
        return MeasureGap(target, by, plan)
