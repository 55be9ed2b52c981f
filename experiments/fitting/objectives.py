"""How near a trial came to a target, by each choice of `fit.by`. A lower score is always better."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from huechain.experiments.analysis.distance import Distances, gnids_between, gnids_within
from huechain.experiments.analysis.efficiency import complexity
from huechain.experiments.analysis.systems import count_modal_terms
from huechain.experiments.config.design import Design
from huechain.experiments.config.keys import flatten
from huechain.experiments.config.vary import Values
from huechain.experiments.errors import InputError, counted, errors_about, listing, warn
from huechain.experiments.fitting.plan import Plan
from huechain.experiments.fitting.targets import Ending, Member, Target, run_to_the_end
from huechain.experiments.fitting.trials import MEASURED, SCORE, NoScoreError, Scores
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.likelihood import check_keys
from huechain.experiments.people.likeness import Within, likeness
from huechain.experiments.people.predictions import (
    IMPOSSIBLE,
    Predictions,
    distinct,
    fit_nuisance,
    free_keys,
    guess_log_chances,
    log_likelihoods,
    over_learners,
    predict,
    simulated_participants,
)
from huechain.experiments.people.scorecard import MEASURES, scorecard
from huechain.experiments.runner.tasks import Work
from huechain.learners.arrays import Floats, Ints

_OF_ANSWERS = ("n_terms", "complexity", "agreement", "change", *MEASURES)
"""The measures that need nothing but answers, so that people have them too."""


class Scorer(NamedTuple):
    """Scores some of a model's runs against part of a target, as a jackknife needs."""

    score: Callable[[Ints, Ints, Ints], float]
    """Takes the places of the runs, of the members to score, and of all the members that count.

    The last give the target's own spread, which a small part could not.
    """
    n_runs: int
    are_members: bool = False
    """Whether the runs are the members that a model would have been fitted to."""


class Objective(ABC):
    """Scores the runs of a trial against one target."""

    label: str
    """What figures call the score."""
    is_likelihood = False
    """Whether the score is minus a log-likelihood."""
    least_score = 0.0
    """An interval is cut off here."""
    nuisance_keys: tuple[str, ...] = ()
    """Keys with no range that are fitted all the same, within each trial."""
    work: Work
    """What a worker does for each run. Its results are the `outcomes` below."""
    data_work: Work
    """What a worker does for each run that is to stand for data."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.sizes: Floats = np.ones(len(target.members))
        """How much each member counts in a mean over folds."""
        self.data_runs = len(target.members)
        """How many runs a data set needs."""

    @abstractmethod
    def scores(self, outcomes: list[Any]) -> Scores:
        """The `score`, and what else is kept of a trial."""

    def nuisance(self, outcomes: list[Any]) -> Values:
        """The best values of `nuisance_keys`."""
        return {}

    def report(self, outcomes: list[Any]) -> Scores:
        """A row of a fit's `scores`."""
        return self.scores(outcomes)

    @abstractmethod
    def scorer(self, outcomes: list[Any]) -> Scorer:
        """For a model's row in a ranking."""

    @abstractmethod
    def controls(self, fitted: Target) -> dict[str, Scorer]:
        """For the rows that need no fit, by name. They know only the `fitted` members."""

    @abstractmethod
    def data_set(self, outcomes: list[Any]) -> Target:
        """A target of this design, from `data_work` on `data_runs` runs or more."""


class OfSystems(Objective):
    """Compares the answers that runs give in interviews with those of the members."""

    def __init__(self, target: Target, twice: bool = False, pooled: bool = False) -> None:
        super().__init__(target)
        self.work = self.data_work = partial(
            run_to_the_end,
            speakers=target.interviews,
            twice=twice,
            pooled=pooled and target.as_the_survey,
        )

    @abstractmethod
    def scorer_of(self, members: Sequence[Member]) -> Scorer:
        """As `scorer`, for runs or for other people."""

    def scorer(self, outcomes: list[Ending]) -> Scorer:
        return self.scorer_of(self.target.as_members(outcomes))

    def controls(self, fitted: Target) -> dict[str, Scorer]:
        """Real members, and the one of them that is nearest to the rest, copied."""
        others = self.scorer_of(fitted.members)._replace(are_members=True)
        typical = fitted.members[self._most_typical(fitted.members)]
        return {
            f"Other {fitted.noun}s": others,
            f"One {fitted.noun}, copied": self.scorer_of([typical] * max(3, len(fitted.members))),
        }

    @abstractmethod
    def _most_typical(self, members: Sequence[Member]) -> int:
        """The place of the member that is nearest to the others."""

    def data_set(self, outcomes: list[Ending]) -> Target:
        runs = spread_evenly(outcomes, len(self.target.members))
        return replace(self.target, members=self.target.as_members(runs), files=())


