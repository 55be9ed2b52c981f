"""Two ways to search the ranges: towards the best settings, and evenly for a posterior.

Both end in a final, in which the best trials are run again on fresh seeds.
"""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.stats import qmc

from huechain.experiments.config.vary import Range, Values
from huechain.experiments.errors import InputError, warn
from huechain.experiments.fitting.plan import Plan
from huechain.experiments.fitting.ranges import Ranges
from huechain.experiments.fitting.trials import Trial, TrialRunner
from huechain.learners.arrays import Floats

if TYPE_CHECKING:
    from optuna import Study

BATCH = 10
"""Trials are asked for this many at a time, so that the workers cannot change the search."""
EDGE = 0.05
"""A value this near to an end of its range, as a share of the range, is at the edge."""
POSTERIOR_LEVEL = 0.9
_NEAR_AN_END = 0.2
_SURE = 0.99
_NARROW = 0.7
"""An interval that covers more of its range than this is hardly narrower than the prior's."""
_FEW_TRIALS = 10
_ROUNDING = 1e-12
_LIKELIHOOD_MARGIN = float(stats.chi2.ppf(0.95, 1)) / 2
"""A log-likelihood must fall by this much before a test at 5% would tell it from the best."""


class Winner(NamedTuple):
    """The finalist with the best mean on fresh seeds."""

    values: Values
    score: float
    margin: float
    """How much worse than `score` one more trial can come out by chance."""


class NoWinnerError(Exception):
    """So many trials failed that none can win. The message says how one of them did."""


def find_best(runner: TrialRunner, is_likelihood: bool) -> tuple[Values, pd.DataFrame]:
    """The best values, and a table with a row for each that says how well the data fix it."""
    winner, ends = _try_ends(runner, _choose(runner, _search(runner)))
    return winner.values, _estimates_at(runner.plan.ranges, winner, ends, is_likelihood)


def find_posterior(runner: TrialRunner, is_likelihood: bool) -> tuple[Values, pd.DataFrame]:
    """The best values, and a table with each one's interval. The trials get their weights.

    They are points of the prior, which is even over each range or over its logarithm.
    """
    ranges, settings = runner.plan.ranges, runner.plan.settings
    positions = sobol_positions(settings.trials, len(ranges.each), _sampler_seed(runner))
    trials = runner.run("search", [ranges.values_at(point) for point in positions])
    winner = _choose(runner, trials)
    weights = _weigh(trials, settings.keep, is_likelihood)
    for trial, weight in zip(trials, weights, strict=True):
        trial.weight = weight
    estimates = _intervals(ranges, trials, weights)
    estimates.insert(1, "best", list(winner.values.values()))
    return winner.values, estimates


def count_trials(plan: Plan, posterior: bool = False) -> int:
    """Those of a search in which no end wins, with the winner's last trial."""
    settings, n_ranges = plan.settings, len(plan.ranges.each)
    finals = (min(settings.finalists, settings.trials) + 1) * settings.repeats
    return 1 + (settings.trials + finals + (0 if posterior else 2 * n_ranges) if n_ranges else 0)


def _sampler_seed(runner: TrialRunner) -> int:
    return runner.plan.sampler_seed or runner.seed_for("sampler")


def _first_error(trials: list[Trial]) -> str:
    return next(trial.failure.error for trial in trials if trial.failure)


def require_optuna() -> None:
    try:
        import cmaes  # noqa: F401
        import optuna  # noqa: F401
    except ImportError:
        raise InputError('a fit needs Optuna. In the checkout: pip install ".[fit]"') from None


def _search(runner: TrialRunner) -> list[Trial]:
    """Try `fit.trials` points that Optuna proposes. A resumed search asks for the same again."""
    from optuna.distributions import FloatDistribution

    ranges, total = runner.plan.ranges, runner.plan.settings.trials
    positions = {one.name: FloatDistribution(0, 1) for one in ranges.each}
    trials: list[Trial] = []
    with _study(_sampler_seed(runner) % 2**32) as study:
        while len(trials) < total:
            asked = [study.ask(dict(positions)) for _ in range(min(BATCH, total - len(trials)))]
            points = [ranges.values_at([one.params[name] for name in positions]) for one in asked]
            for question, trial in zip(asked, runner.run("search", points), strict=True):
                study.tell(question, trial.score)
                trials.append(trial)
    return trials


