"""An approximate posterior: of trials that cover the ranges evenly, those nearest the target."""

import warnings

import numpy as np
import pandas as pd
from scipy.stats import qmc

from huechain.experiments.config.design import Design
from huechain.experiments.errors import InputError, counted, warn
from huechain.experiments.fitting.search import at_edge
from huechain.experiments.fitting.plan import Plan
from huechain.experiments.fitting.ranges import Ranges
from huechain.experiments.fitting.trials import Trial, TrialRunner
from huechain.learners.arrays import Floats

LEVEL = 0.9
_NARROW = 0.7
"""An interval that covers more of its range than this is hardly narrower than the prior's."""
_FEW = 10


def sobol_positions(count: int, dimensions: int, seed: int) -> Floats:
    """The first points of a scrambled Sobol sequence. Asking for more keeps the first ones."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The balance properties")
        return np.asarray(qmc.Sobol(dimensions, seed=seed).random(count))


def check_plan(plan: Plan, n_systems: int) -> None:
    """Check that the nearest trials can stand for a posterior, given a target of `n_systems`."""
    settings, n_runs = plan.settings, Design(plan.document_at(plan.middle)).n_runs
    if settings.trials < 2 * settings.keep:
        raise InputError(
            f"{plan.source.label}: a posterior is the nearest {settings.keep} trials, and there "
            f"are only {settings.trials}. Raise fit.trials to many times that, or lower fit.keep."
        )
    if n_runs > n_systems:
        warn(
            f"a trial has {n_runs} runs, and the target only {counted(n_systems, 'system')}. The "
            "trials then vary less than such a target does, and the intervals may be too narrow. "
            "Lower `replicates` until the two are alike."
        )


def draw(runner: TrialRunner) -> list[Trial]:
    """Run `fit.trials` points of the prior, which is even over each range or over its logarithm."""
    ranges, count = runner.plan.ranges, runner.plan.settings.trials
    positions = sobol_positions(count, len(ranges.each), runner.seed_for("sampler"))
    return runner.run("search", [ranges.values_at(point) for point in positions])


def weigh(trials: list[Trial], keep: int, is_likelihood: bool) -> Floats:
    """Each trial's share of the posterior. A likelihood gives it exactly, and needs no cut-off."""
    scores = np.array([trial.score for trial in trials])
    if is_likelihood:
        weights = np.exp(scores.min() - scores)
    else:
        # Trials that tie with the last one kept are as near as it is.
        cut_off = np.sort(scores)[min(keep, len(scores)) - 1]
        weights = np.isfinite(scores) * (scores <= cut_off)
    weights = weights / weights.sum()
    if (effective := effective_trials(weights)) < _FEW - 1e-9:
        warn(
            f"the posterior rests on about {effective:.0f} of the trials, so its intervals are "
            "rough, and may be too narrow. Use more trials, or narrower ranges."
        )
    return np.asarray(weights)


def effective_trials(weights: Floats) -> float:
    """How many trials of equal weight would say as much."""
    return float(1 / (weights**2).sum())


def intervals(ranges: Ranges, trials: list[Trial], weights: Floats) -> pd.DataFrame:
    """For each number: the posterior's median, and its central 90% interval."""
    kept = weights > 0
    shares = [0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2]
    rows = []
    for one in ranges.each:
        values = np.array([trial.values[one.name] for trial in trials])[kept]
        median, lower, upper = np.quantile(
            values, shares, weights=weights[kept], method="inverted_cdf"
        )
        constrained = one.position_of(upper) - one.position_of(lower) < _NARROW
        # A range that cuts the posterior off leaves an interval that looks sound.
        is_cut_off = at_edge(one, lower) or at_edge(one, upper)
        rows.append(
            {"key": one.name, "median": median, "lower": lower, "upper": upper}
            | {"low": one.low, "high": one.high}
            | {"at_edge": is_cut_off, "constrained": constrained}
        )
    return pd.DataFrame(rows)