class Distance(OfSystems):
    """The `distance` of `compare --overall`, on the colours that every member was shown."""

    label, column = "Distance (gNID)", "distance"

    def __init__(self, target: Target, colours: Ints) -> None:
        super().__init__(target, pooled=True)
        self.colours, need = colours, target.need[colours]
        if not need.any():
            raise InputError(
                f"there is no colour that every {target.noun} of {target.label} was shown, and "
                'gNID needs some. Fit by measures instead, as in by = ["n_terms", "complexity"].'
            )
        self._need, self._systems = need / need.sum(), self.systems(target.members)
        self._among_members = gnids_within(self._systems, self._need)

    def scores(self, outcomes: list[Ending]) -> Scores:
        return self._likeness(outcomes) | measured(outcomes)

    def report(self, outcomes: list[Ending]) -> Scores:
        found = self._likeness(outcomes)
        sizes = {"n_systems": len(outcomes), "n_languages": len(self.target.members)}
        return {SCORE: found[SCORE]} | sizes | found

    def scorer_of(self, members: Sequence[Member]) -> Scorer:
        between, among_runs = self.gnids(members)

        def score(runs: Ints, part: Ints, whole: Ints) -> float:
            return self._score(
                between[np.ix_(runs, part)],
                among_runs[np.ix_(runs, runs)],
                self._among_members[np.ix_(whole, whole)],
            )

        return Scorer(score, len(members))

    def systems(self, members: Sequence[Member]) -> list[Floats]:
        return [member.last.on(self.colours).shares for member in members]

    def gnids(self, members: Sequence[Member]) -> tuple[Floats, Floats]:
        """From each of these to each of the target's members, and to each other."""
        systems = self.systems(members)
        return gnids_between(systems, self._systems, self._need), gnids_within(systems, self._need)

    def _likeness(self, outcomes: list[Ending]) -> Scores:
        found = likeness(*self.gnids(self.target.as_members(outcomes)), self._among_members.copy())
        return {SCORE: getattr(found, self.column)} | found._asdict()

    def _score(self, between: Floats, among_runs: Floats, among_members: Floats) -> float:
        if not between.size:
            return math.nan
        return float(between.min(axis=1).mean() + between.min(axis=0).mean()) / 2

    def _most_typical(self, members: Sequence[Member]) -> int:
        return int(self.gnids(members)[1].mean(axis=1).argmin())


class Energy(Distance):
    """The `energy` of `compare --overall`, which gives no advantage to sets that vary little."""

    label, column = "Energy distance (gNID)", "energy"
    least_score = -math.inf

    def _score(self, between: Floats, among_runs: Floats, among_members: Floats) -> float:
        if min(len(among_runs), len(among_members)) < 2:
            return math.nan
        spreads = Within.of(among_runs).spread + Within.of(among_members).spread
        return float(2 * between.mean() - spreads)


class MeasureGap(OfSystems):
    """The root mean square gap between the means of measures, in the target's deviations."""

    label = "Gap (standard deviations)"

    def __init__(self, target: Target, measures: list[str], plan: Plan) -> None:
        if not measures or len(set(measures)) < len(measures):
            raise InputError("must list one or more measures, each once.")
        setup = plan.setups_at(plan.middle)[0]
        ours = setup.model(seed=0).measures()
        # Two simulations are measured alike as they are. People's answers give fewer measures.
        recorded = [name for name in target.members[0].recorded if name in ours]
        # A user's own measure may have the name of one of the scorecard's, and another meaning.
        of_answers = [name for name in _OF_ANSWERS if name not in MEASURES.keys() & ours.keys()]
        known = list(dict.fromkeys([*recorded, *of_answers]))
        if unknown := [name for name in measures if name not in known]:
            raise InputError(
                f"{listing(unknown)} is not a measure that both the model and {target.label} "
                f"have. Choose among {listing(known, 20)}."
            )
        self._measures = measures
        self._of_answers = [name for name in measures if name not in recorded]
        super().__init__(target, twice="change" in self._of_answers)
        self._table = self._measured(target.members)
        if constant := list(np.compress(~(_deviations(self._table) > 1e-9), measures)):
            raise InputError(
                f"gaps are in the target's standard deviations, and {listing(constant)} has no "
                f"value or does not vary among the {counted(len(self._table), target.noun)} of "
                f"{target.label}. Choose other measures, or `energy`."
            )

    def scores(self, outcomes: list[Ending]) -> Scores:
        gaps = _gaps(self._measured(self.target.as_members(outcomes)), self._table, self._table)
        if undefined := list(np.compress(np.isnan(gaps), self._measures)):
            raise NoScoreError(f"no run has a value of {listing(undefined)} at its end")
        by_measure = {f"gap_{name}": gap for name, gap in zip(self._measures, gaps, strict=True)}
        return {SCORE: float(np.sqrt(np.mean(gaps**2)))} | by_measure | measured(outcomes)

    def scorer_of(self, members: Sequence[Member]) -> Scorer:
        ours = self._measured(members)

        def score(runs: Ints, part: Ints, whole: Ints) -> float:
            gaps = _gaps(ours[runs], self._table[part], self._table[whole])
            return float(np.sqrt(np.mean(gaps**2)))

        return Scorer(score, len(members))

    def _most_typical(self, members: Sequence[Member]) -> int:
        table = self._measured(members)
        gaps = (table - _means(table)) / _deviations(self._table)
        return int(np.nan_to_num(gaps**2, nan=np.inf).sum(axis=1).argmin())

    def _measured(self, members: Sequence[Member]) -> Floats:
        """A row for each member, and a column for each measure."""
        rows = [
            member.recorded | measures_of_answers(member, self.target, self._of_answers)
            for member in members
        ]
        return np.array([[row.get(name, np.nan) for name in self._measures] for row in rows])


