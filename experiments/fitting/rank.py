"""`rank`: fit rival models alike, and score each on what it was not fitted to."""

import math
import re
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from huechain.experiments.analysis.wording import CONTROL
from huechain.experiments.config.design import Design
from huechain.experiments.config.source import ConfigSource, Overrides
from huechain.experiments.config.vary import Values
from huechain.experiments.errors import InputError, RunError, counted, listing, warn
from huechain.experiments.fitting import searches
from huechain.experiments.fitting.folder import TrialFolder, describe, open_folder
from huechain.experiments.fitting.folds import FoldScores, make_folds
from huechain.experiments.fitting.objectives import Distance, Objective, objective_for
from huechain.experiments.fitting.rivals import Rival, load_rivals, shared_targets
from huechain.experiments.fitting.searches import NoWinnerError
from huechain.experiments.fitting.targets import Target, leaks
from huechain.experiments.fitting.trials import TrialRunner, seed_of
from huechain.experiments.pools import Pool, choose_pool
from huechain.experiments.runner.progress import Advance, progress_bar
from huechain.experiments.runner.tasks import Work
from huechain.experiments.store.files import user_path

FOLDS = 5
_FEWEST_RUNS = 3
_MOST_DATA_SETS = 10_000
_NUMBERS = ["score", "low", "high", "difference", "difference_low", "difference_high"]


@dataclass(frozen=True)
class Ranking:
    """What a ranking found. Its folder has the same tables, and a folder for every fit."""

    path: Path
    scores: pd.DataFrame = field(repr=False)
    """A row for each model, the best first, and then for each control. Lower is better."""
    estimates: pd.DataFrame = field(repr=False)
    """The best value of each model's fitted numbers, in each fold."""
    confusion: pd.DataFrame | None = field(repr=False)
    """With `recover`: of the data sets made by each row's model, the share that each column won."""


def rank(
    configs: ConfigSource | Sequence[ConfigSource],
    out: str | Path | None = None,
    *,
    recover: int = 0,
    overrides: Overrides = (),
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    figures: bool = True,
    progress: bool = True,
    wcs: str | Path | None = None,
) -> Ranking:
    """Rank several configs, or the `[[conditions]]` of one, on data that they were not fitted to.

    That is `fit.held_out`, or else each of `fit.folds` parts of the target in turn. `recover` makes
    so many data sets from each fitted model, and ranks the models on each of those too. Only the
    trials that `out` (by default `results/NAME-rank`) lacks are done. The other arguments are those
    of `fit`.

    Raises `InputError` before any run, or `RunError` if no model can be fitted.
    """
    if not 0 <= recover <= _MOST_DATA_SETS:
        raise InputError(f"recover must be from 0 to {_MOST_DATA_SETS:,}, not {recover}.")
    rivals = load_rivals(configs, overrides, wcs)
    name = rivals[0].plan.source.name
    path = Path("results", f"{name}-rank") if out is None else user_path(out)
    contest = _Contest(rivals, *shared_targets(rivals), path / "fits")
    with (
        choose_pool(workers, scheduler, executor) as pool,
        open_folder(path, {"the method": "rank"}) as folder,
    ):
        contest.claim_folders()
        with progress_bar(name, 0, contest.count_trials(recover), progress, "trials") as advance:
            rows = contest.hold(pool, advance, in_full=True)
            scores, estimates = contest.table(rows), contest.estimates()
            folder.save_table("scores.csv", scores)
            folder.save_table("estimates.csv", estimates)
            for stale in ("confusion.csv", "figures/confusion.pdf", "figures/confusion.png"):
                folder.save(stale, None)
            confusion = _recover(contest, rows, recover, pool, advance, path) if recover else None
        if confusion is not None:
            folder.save_table("confusion.csv", confusion.reset_index(allow_duplicates=True))
        if figures:
            from huechain.experiments.fitting.figures import ranking_figures, save_figures

            drawn = ranking_figures(scores, contest.label, confusion, recover)
            save_figures(drawn, path / "figures")
        else:
            folder.warn_of_old_figures()
    return Ranking(path, scores, estimates, confusion)


