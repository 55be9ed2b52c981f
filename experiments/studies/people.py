"""Which learner predicts real ones? Two published experiments, and the survey's speakers."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from huechain.experiments.analysis.intervals import jackknife_interval, mean_intervals
from huechain.experiments.analysis.wording import heading
from huechain.experiments.config.keys import Document
from huechain.experiments.errors import InputWarning
from huechain.experiments.fitting.rank import rank
from huechain.experiments.people.importing import import_chains
from huechain.experiments.people.likelihood import likelihood
from huechain.experiments.plots import learning_curve_plot
from huechain.experiments.plots.style import COLOURS, blank_figure, whole_numbers
from huechain.experiments.readers.published import PUBLISHED, find_published
from huechain.experiments.readers.wcs import load_survey
from huechain.experiments.store.results import Results
from huechain.experiments.studies.study import (
    Findings,
    Row,
    Study,
    StudyRunner,
    above,
    below,
    near,
)
from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Examples, Learner
from huechain.learners.registry import BUILT_IN, built_in
from huechain.learners.spaces.space import Space

CARR, FERDINAND, SPEAKERS = "carr2020", "ferdinand2020", "survey speakers"
TITLES = {CARR: "Carr et al. (2020)", FERDINAND: "Ferdinand", SPEAKERS: "Survey speakers"}
PEOPLE, GUESSING, ROTE = "people", "Guessing", "repeat or guess"
SCORE, CONSISTENT = "bayes + score", "bayes + score + consistency"
REFERENCES = {
    CARR: {GUESSING: 2, ROTE: 1.70, "bayes": 1.31, "exemplar": 1.22, SCORE: 1.16},
    FERDINAND: {GUESSING: 1, ROTE: 0.78, "bayes": 0.73, "exemplar": 0.61, SCORE: 0.59},
    SPEAKERS: {GUESSING: 2.76, "bayes": 1.70, "exemplar": 1.48, SCORE: 1.53},
}
"""Bits for an answer, from separate code with coarse grids of settings."""
ALLOWANCE = 0.03
SLOPES = {"change": (-0.22, -0.220), "n_terms": (-0.06, -0.062)}
"""Over Carr's generations 1 to 10: as published, and by least squares on the same chains."""
GENERATIONS = {CARR: 10, FERDINAND: 6}
RUN_AS_CHAINS = ("bayes", "exemplar", SCORE, CONSISTENT)
ORDERS = 20
"""The orders of questions over which a model with `consistency` is averaged, once it is fitted."""
CURVE = [5, 10, 20, 40, 80]

_OWN_RANGES = {
    "reliability": {"low": 0.05, "high": 0.999},
    "decay": {"low": 0.01, "high": 5, "log": True},
}
_RANGES_OF_A_POINT = {"decay": _OWN_RANGES["decay"] | {"high": 4}}
"""`moving_prototype` takes no steeper decay on the survey's chips."""
_SCORE_RANGES = {
    "learner.reliability": _OWN_RANGES["reliability"],
    "learner.exponent": {"low": 0.03, "high": 1, "log": True},
    "transmission.informativeness": {"low": 0, "high": 3.0},
    "transmission.frequency": {"low": 0, "high": 3.0},
}
_CONSISTENCY = {"transmission.consistency": {"low": 0, "high": 5.0}}


class Rote(Learner):
    """A control that repeats the name it was shown for a colour, and otherwise guesses."""

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        was_shown = np.zeros((len(terms), self.space.size))
        was_shown[terms.searchsorted(examples.term), examples.colour] = 1
        return was_shown


class Ranked(NamedTuple):
    """The models on one set of people."""

    scores: pd.DataFrame
    settings: dict[str, list[Document]]
    """For each model, its learner and fitted values in each fold."""