def measures_of_answers(member: Member, target: Target, names: Sequence[str]) -> Scores:
    """Measure a member's last answers, on the colours that it was shown."""
    system = member.last
    need = target.need[system.colours]
    if not (system.terms and need.any()):
        return dict.fromkeys(names, math.nan)
    ways: dict[str, Callable[[], float]] = {
        "n_terms": lambda: count_modal_terms(system.shares),
        "complexity": lambda: complexity(system.shares, need / need.sum()),
        "agreement": lambda: _agreement(system, target.need),
        "change": lambda: _change(member, target.need),
    }
    found = {name: ways[name]() for name in names if name in ways}
    return found | scorecard(system, target.space, [name for name in names if name not in ways])


def _agreement(system: NamingSystem, need: Floats) -> float:
    """The chance that two speakers who both named a needed colour gave it the same word."""
    if system.answers is None or len(system.speakers) < 2:
        return math.nan
    speaker, colour, term, count = system.answers
    counts = np.zeros((len(system.speakers), len(system.terms), len(need)))
    np.add.at(counts, (speaker, term, colour), count)
    own = counts / np.maximum(counts.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    named_it = counts.any(axis=1).sum(axis=0)
    agreeing = (own.sum(axis=0) ** 2 - (own**2).sum(axis=0)).sum(axis=0)
    pairs, weights = np.maximum(named_it * (named_it - 1), 1), need * (named_it > 1)
    return float(np.average(agreeing / pairs, weights=weights)) if weights.any() else math.nan


def _change(member: Member, need: Floats) -> float:
    """The variation of information between the last two generations' commonest words."""
    before = member.systems.get(max(member.systems) - 1)
    if before is None or not before.terms:
        return math.nan
    colours = np.intersect1d(before.colours, member.last.colours)
    then, now, need = before.on(colours), member.last.on(colours), need[colours]
    if not (then.terms and now.terms and need.any()):
        return math.nan
    return float(
        Distances([then.shares], need / need.sum()).variation_of_information(now.shares)[0]
    )


def _gaps(runs: Floats, part: Floats, whole: Floats) -> Floats:
    deviations = _deviations(whole)
    return (_means(runs) - _means(part)) / np.where(deviations > 1e-9, deviations, np.nan)


def _means(table: Floats) -> Floats:
    """Each column's mean over the rows that have a value, or NaN."""
    counts = np.isfinite(table).sum(axis=0)
    return np.asarray(np.nansum(table, axis=0) / np.where(counts, counts, np.nan))


def _deviations(table: Floats) -> Floats:
    counts = np.isfinite(table).sum(axis=0)
    squares = np.nansum((table - _means(table)) ** 2, axis=0)
    return np.asarray(np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan)))