class _Fit:
    """One rival's fit to one set. It has seeds of its own, and a folder of its own in `parent`."""

    def __init__(self, rival: Rival, fold: str, fitted: Target, parent: Path) -> None:
        plan = rival.plan.fitted_to(fitted.languages)
        seed = Design(plan.document).seed
        plan = plan.changed(seed=seed_of(seed, rival.name, fold, fitted.digest))
        # All the models search from the same points, so that luck in the search parts them less.
        self.plan = replace(plan, sampler_seed=seed_of(seed, fold))
        self.objective = objective_for(self.plan, fitted)
        self._path = parent / _folder_name(rival.name) / fold
        self._values: Values = {}
        self.estimates: list[dict[str, Any]] = []
        """A row for each fitted number, once the search has found them all."""

    def open(self) -> AbstractContextManager[TrialFolder]:
        return open_folder(self._path, describe(self.plan, "fit", self.objective.target.content))

    def search(self, pool: Pool, advance: Advance, in_full: bool) -> None:
        """Raises `NoWinnerError` if too many trials fail. `in_full` writes the trials out too."""
        objective, rows = self.objective, []
        if self.plan.ranges.each:
            with self.open() as folder:
                runner = TrialRunner(
                    self.plan, folder, pool, objective.work, objective.scores, advance
                )
                try:
                    self._values, estimates = searches.find_best(runner, objective.is_likelihood)
                except NoWinnerError:
                    if in_full:
                        runner.report_failures()
                    raise
                if in_full:
                    runner.report_failures()
                    folder.save_table("trials.parquet", runner.table())
            rows = estimates.to_dict("records")
        if objective.nuisance_keys:
            nuisance = objective.nuisance(self.runs(pool, objective.work))
            self._values = self._values | nuisance
            rows += [{"key": key, "best": value} for key, value in nuisance.items()]
        self.estimates = rows

    def runs(self, pool: Pool, work: Work, save: bool = False, **keys: int) -> list[Any]:
        """What `work` gives for each run of the fitted model, on seeds that its fit did not use."""
        with self.open() as folder:
            runner = TrialRunner(self.plan.changed(**keys), folder, pool, work)
            trial, outcomes = runner.run_and_keep("best", self._values)
            if trial.failure:
                raise NoWinnerError(trial.failure.error)
            if save:
                runner.save_best(trial)
        return outcomes

    def data_set(self, pool: Pool, like: Objective, *purpose: object) -> Target:
        """A data set of the design of that objective's target, with the model as the people."""
        design = Design(self.plan.document_at(self._values))
        replicates = math.ceil(like.data_runs / len(design.points))
        seed = seed_of(design.seed, *purpose)
        return like.data_set(self.runs(pool, like.data_work, seed=seed, replicates=replicates))


_Rows = dict[str, FoldScores | str]
"""By a model's name, its scores, or why it has none."""


class _Contest:
    """The rivals on one data set, real or simulated. Making one checks all that can be checked."""

    def __init__(
        self, rivals: list[Rival], target: Target, held_out: Target | None, path: Path
    ) -> None:
        self.rivals, self.target, self.held_out = rivals, target, held_out
        self.folds = make_folds(target, held_out, self._count_folds())
        self.scoring = {
            rival.name: objective_for(rival.plan, held_out or target, within=[target])
            for rival in rivals
        }
        self._first = self.scoring[rivals[0].name]
        self.label = "Bits for an answer" if self._first.is_likelihood else self._first.label
        self._check_runs()
        if any(rival.plan.ranges.each for rival in rivals):
            searches.require_optuna()
        self._fits = {
            (rival.name, fold.name): _Fit(rival, fold.name, fold.fitted, path)
            for rival in rivals
            for fold in self.folds
        }
        self._refuse_leaks()

    def _count_folds(self) -> int:
        target, folds = self.target, self.rivals[0].plan.settings.folds
        size = len(target.members)
        if self.held_out and folds:
            raise InputError("a ranking scores fit.held_out or fit.folds, not both. Remove one.")
        if not self.held_out and size < (folds or 2):
            remedy = "Lower fit.folds" if size > 1 else "Add more, or give fit.held_out"
            raise InputError(
                f"{target.label} has {counted(size, target.noun)}, too few for {folds or 2} folds, "
                f"since a {target.noun} is never split. {remedy}."
            )
        return folds or min(FOLDS, size)

    def _check_runs(self) -> None:
        if self._first.is_likelihood:
            return
        sizes = {rival.name: rival.plan.n_runs for rival in self.rivals}
        if few := [repr(name) for name, size in sizes.items() if size < _FEWEST_RUNS]:
            raise InputError(
                f"an interval needs {_FEWEST_RUNS} or more runs in a trial. Raise `replicates` in "
                f"{listing(few)}."
            )
        if type(self._first) is Distance and len(set(sizes.values())) > 1:
            raise InputError(
                "`distance` favours the model with more runs, and the rivals' trials have "
                f"{listing(sorted(set(sizes.values())))}. Give them the same `replicates`."
            )

    def count_trials(self, recover: int) -> int:
        each = sum(searches.count_trials(rival.plan) for rival in self.rivals)
        contests = 1 + recover * len(self.rivals)
        whole_fits = each - len(self.rivals) if recover else 0
        return each * len(self.folds) * contests + whole_fits

    def claim_folders(self) -> None:
        """A folder that holds another search is refused now, and not after hours of trials."""
        for fit in self._fits.values():
            with fit.open():
                pass

    def hold(self, pool: Pool, advance: Advance, in_full: bool) -> _Rows:
        """Fit and score every rival in every fold. `in_full` writes each fit's tables too."""
        rows: _Rows = {}
        for rival in self.rivals:
            scoring, scorers = self.scoring[rival.name], []
            try:
                for fold in self.folds:
                    fit = self._fits[rival.name, fold.name]
                    fit.search(pool, advance, in_full)
                    advance(1)
                    scorers.append(scoring.scorer(fit.runs(pool, scoring.work, save=in_full)))
                rows[rival.name] = FoldScores(self.folds, scorers, scoring.sizes)
            except NoWinnerError as error:
                rows[rival.name] = f"failed: {error}"
                advance((len(self.folds) - len(scorers) - 1) * searches.count_trials(rival.plan))
        return rows

    def estimates(self) -> pd.DataFrame:
        rows = [
            {"model": name, "fold": fold} | row
            for (name, fold), fit in self._fits.items()
            for row in fit.estimates
        ]
        return pd.DataFrame(
            rows, columns=["model", "fold", "key", "best", "at_edge", "constrained"]
        )

    def table(self, rows: _Rows) -> pd.DataFrame:
        """The models from the best to the worst, then those with no score, then the controls."""
        scored = _scored(rows)
        if not scored:
            reasons = "".join(f"\n  {name}: {_note(row)}" for name, row in rows.items())
            raise RunError(f"no model has a score. Finished trials are stored.{reasons}")
        order = sorted(scored, key=lambda name: scored[name].score)
        best, table = scored[order[0]], []
        counts = {
            rival.name: len(rival.plan.ranges.each) + len(self.scoring[rival.name].nuisance_keys)
            for rival in self.rivals
        }
        for name in [*order, *(name for name in rows if name not in scored)]:
            if note := _note(rows[name]):
                warn(f"the model {name!r} {note}.")
            table.append([name, counts[name], *_numbers(rows[name], best), note])
        controls = [self._first.controls(fold.fitted) for fold in self.folds]
        for name in controls[0]:
            row = FoldScores(self.folds, [each[name] for each in controls], self._first.sizes)
            table.append([name, 0, *_numbers(row, best), CONTROL])
        columns = ["model", "fitted_numbers", *_NUMBERS, "note"]
        found = pd.DataFrame(table, columns=columns).astype(dict.fromkeys(_NUMBERS, float))
        return found.assign(low=found["low"].clip(lower=self._first.least_score))

    def _refuse_leaks(self) -> None:
        for rival in self.rivals:
            scored = self.scoring[rival.name].target
            for fold in self.folds:
                plan = self._fits[rival.name, fold.name].plan
                if leaked := leaks(plan, scored.part(fold.scored)):
                    raise InputError(
                        f"the model {rival.name!r} takes {listing(leaked)} from what it is scored "
                        'on, which would flatter it. For a need, set space.need = "wcs:target".'
                    )