def run(runner: StudyRunner) -> Findings:
    survey = load_survey(runner.wcs)
    for name in PUBLISHED:
        find_published(name, may_download=False)
    rows, data = [], []
    # The searches warn of every range's edge, and the table of bits is what is judged.
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        for name in (CARR, FERDINAND):
            lab = import_chains(name, Path(folder, name))
            aim = {"target": lab, "folds": 2 if runner.quick else 4}
            space = lab.space(lab.runs["run"][0])
            ranked = _rank(runner, _model_of(lab), aim, space, Path(folder, f"{name}-rank"))
            course = _courses(runner, name, lab, ranked)
            rows += [*_bits_rows(name, ranked), *_gain_rows(name, lab, ranked)]
            rows += [*_value_rows(name, ranked), *_course_rows(name, course)]
            means = mean_intervals(course, ["model", "generation"], list(SLOPES))
            data += [ranked.scores.assign(people=name), means.assign(people=name)]
        odd, even = ("wcs:1,3", "wcs:2,4") if runner.quick else ("wcs:odd", "wcs:even")
        model = {"replicates": 1, "space.kind": "chips"}
        model["transmission"] = {"production": "match", "fixed_terms": True}
        halves = {"target": odd, "held_out": even, "speakers": 2}
        ranked = _rank(runner, model, halves, survey.palette, Path(folder, "survey"))
        rows += _bits_rows(SPEAKERS, ranked)
        curve = _learning_curve(runner, even, model, ranked)
    for (system, examples), own in curve.groupby(["system", "examples"]):
        bits = np.average(own["bits"], weights=own["n_answers"])
        rows.append(Row(f"{SPEAKERS}, {system}: bits at {examples} examples", None, bits))
    data += [ranked.scores.assign(people=SPEAKERS), curve.assign(people=SPEAKERS)]
    return Findings(rows, pd.concat(data, ignore_index=True))


def _model_of(lab: Results) -> Document:
    """What all the models of an experiment share. Everyone in it was shown as many items."""
    first = lab.read("answers", runs=[lab.runs["run"][0]]).query("generation == 1")
    shown = int((first["trained"] > 0).sum())
    return {
        "replicates": 1,
        "space": lab.config["space"],
        "population": {"scheme": "laboratory"},
        "transmission": {"production": "match", "fixed_terms": True, "bottleneck": shown},
    }


def _rivals(space: Space, are_chains: bool, quick: bool) -> Iterator[tuple[int, list[Document]]]:
    """Models with one range at most, and then those with more, each with their number of trials."""
    kinds = ["bayes", "exemplar"] if quick else [k for k in BUILT_IN if built_in(k).fits(space)]
    plain = [
        {"name": kind, "learner.kind": kind, "ranges": _ranges_of(built_in(kind))} for kind in kinds
    ]
    richer = [{"name": SCORE, "learner.kind": "bayes", "ranges": _SCORE_RANGES}]
    if are_chains:
        plain.append({"name": ROTE, "learner.kind": f"{__name__}:Rote"})
        richer.append(richer[0] | {"name": CONSISTENT, "ranges": _SCORE_RANGES | _CONSISTENCY})
    yield 10 if quick else 20, plain
    yield 20 if quick else 100, richer


def _ranges_of(learner: type[Learner]) -> Document:
    keys = learner.Settings.model_fields
    ranges = _RANGES_OF_A_POINT if learner is built_in("moving_prototype") else _OWN_RANGES
    return {f"learner.{key}": ends for key, ends in ranges.items() if key in keys}


def _rank(runner: StudyRunner, model: Document, aim: Document, space: Space, out: Path) -> Ranked:
    scores, settings = [], {}
    for trials, rivals in _rivals(space, "folds" in aim, runner.quick):
        search = {"by": "likelihood", "trials": trials, "finalists": 1, "repeats": 2}
        config = model | {"fit": aim | search, "conditions": rivals}
        found = rank(
            config, out / str(trials), workers=runner.workers, wcs=runner.wcs, figures=False
        )
        scores.append(found.scores[["model", "fitted_numbers", "score", "low", "high"]])
        for rival in rivals:
            folds = found.estimates[found.estimates["model"] == rival["name"]].groupby("fold")
            settings[rival["name"]] = [
                {"learner.kind": rival["learner.kind"]} | own.set_index("key")["best"].to_dict()
                for _, own in folds
            ]
    return Ranked(pd.concat(scores).drop_duplicates("model").sort_values("score"), settings)