class Likelihood(Objective):
    """Minus the log-likelihood of all the answers of chains, or of survey speakers.

    A ranking gives it in bits for an answer, so that folds of any size can be averaged.
    """

    label = "Minus log-likelihood"
    is_likelihood = True

    def __init__(self, target: Target, plan: Plan) -> None:
        super().__init__(target)
        self._people = [person for member in target.members for person in member.people]
        if not self._people:
            raise InputError(
                "a likelihood needs a folder from `huechain import`, or survey languages, not "
                f"{target.label}."
            )
        check_keys(flatten(Design(plan.document).base), plan.ranges.keys)
        if len(Design(plan.document_at(plan.middle)).points) > 1:
            raise InputError("a likelihood is of one set of settings, with no sweep or conditions.")
        self._firsts = np.cumsum([0, *(len(member.people) for member in target.members[:-1])])
        self.sizes = self._by_chain([person.counts.sum() for person in self._people])
        self.nuisance_keys = free_keys(plan.setups_at(plan.middle)[0])
        self.work = partial(predict, self._people)
        self.data_work, self.data_runs = partial(simulated_participants, self._people), 1

    def nuisance(self, outcomes: list[Predictions]) -> Values:
        return fit_nuisance(distinct(outcomes))

    def scores(self, outcomes: list[Predictions]) -> Scores:
        score = self.report(outcomes)[SCORE]
        if not np.isfinite(score):
            raise NoScoreError(IMPOSSIBLE)
        return {SCORE: score}

    def report(self, outcomes: list[Predictions]) -> Scores:
        """A held-out set may well hold an answer that the best settings could never give."""
        fitted, n_answers = self.nuisance(outcomes), self.sizes.sum()
        total = float(log_likelihoods(distinct(outcomes), fitted).sum())
        in_bits = -1 / n_answers / math.log(2)
        return {
            SCORE: -total,
            "n_participants": len(self._people),
            "n_answers": int(n_answers) if n_answers.is_integer() else n_answers,
            "log_likelihood": total,
            "bits": total * in_bits,
            "guess_bits": guess_log_chances(self._people).sum() * in_bits,
        } | {key.replace(".", "_"): value for key, value in (outcomes[0].nuisance | fitted).items()}

    def scorer(self, outcomes: list[Predictions]) -> Scorer:
        """The runs are of a fitted model, whose settings hold its nuisance numbers."""
        assert not outcomes[0].free
        return self._in_bits([each.log_chances({}) for each in distinct(outcomes)])

    def controls(self, fitted: Target) -> dict[str, Scorer]:
        return {"Guessing": self._in_bits([guess_log_chances(self._people)])}

    def _in_bits(self, log_chances: list[Floats]) -> Scorer:
        def score(runs: Ints, part: Ints, whole: Ints) -> float:
            chains = self._by_chain(over_learners([log_chances[run] for run in runs]))
            return float(-chains[part].sum() / self.sizes[part].sum() / math.log(2))

        return Scorer(score, len(log_chances))

    def data_set(self, outcomes: list[list[Any]]) -> Target:
        """Each person is shown what they really were, and the model answers in their place."""
        members = [
            replace(member, people=tuple(outcomes[0][first : first + len(member.people)]))
            for member, first in zip(self.target.members, self._firsts, strict=True)
        ]
        return replace(self.target, members=members, files=())

    def _by_chain(self, by_person: Sequence[float] | Floats) -> Floats:
        return np.asarray(np.add.reduceat(by_person, self._firsts))


def objective_for(plan: Plan, target: Target, within: Sequence[Target] = ()) -> Objective:
    """The objective that `fit.by` names. gNID keeps to colours that the sets `within` have too."""
    by = plan.settings.by
    with errors_about(f"{plan.source.label}: fit.by"):
        if isinstance(by, list):
            return MeasureGap(target, by, plan)
        if by == "likelihood":
            return Likelihood(target, plan)
        if by not in ("energy", "distance"):
            raise InputError(
                'must be "energy", "distance", "likelihood", or a list of measures such as '
                f'["n_terms"], not {by!r}.'
            )
        members = [member for each in (target, *within) for member in each.members]
        colours = replace(target, members=members).common_colours
        if 0 < len(colours) < max(len(member.last.colours) for member in members):
            warn(
                f"{target.label}: its {target.noun}s were shown different colours. The "
                f"{len(colours)} in common count."
            )
        if by == "distance":
            return Distance(target, colours)
        if len(target.members) == 1:
            logging.getLogger("huechain").info(
                "`energy` needs a set of two or more, so the one %s of %s is scored by `distance`.",
                target.noun,
                target.label,
            )
            return Distance(target, colours)
        if plan.n_runs < 2:
            raise InputError("`energy` needs two or more runs in a trial. Raise `replicates`.")
        return Energy(target, colours)


def spread_evenly(items: Sequence[Any], most: int) -> list[Any]:
    """All the items, or so many of them at even steps."""
    count = min(most, len(items))
    return [items[place * len(items) // count] for place in range(count)]


def measured(endings: list[Ending]) -> Scores:
    """As scores of a trial, each measure's mean over the runs in which it has a value."""
    names = list(dict.fromkeys(name for ending in endings for name in ending.measures))
    table = np.array([[each.measures.get(name, np.nan) for name in names] for each in endings])
    return {MEASURED + name: float(mean) for name, mean in zip(names, _means(table), strict=True)}
