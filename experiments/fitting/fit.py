"""`fit`: the settings under which the model comes nearest to a target."""

import logging
from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from huechain.experiments.config.source import ConfigSource, Overrides
from huechain.experiments.config.vary import Values
from huechain.experiments.errors import InputError, listing, warn
from huechain.experiments.fitting import searches
from huechain.experiments.fitting.folder import TrialFolder, describe, open_folder
from huechain.experiments.fitting.objectives import Objective, objective_for, spread_evenly
from huechain.experiments.fitting.plan import Plan, plan_of, read_fit_config
from huechain.experiments.fitting.targets import leaks, load_targets
from huechain.experiments.fitting.trials import Scores, TrialRunner
from huechain.experiments.pools import choose_pool
from huechain.experiments.runner.progress import progress_bar
from huechain.experiments.store.files import user_path


@dataclass(frozen=True)
class Fit:
    """What a fit found. Its folder has the same tables, and `best.toml`."""

    path: Path
    best: Values
    """The best value of each range, and of a likelihood's nuisance numbers."""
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
    plan = _load(config, overrides, wcs, posterior)
    target, held_out = load_targets(plan)
    objective = objective_for(plan, target)
    if held_out and (leaked := leaks(plan, held_out)):
        held_out = None
        warn(
            f"fit.held_out is not scored, since the model takes {listing(leaked)} from it, which "
            "would flatter the score. Take that from the target alone."
        )
    held_out_objective = objective_for(plan, held_out) if held_out else None
    _check(plan, posterior, objective)
    method = "posterior" if posterior else "fit"
    path = Path("results", f"{plan.source.name}-{method}") if out is None else user_path(out)
    total = searches.count_trials(plan, posterior) + bool(held_out)

    def judge(outcomes: list[Any]) -> Scores:
        # More runs than the target has members would vary less than it, and narrow a posterior.
        if posterior and not objective.is_likelihood:
            outcomes = spread_evenly(outcomes, len(target.members))
        return objective.scores(outcomes)

    with (
        choose_pool(workers, scheduler, executor) as pool,
        open_folder(path, describe(plan, method, target.content)) as folder,
    ):
        with progress_bar(plan.source.name, 0, total, progress, "trials") as advance:
            runner = TrialRunner(plan, folder, pool, objective.work, judge, advance)
            search = searches.find_posterior if posterior else searches.find_best
            try:
                best, estimates = search(runner, objective.is_likelihood)
            except searches.NoWinnerError:
                runner.report_failures(fatal=True)
            last, outcomes = runner.run_and_keep("best", best)
            runner.report_failures(fatal=last.failure is not None)
            last.values = best = best | objective.nuisance(outcomes)
            rows = [{"set": "target", "source": plan.settings.target} | objective.report(outcomes)]
            if held_out_objective:
                # The same runs again, now asked what the held-out people were.
                again = TrialRunner(plan, folder, pool, held_out_objective.work, advance=advance)
                rows.append(_held_out_row(again, folder, best, held_out_objective))
        trials = runner.table()
        found = Fit(path, best, pd.DataFrame(rows), estimates, trials)
        _save_tables(found, folder, outcomes)
        runner.save_best(last)
        if figures:
            from huechain.experiments.fitting.figures import fit_figures, save_figures

            drawn = fit_figures(trials, estimates, plan.ranges, objective, outcomes)
            save_figures(drawn, path / "figures")
        else:
            folder.warn_of_old_figures()
    _warn_of_doubts(estimates)
    return found


def _load(
    config: ConfigSource, overrides: Overrides, wcs: str | Path | None, posterior: bool
) -> Plan:
    read = read_fit_config(config, overrides)
    if read.has_rivals:
        raise InputError(
            f"{read.source.label}: has [[conditions]]. If they are rival models, compare them with "
            "`huechain rank`. If their runs are to be scored as one set, set fit.pool = true."
        )
    plan, log = plan_of(read, wcs), logging.getLogger("huechain")
    if plan.settings.folds:
        log.info("fit.folds is for `huechain rank`. This fit is to the whole target.")
    if posterior and plan.settings.by == "distance":
        log.info("A posterior goes by `energy`, since `distance` favours sets that vary little.")
        plan = replace(plan, settings=plan.settings.model_copy(update={"by": "energy"}))
    return plan


def _check(plan: Plan, posterior: bool, objective: Objective) -> None:
    settings = plan.settings
    if not posterior:
        searches.require_optuna()
    elif not objective.is_likelihood and settings.trials < 2 * settings.keep:
        raise InputError(
            f"{plan.source.label}: a posterior is the nearest {settings.keep} trials, and there "
            f"are only {settings.trials}. Raise fit.trials to many times that, or lower fit.keep."
        )


def _held_out_row(
    runner: TrialRunner, folder: TrialFolder, best: Values, held_out: Objective
) -> dict[str, Any]:
    """The one place where the held-out set is scored. By now the settings are chosen."""
    trial, outcomes = runner.run_and_keep("best", best)
    if trial.failure:
        runner.report_failures(fatal=True)
    key = ["held out", held_out.target.digest]
    if folder.recall(key) not in (None, best):
        warn(
            "this folder's held-out set was scored before, for other settings. If that score "
            "led you to search on, the set is no longer held out."
        )
    else:
        folder.remember(key, best)
    return {"set": "held_out", "source": runner.plan.settings.held_out} | held_out.report(outcomes)


def _save_tables(found: Fit, folder: TrialFolder, outcomes: list[Any]) -> None:
    folder.save_table("trials.parquet", found.trials)
    folder.save_table("estimates.csv", found.estimates)
    folder.save_table("scores.csv", found.scores)
    types = Counter(getattr(outcome, "system_type", None) for outcome in outcomes)
    del types[None]
    if types:
        table = pd.DataFrame(types.most_common(), columns=["system_type", "n_systems"])
        folder.save_table("types.csv", table.assign(share=table["n_systems"] / len(outcomes)))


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