def _bits_rows(name: str, ranked: Ranked) -> Iterator[Row]:
    for model, bits in zip(ranked.scores["model"], ranked.scores["score"], strict=True):
        quantity, reference = f"{name}: bits, {model}", REFERENCES[name].get(model)
        if reference is None or name == SPEAKERS or model == GUESSING:
            yield Row(quantity, reference, bits)
        else:
            yield below(quantity, reference, bits, reference + ALLOWANCE)


def _value_rows(name: str, ranked: Ranked) -> Iterator[Row]:
    for model in RUN_AS_CHAINS:
        for key, value in pd.DataFrame(ranked.settings[model]).median(numeric_only=True).items():
            yield Row(f"{name}, {model}: {key}, median of the folds", None, value)


def _gain_rows(name: str, lab: Results, ranked: Ranked) -> Iterator[Row]:
    """What each addition saves, paired over the chains, with the low end of its 95% interval."""
    plain, scored, consistent = (
        _held_out(lab, ranked.settings[model], ORDERS if model == CONSISTENT else 1)
        for model in ("bayes", SCORE, CONSISTENT)
    )
    bits = np.average(consistent["bits"], weights=consistent["n_answers"])
    yield Row(f"{name}: bits, {CONSISTENT}, over {ORDERS} orders", None, bits)
    # Consistency was chosen on the odd-numbered chains, so the even ones are its test.
    even = [chain for chain in plain.index if int(chain) % 2 == 0]
    for what, without, with_it in (
        ("the speaker's score", plain, scored),
        ("consistency, in the even chains", scored.loc[even], consistent.loc[even]),
    ):
        sizes = without["n_answers"].to_numpy(float)
        saved = (without["bits"] - with_it["bits"]).to_numpy() * sizes
        gain = saved.sum() / sizes.sum()
        low, _ = jackknife_interval(gain, (saved.sum() - saved) / (sizes.sum() - sizes))
        yield Row(f"{name}: bits saved by {what}", None, gain)
        low_end = above(f"{name}: bits saved by {what}, low end", None, low, 0)
        # Only the speaker's score has a reference to be judged by.
        yield low_end if without is plain else low_end._replace(tolerance=None, holds=None)


def _held_out(lab: Results, folds: list[Document], orders: int) -> pd.DataFrame:
    """A row for each chain, under the fold that was not fitted to it. `rank` deals them in turn."""
    model = _model_of(lab) | {"replicates": orders}
    parts = [
        likelihood(lab, model, overrides=settings, by="chain")[fold :: len(folds)]
        for fold, settings in enumerate(folds)
    ]
    return pd.concat(parts).set_index("chain")


def _courses(runner: StudyRunner, name: str, lab: Results, ranked: Ranked) -> pd.DataFrame:
    """The people's generations, and those of models that begin from the same starts."""
    answers, conditions, models = lab.read("answers").groupby(["run", "generation"]), [], {}
    for place, chain in enumerate(lab.runs["run"]):
        start, first = (answers.get_group((chain, generation)) for generation in (0, 1))
        times = first.sort_values("colour")["trained"].tolist()
        design = {
            "start.system": start[["colour", "term"]],
            "transmission.exposures": times if all(times) else max(times),
        }
        for model in RUN_AS_CHAINS:
            folds = ranked.settings[model]
            models[f"{model} {chain}"] = model
            conditions.append({"name": f"{model} {chain}"} | design | folds[place % len(folds)])
    size = {"generations": GENERATIONS[name], "replicates": 1 if runner.quick else 5}
    config = _model_of(lab) | size | {"conditions": conditions}
    runs = runner.run(config, lambda results: results.generations)
    runs["model"] = runs["condition"].map(models)
    if name == FERDINAND:
        # These people's chains stopped at their first repeat, so the models' stop there too.
        repeats = runs["change"].abs() < 1e-9
        runs = runs[repeats.groupby(runs["run"]).cumsum() - repeats == 0]
    both = pd.concat([lab.generations.assign(model=PEOPLE), runs], ignore_index=True)
    return both[both["generation"].between(1, GENERATIONS[name])]