def _scored(rows: _Rows) -> dict[str, FoldScores]:
    return {
        name: row
        for name, row in rows.items()
        if isinstance(row, FoldScores) and math.isfinite(row.score)
    }


def _note(row: FoldScores | str) -> str:
    if isinstance(row, str):
        return row
    if math.isinf(row.score):
        return "could never give some of the answers that it was scored on"
    if math.isnan(row.score):
        return "has no value of a measure in some fold"
    return ""


def _numbers(row: FoldScores | str, best: FoldScores) -> list[float]:
    if isinstance(row, str):
        return [math.nan] * len(_NUMBERS)
    return [*row.estimate(), *row.minus(best)]


def _recover(
    contest: _Contest, rows: _Rows, count: int, pool: Pool, advance: Advance, path: Path
) -> pd.DataFrame:
    """The confusion matrix. Models that tie share a data set. One with no winner is nobody's."""
    rivals = [rival for rival in contest.rivals if rival.name in _scored(rows)]
    names = [rival.name for rival in rivals]
    wins = pd.DataFrame(0.0, index=pd.Index(names, name="made_by"), columns=names)
    undecided = []
    for rival in rivals:
        maker = _Fit(rival, "target", contest.target, path / "fits")
        try:
            maker.search(pool, advance, in_full=True)
        except NoWinnerError as error:
            undecided += [str(error)] * count
            continue
        for number in range(1, count + 1):
            try:
                target = maker.data_set(pool, maker.objective, number, "target")
                scoring = contest.scoring[rival.name]
                held_out = contest.held_out and maker.data_set(pool, scoring, number, "held_out")
                # Another fit makes other data, which must not meet the trials of these.
                place = Path("recovery", _folder_name(rival.name), f"{number}-{target.digest[:8]}")
                again = _Contest(rivals, target, held_out, path / place)
            except (NoWinnerError, InputError) as error:
                undecided.append(str(error))
                continue
            if winners := _winners(again.hold(pool, advance, in_full=False)):
                wins.loc[rival.name, winners] += 1 / len(winners) / count
            else:
                undecided.append("none has a score")
    if undecided:
        warn(f"no model won on {counted(len(undecided), 'simulated data set')}: {undecided[0]}")
    return wins


def _winners(rows: _Rows) -> list[str]:
    scores = {name: row.score for name, row in _scored(rows).items()}
    return [name for name in scores if math.isclose(scores[name], min(scores.values()))]


def _folder_name(model: str) -> str:
    """The model's name if any file system takes it. A hash keeps the others apart."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", model.lower())[:40].strip("-")
    return plain if plain == model else f"{plain}-{seed_of(model) % 16**6:06x}"
