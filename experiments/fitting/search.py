"""Finds the best settings: a search, then a final on fresh seeds, then a test of each key."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from huechain.experiments.errors import InputError
from huechain.experiments.fitting.ranges import Range, Values
from huechain.experiments.fitting.trials import Trial, TrialRunner

if TYPE_CHECKING:
    from optuna import Study

BATCH = 10
"""Trials are asked for this many at a time, so that the workers cannot change the search."""
EDGE = 0.05
"""A value this near to an end of its range, as a share of the range, is at the edge."""
_NEAR = 0.2
_SURE = 0.99
_ROUNDING = 1e-12
_LIKELIHOOD_MARGIN = float(stats.chi2.ppf(0.95, 1)) / 2
"""A log-likelihood must fall by this much before a test at 5% would tell it from the best."""


class Winner(NamedTuple):
    """The finalist with the best mean on fresh seeds."""

    values: Values
    score: float
    margin: float
    """How much worse than `score` one more trial can come out by chance."""


def require_optuna() -> None:
    try:
        import cmaes  # noqa: F401
        import optuna  # noqa: F401
    except ImportError:
        raise InputError('a fit needs Optuna. In the checkout: pip install ".[fit]"') from None


def search(runner: TrialRunner) -> list[Trial]:
    """Try `fit.trials` points that Optuna proposes. A resumed search asks for the same again."""
    from optuna.distributions import FloatDistribution

    ranges, total = runner.plan.ranges, runner.plan.settings.trials
    positions = {one.name: FloatDistribution(0, 1) for one in ranges.each}
    trials: list[Trial] = []
    with _study(runner.seed_for("sampler") % 2**32) as study:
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


def choose(runner: TrialRunner, trials: list[Trial], is_likelihood: bool) -> Winner:
    """Run the best trials again on fresh seeds, with the centre of the best tenth beside them."""
    settings, ranges = runner.plan.settings, runner.plan.ranges
    ranked = sorted((trial for trial in trials if not trial.failure), key=lambda one: one.score)
    if not ranked:
        runner.report_failures(fatal=True)
    leaders = ranked[: max(settings.finalists, len(trials) // 10)]
    centre = np.mean([ranges.positions_of(trial.values) for trial in leaders], axis=0)
    finalists = [ranges.values_at(centre), *(one.values for one in ranked[: settings.finalists])]
    again = runner.run("final", [values for values in finalists for _ in range(settings.repeats)])
    scores = np.reshape([trial.score for trial in again], (len(finalists), settings.repeats))
    sound = scores[np.isfinite(scores).all(axis=1)]
    if not len(sound):
        runner.report_failures(fatal=True)
    best = int(scores.mean(axis=1).argmin())
    # The upper limit of a prediction interval, from the variance within finalists.
    deviation = math.sqrt(sound.var(axis=1, ddof=1).mean() * (1 + 1 / settings.repeats))
    margin = stats.t.ppf(_SURE, sound.size - len(sound)) * deviation
    if is_likelihood:
        margin += _LIKELIHOOD_MARGIN
    return Winner(finalists[best], float(scores[best].mean()), float(margin))


def try_ends(runner: TrialRunner, winner: Winner) -> pd.DataFrame:
    """Move each number in turn to both ends of its range, to see whether the score minds."""
    ranges = runner.plan.ranges.each
    points = [winner.values | {one.name: one.value_at(end)} for one in ranges for end in (0, 1)]
    trials = runner.run("ends", points)
    rows = []
    for one, low, high in zip(ranges, trials[::2], trials[1::2], strict=True):
        best = winner.values[one.name]
        gaps = {end: each.score - winner.score for end, each in enumerate((low, high))}
        gaps = {end: gap for end, gap in gaps.items() if math.isfinite(gap)}
        margin = winner.margin + _ROUNDING
        constrained = any(abs(gap) > margin for gap in gaps.values())
        # A search nears an end only slowly, so an end that scores better counts too.
        end_is_better = any(
            gap < -margin or (gap < 0 and abs(one.position_of(best) - end) < _NEAR)
            for end, gap in gaps.items()
        )
        rows.append(
            {"key": one.name, "best": best, "low": one.low, "high": one.high}
            | {"score_at_low": low.scores.get("score"), "score_at_high": high.scores.get("score")}
            | {"at_edge": at_edge(one, best) or end_is_better, "constrained": constrained}
        )
    return pd.DataFrame(rows)


def at_edge(one: Range, value: float) -> bool:
    return value in (one.low, one.high) or not EDGE < one.position_of(value) < 1 - EDGE
