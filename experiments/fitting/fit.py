"""`fit`: the settings under which the model comes nearest to a target."""

from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from huechain.experiments.config.design import Design
from huechain.experiments.config.keys import without
from huechain.experiments.config.source import ConfigSource, Overrides
from huechain.experiments.errors import counted, listing, warn
from huechain.experiments.fitting import searches
from huechain.experiments.fitting.folder import TrialFolder, describe, open_folder
from huechain.experiments.fitting.objectives import Objective, objective_for, trials_table
from huechain.experiments.fitting.plan import Plan, load_plan
from huechain.experiments.fitting.ranges import Values
from huechain.experiments.fitting.targets import load_targets
from huechain.experiments.fitting.trials import Trial, TrialRunner, pool_for
from huechain.experiments.runner.progress import progress_bar
from huechain.experiments.store.output import user_path


@dataclass(frozen=True)
class Fit:
    """What a fit found. Its folder has the same tables, and `best.toml`."""

    path: Path
    best: Values
    """The best value of each range."""
    scores: pd.DataFrame = field(repr=False)
    """Those of the best settings on fresh seeds: a row for the target, and one for `held_out`."""
    estimates: pd.DataFrame = field(repr=False)
    """A row for each range, with its best value or its posterior interval."""
    trials: pd.DataFrame = field(repr=False)
    """A row for each trial. In a posterior, `weight` is its share."""


def fit(
    config: ConfigSource,
    out: str | Path | None = None,
    *,
    posterior: bool = False,
    overrides: Overrides = (),
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    figures: bool = True,
    progress: bool = True,
    wcs: str | Path | None = None,
) -> Fit:
    """Search a config's `[ranges]` for the settings that come nearest to its `fit.target`.

    With `posterior`, the trials cover the ranges evenly, and the nearest give intervals. Only the
    trials that `out` (by default `results/NAME-fit` or `results/NAME-posterior`) lacks are done.
    The other arguments are those of `run_experiment`, and the workers change no result.

    Raises `InputError` before any run, or `RunError` if so many trials fail that none can win.
    """
    plan = load_plan(config, overrides, wcs)
    target, held_out = load_targets(plan)
    objective = objective_for(plan, target, posterior)
    held_out_objective = objective_for(plan, held_out, posterior) if held_out else None
    _check_method(plan, posterior, objective)
    method = "posterior" if posterior else "fit"
    path = Path("results", f"{plan.source.name}-{method}") if out is None else user_path(out)
    total = _count_trials(plan, posterior)
    with (
        pool_for(workers, scheduler, executor) as pool,
        open_folder(path, describe(plan, method, objective.digest)) as folder,
    ):
        with progress_bar(plan.source.name, 0, total, progress, "trials") as advance:
            runner = TrialRunner(plan, objective.work, objective.scores, folder, pool, advance)
            best, estimates, weights = _find_best(runner, objective, posterior)
            last, outcomes = runner.run_and_keep("best", best)
        runner.report_failures(fatal=last.failure is not None)
        scores = _score_best(plan, folder, last, outcomes, objective, held_out_objective)
        trials = trials_table(runner.trials, plan.ranges).join(weights)
        found = Fit(path, best, scores, estimates, trials)
        _save(found, folder, runner, last, outcomes)
        if figures:
            from huechain.experiments.fitting.figures import fit_figures, save_figures

            drawn = fit_figures(found.trials, estimates, plan.ranges, objective, outcomes)
            save_figures(drawn, path / "figures")
        else:
            folder.warn_of_old_figures()
    _warn_of_doubts(estimates)
    return found


def _check_method(plan: Plan, posterior: bool, objective: Objective) -> None:
    if not posterior:
        searches.require_optuna()
    elif not objective.is_likelihood:
        searches.check_posterior(plan, len(objective.target.systems))