@contextmanager
def _study(seed: int) -> Iterator["Study"]:
    """CMA-ES goes by ranks and averages over each batch, so that one lucky trial misleads little.

    Its first batch is drawn at random, and it then starts from the middle of the ranges.
    """
    import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.CmaEsSampler(seed=seed, popsize=BATCH)
        yield optuna.create_study(sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _choose(runner: TrialRunner, trials: list[Trial]) -> Winner:
    """Hold a final of the best trials, and of the centre of the best tenth."""
    settings, ranges = runner.plan.settings, runner.plan.ranges
    ranked = sorted((trial for trial in trials if not trial.failure), key=lambda one: one.score)
    if not ranked:
        raise NoWinnerError(f"every trial failed, as in: {_first_error(trials)}")
    leaders = ranked[: max(settings.finalists, len(trials) // 10)]
    centre = np.mean([ranges.positions_of(trial.values) for trial in leaders], axis=0)
    finalists = [ranges.values_at(centre), *(one.values for one in ranked[: settings.finalists])]
    return _final(runner, finalists)


def _final(runner: TrialRunner, finalists: list[Values]) -> Winner:
    repeats = runner.plan.settings.repeats
    again = runner.run("final", [values for values in finalists for _ in range(repeats)])
    scores = np.reshape([trial.score for trial in again], (len(finalists), repeats))
    sound = scores[np.isfinite(scores).all(axis=1)]
    if not len(sound):
        raise NoWinnerError(f"every finalist failed, as in: {_first_error(again)}")
    best = int(scores.mean(axis=1).argmin())
    # The upper limit of a prediction interval, from the variance within finalists.
    deviation = math.sqrt(sound.var(axis=1, ddof=1).mean() * (1 + 1 / repeats))
    margin = stats.t.ppf(_SURE, sound.size - len(sound)) * deviation + _ROUNDING
    return Winner(finalists[best], float(scores[best].mean()), float(margin))


def _try_ends(runner: TrialRunner, winner: Winner) -> tuple[Winner, list[Trial]]:
    """Move each number in turn to both ends of its range. Give the winner, and its ends' trials.

    A search nears an end only slowly. So an end that beats the winner by more than chance meets it
    in another final, and if the end wins there too, the ends are tried again from it.
    """
    ranges, tried = runner.plan.ranges.each, []
    while True:
        tried.append(winner.values)
        moved = [winner.values | {one.name: one.value_at(end)} for one in ranges for end in (0, 1)]
        ends = runner.run("ends", moved)
        better = [
            trial.values
            for trial in ends
            if trial.score < winner.score - winner.margin and trial.values not in tried
        ]
        if not better:
            return winner, ends
        winner = _final(runner, [winner.values, *better])
        if winner.values not in better:
            return winner, ends


def _estimates_at(
    ranges: Ranges, winner: Winner, ends: list[Trial], is_likelihood: bool
) -> pd.DataFrame:
    """For each number: its best value, and whether the score minds a move to its range's ends."""
    margin = winner.margin + is_likelihood * _LIKELIHOOD_MARGIN
    rows = []
    for one, low, high in zip(ranges.each, ends[::2], ends[1::2], strict=True):
        best = winner.values[one.name]
        gaps = {end: each.score - winner.score for end, each in enumerate((low, high))}
        gaps = {end: gap for end, gap in gaps.items() if math.isfinite(gap)}
        constrained = any(abs(gap) > margin for gap in gaps.values())
        near_end_is_better = any(
            gap < 0 and abs(one.position_of(best) - end) < _NEAR_AN_END for end, gap in gaps.items()
        )
        rows.append(
            {"key": one.name, "best": best, "low": one.low, "high": one.high}
            | {"score_at_low": low.scores.get("score"), "score_at_high": high.scores.get("score")}
            | {"at_edge": _at_edge(one, best) or near_end_is_better, "constrained": constrained}
        )
    return pd.DataFrame(rows)


def _at_edge(one: Range, value: float) -> bool:
    return value in (one.low, one.high) or not EDGE < one.position_of(value) < 1 - EDGE


def sobol_positions(count: int, dimensions: int, seed: int) -> Floats:
    """The first points of a scrambled Sobol sequence. Asking for more keeps the first ones."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The balance properties")
        return np.asarray(qmc.Sobol(dimensions, seed=seed).random(count))


def _weigh(trials: list[Trial], keep: int, is_likelihood: bool) -> Floats:
    """Each trial's share of the posterior. A likelihood gives it exactly, and needs no cut-off."""
    scores = np.array([trial.score for trial in trials])
    if is_likelihood:
        weights = np.exp(scores.min() - scores)
    else:
        # Trials that tie with the last one kept are as near as it is.
        cut_off = np.sort(scores)[min(keep, len(scores)) - 1]
        weights = np.isfinite(scores) * (scores <= cut_off)
    weights = weights / weights.sum()
    if (effective := effective_trials(weights)) < _FEW_TRIALS - 1e-9:
        warn(
            f"the posterior rests on about {effective:.0f} of the trials, so its intervals are "
            "rough, and may be too narrow. Use more trials, or narrower ranges."
        )
    return np.asarray(weights)


def effective_trials(weights: Floats) -> float:
    """How many trials of equal weight would say as much."""
    return float(1 / (weights**2).sum())


def _intervals(ranges: Ranges, trials: list[Trial], weights: Floats) -> pd.DataFrame:
    """For each number: the posterior's median, and its central 90% interval."""
    kept = weights > 0
    shares = [0.5, (1 - POSTERIOR_LEVEL) / 2, (1 + POSTERIOR_LEVEL) / 2]
    rows = []
    for one in ranges.each:
        values = np.array([trial.values[one.name] for trial in trials])[kept]
        median, lower, upper = np.quantile(
            values, shares, weights=weights[kept], method="inverted_cdf"
        )
        constrained = one.position_of(upper) - one.position_of(lower) < _NARROW
        # A range that cuts the posterior off leaves an interval that looks sound.
        is_cut_off = _at_edge(one, lower) or _at_edge(one, upper)
        rows.append(
            {"key": one.name, "median": median, "lower": lower, "upper": upper}
            | {"low": one.low, "high": one.high}
            | {"at_edge": is_cut_off, "constrained": constrained}
        )
    return pd.DataFrame(rows)