def _course_rows(name: str, course: pd.DataFrame) -> Iterator[Row]:
    for model, own in course.groupby("model", sort=False):
        for measure, (published, reference) in SLOPES.items():
            about = f"{name}, chains of {model}"
            yield Row(f"{about}: mean {measure}", None, own[measure].mean())
            if name != CARR:
                continue
            quantity = f"{about}: slope of {measure}"
            slope = np.polyfit(own["generation"], own[measure].astype(float), 1)[0]
            if model == PEOPLE:
                yield near(quantity, reference, slope, 0.001)
            else:
                yield Row(quantity, published, slope).published()


def _learning_curve(
    runner: StudyRunner, languages: str, model: Document, ranked: Ranked
) -> pd.DataFrame:
    """That of the best model, whose sharpness and word noise are fitted afresh at each point."""
    best = next(name for name in ranked.scores["model"] if name != GUESSING)
    (settings,) = ranked.settings[best]
    keys = {
        key: settings[key] for key in settings.keys() - {"transmission.sharpness", "noise.word"}
    }
    options: Document = {"examples": CURVE, "speakers": 2, "turned": True, "wcs": runner.wcs}
    return likelihood(languages, model, overrides=keys, by="language", **options).assign(model=best)


def draw(data: pd.DataFrame) -> Figure:
    figure = blank_figure("two", 7.5, 3)
    sets = list(data.groupby("people", sort=False))
    for part, (name, rows) in zip(figure.subfigures(3, 1, squeeze=False).flat, sets, strict=True):
        part.suptitle(TITLES[name], fontweight="bold")
        bits, *others = part.subplots(1, 2 if name == SPEAKERS else 3)
        _draw_bits(bits, rows.dropna(subset="score"))
        if name == SPEAKERS:
            curve = rows.dropna(subset="examples").astype({"examples": int})
            columns = ["model", "system", "examples", "language", "n_participants", "n_answers"]
            learning_curve_plot(curve[[*columns, "bits", "guess_bits"]], ax=others[0])
            continue
        for ax, measure in zip(others, SLOPES, strict=True):
            _draw_course(ax, rows[rows["measure"] == measure], measure)
        part.legend(*others[0].get_legend_handles_labels(), loc="outside lower right", ncols=5)
    return figure


def _draw_bits(ax: Axes, scores: pd.DataFrame) -> None:
    places = np.arange(len(scores))
    ax.hlines(places, scores["low"], scores["high"], color="black", linewidth=0.8)
    ax.plot(scores["score"], places, "o", color="black")
    ax.set_yticks(places, scores["model"])
    ax.set(xlabel="Bits for an answer", ylim=(len(scores) - 0.5, -0.5))


def _draw_course(ax: Axes, means: pd.DataFrame, measure: str) -> None:
    colours = [colour for colour in COLOURS if colour != "#000000"]
    people = means[means["model"] == PEOPLE]
    ax.fill_between(people["generation"], people["low"], people["high"], color="0.88", linewidth=0)
    ax.plot(people["generation"], people["mean"], "o-", color="black", label="people, 95% interval")
    for model, colour, dashes in zip(RUN_AS_CHAINS, colours, [":", "-.", "--", "-"], strict=False):
        own = means[means["model"] == model]
        ax.plot(own["generation"], own["mean"], color=colour, linestyle=dashes, label=model)
    ax.xaxis.set_major_locator(whole_numbers())
    ax.set(xlabel="Generation", ylabel=heading(measure))


STUDY = Study(
    citation=" ".join(f"{each.citation};" for each in PUBLISHED.values())
    + " the speakers of the World Color Survey.",
    note="Every score is of chains or languages that the model was not fitted to. The survey's "
    "references are in-sample, and are not judged. Simulated chains begin from the people's "
    "starts. Carr showed 2 shapes of each 2 × 2 block, and ours draw their 32 freely.",
    run=run,
    draw=draw,
)