def _count_trials(plan: Plan, posterior: bool) -> int:
    settings = plan.settings
    finalists = min(settings.finalists, settings.trials) + 1
    total = settings.trials + finalists * settings.repeats + 1
    if not posterior:
        total += 2 * len(plan.ranges.each)
    return total


def _find_best(
    runner: TrialRunner, objective: Objective, posterior: bool
) -> tuple[Values, pd.DataFrame, pd.DataFrame]:
    """The best values, the table of estimates, and any columns to add to the first trials."""
    ranges = runner.plan.ranges
    if not posterior:
        winner, ends = searches.try_ends(runner, searches.choose(runner, searches.search(runner)))
        estimates = searches.estimates_at(ranges, winner, ends, objective.is_likelihood)
        return winner.values, estimates, pd.DataFrame()
    trials = searches.draw_from_prior(runner)
    winner = searches.choose(runner, trials)
    weights = searches.weigh(trials, runner.plan.settings.keep, objective.is_likelihood)
    estimates = searches.posterior_intervals(ranges, trials, weights)
    estimates.insert(1, "best", list(winner.values.values()))
    return winner.values, estimates, pd.DataFrame({"weight": weights})


def _score_best(
    plan: Plan,
    folder: TrialFolder,
    last: Trial,
    outcomes: list[Any],
    objective: Objective,
    held_out: Objective | None,
) -> pd.DataFrame:
    """The one place where the held-out set is scored. By now the settings are chosen."""
    rows = [{"set": "target", "source": plan.settings.target} | objective.report(outcomes)]
    if held_out:
        if held_out.is_likelihood:
            (setup,) = plan.setups_at(last.values)
            runs = Design(plan.document_at(last.values) | {"seed": last.seed}).runs()
            outcomes = [held_out.work(setup, run.seed) for run in runs]
        scores = held_out.report(outcomes)
        rows.append({"set": "held_out", "source": plan.settings.held_out} | scores)
        if folder.recall(["held out", held_out.digest]) not in (None, last.values):
            warn(
                "this folder's held-out set was scored before, for other settings. If that score "
                "led you to search on, the set is no longer held out."
            )
        else:
            folder.remember(["held out", held_out.digest], last.values)
    return pd.DataFrame(rows)


def _save(
    found: Fit, folder: TrialFolder, runner: TrialRunner, last: Trial, outcomes: list[Any]
) -> None:
    folder.save_table("trials.parquet", found.trials)
    folder.save_table("estimates.csv", found.estimates)
    folder.save_table("scores.csv", found.scores)
    types = Counter(getattr(outcome, "system_type", None) for outcome in outcomes)
    del types[None]
    if types:
        table = pd.DataFrame(types.most_common(), columns=["system_type", "n_systems"])
        folder.save_table("types.csv", table.assign(share=table["n_systems"] / len(outcomes)))
    # A key holds the name of a group or a condition, in which a line break would end the comment.
    keys = ", ".join(repr(key)[1:-1] for key in found.best)
    fitted = f"{counted(len(found.best), 'number')} fitted: {keys}"
    comment = f"The best settings of `huechain fit`, with {fitted}."
    document = runner.document_of(last)
    for key in runner.plan.unused_at(last.values):
        document = without(document, key)
    folder.save_config("best.toml", runner.plan, document, comment)


def _warn_of_doubts(estimates: pd.DataFrame) -> None:
    constrained = estimates["constrained"]
    if loose := list(estimates["key"][~constrained]):
        warn(
            f"the data do not constrain {listing(loose, 30)}: the fit is about as good all over "
            "the range. Do not report the best value as an estimate. More replicates may help."
        )
    if at_edge := list(estimates["key"][estimates["at_edge"] & constrained]):
        what = "the posterior's interval ends" if "median" in estimates else "the best point lies"
        warn(
            f"{what} at the edge of the range of {listing(at_edge, 30)}, so a better "
            "point may lie beyond. Widen the range, if the key allows it."
        )
