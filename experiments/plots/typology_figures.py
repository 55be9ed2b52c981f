"""A folder's figures of the typology: types of term and of system, and moves between them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from huechain.experiments.analysis.systems import modal_map
from huechain.experiments.analysis.typology import ATTESTED, NO_TYPE, system_type, type_shares
from huechain.experiments.errors import counted
from huechain.experiments.people.runs import note_on_interviews, run_systems
from huechain.experiments.plots.experiment import (
    Condition,
    PooledSeries,
    StoredExperiment,
    run_count,
)
from huechain.experiments.plots.panels import Drawn, legend_on_top, panels, sheets
from huechain.experiments.plots.style import Width
from huechain.experiments.plots.typology import (
    LEAST_SHARE,
    MOST_TYPES,
    system_type_plot,
    transition_plot,
    type_plot,
)


def typology_figures(experiment: StoredExperiment, width: Width) -> Iterator[Drawn]:
    """The hue circle's types come from its unique hues, and those on chips from the foci."""
    if typed := [each for each in experiment.keeping("terms") if each.space.unique_hues]:
        yield from _term_types(experiment, typed, width)
    if typed := [each for each in experiment.keeping("generations") if each.space.foci is not None]:
        yield from _system_types(experiment, typed, width)
    moving = experiment.keeping("transitions")
    on_hues = [each for each in moving if each.space.unique_hues]
    if on_hues:
        yield from _transitions("transitions", experiment, on_hues, width)
    if on_chips := [each for each in moving if each.space.foci is not None]:
        name = "transitions_chips" if on_hues else "transitions"
        yield from _transitions(name, experiment, on_chips, width)


def _term_types(
    experiment: StoredExperiment, conditions: list[Condition], width: Width
) -> Iterator[Drawn]:
    series = PooledSeries(conditions)
    terms = series.rows(experiment.final("terms", ["run", "generation", "type", "basic"]))
    if terms.empty:
        return
    figure, (ax,) = panels([""], 1, width, 2.4)
    type_plot(terms, hue="series", ax=ax)
    legend_on_top(figure)
    caption = (
        "The share of each type among the basic terms of the last generation, with "
        f"{run_count(map(len, series.runs.values()))} in each series, beside the terms tallied "
        "from WALS 134A and 135A (Kay & Maffi). That tally has no derived terms, such as orange. "
        f"Bars have 95% intervals over the runs.{series.note}"
    )
    yield Drawn("types", figure, caption + _without_control(conditions))


def _system_types(
    experiment: StoredExperiment, conditions: list[Condition], width: Width
) -> Iterator[Drawn]:
    series = PooledSeries(conditions)
    final = experiment.final("generations", ["run", "generation", "system_type"])
    final, note = series.rows(final).dropna(subset="system_type"), series.note
    if final.empty:
        return
    languages = _survey_shares(experiment, conditions)
    if languages and len(experiment.results.answered) < len(experiment.results.runs):
        if all(experiment.holds(each, "naming") for each in conditions):
            interviewed = _interviewed_types(experiment, conditions, set(final["run"]))
            final = final.assign(system_type=final["run"].map(interviewed))
            note = note_on_interviews(experiment.results) + note
        else:
            note = f" Without “naming” a run gives no interviews, so its exact map is used.{note}"
    figure, (ax,) = panels([""], 1, width, 2.4 if width == "two" else 3)
    system_type_plot(final, languages=languages, hue="series", ax=ax)
    legend_on_top(figure)
    beside = ""
    if languages and (survey := experiment.survey):
        beside = f", beside {counted(len(survey.languages), 'language')} of the World Color Survey"
    caption = (
        "The share of each type of system in the last generation, with "
        f"{run_count(final['series'].value_counts())} in each series{beside}. A type groups the "
        "foci that share a modal word: white (W), black (K), red, yellow, green and blue. Bars "
        f"have 95% intervals over the runs.{note}"
    )
    yield Drawn("system_types", figure, caption)


def _interviewed_types(
    experiment: StoredExperiment, conditions: list[Condition], runs: set[str]
) -> dict[str, str]:
    """The type of each run's last generation as its interviews show it. The foci are the same."""
    spaces = {run: each.space for each in conditions for run in each.runs if run in runs}
    foci = np.asarray(conditions[0].space.foci).tolist()
    return {
        run: system_type(modal_map(system.shares), foci) if system.terms else NO_TYPE
        for run, _, system in run_systems(experiment.results, spaces)
    }


def _survey_shares(experiment: StoredExperiment, conditions: list[Condition]) -> dict[str, float]:
    """Each type's share of the survey's languages, or nothing if they cannot be set beside."""
    if not all(each.space.is_survey for each in conditions) or not (survey := experiment.survey):
        return {}
    found = (each.space.foci for each in conditions)
    foci, *others = {tuple(each.tolist()) for each in found if each is not None}
    if others:
        experiment.skip("The survey's types are left out, since the conditions' foci differ.")
        return {}
    maps = (modal_map(language.to_numpy()) for language in survey.languages.values())
    return type_shares(system_type(each, foci) for each in maps)


def _transitions(
    name: str, experiment: StoredExperiment, conditions: list[Condition], width: Width
) -> Iterator[Drawn]:
    series = PooledSeries(conditions)
    key, note = ["series", "from_type", "to_type"], series.note
    counts = pd.concat(
        series.rows(chunk).groupby(key, sort=False)["transitions"].sum()
        for chunk in experiment.results.chunks("transitions")
    )
    tables = list(counts.reset_index().groupby("series", sort=False))
    attested: tuple[str, ...] = ATTESTED
    if conditions[0].space.foci is not None:
        attested = tuple(_survey_shares(experiment, conditions))
        if attested:
            note = f" A type is attested if a language of the World Color Survey has it.{note}"
    # On chips the types' names are long, and need the whole width.
    columns, height = 2 if width == "two" and conditions[0].space.unique_hues else 1, 2.8
    for sheet, part in sheets(name, tables, columns, height):
        figure, axes = panels([title for title, _ in part], columns, width, height)
        for ax, (_, table) in zip(axes, part, strict=True):
            transition_plot(table, attested=attested, ax=ax)
        legend_on_top(figure)
        runs = run_count(len(series.runs[title]) for title, _ in part)
        caption = (
            f"Transitions between the {MOST_TYPES} commonest types of system, from one generation "
            f"to the next, with {runs} in each panel. Types "
            "stand from left to right by number of terms. A box gives the share of all steps that "
            "start in its type. An arrow is as wide as its share of all changes of type, and those "
            f"below {LEAST_SHARE:.0%} are left out. Rarer types are pooled as “other”, whose "
            f"arrows are pale.{note}"
        )
        yield Drawn(sheet, figure, caption)


def _without_control(conditions: list[Condition]) -> str:
    """A warning for the caption, if every condition has salient hues."""

    def salient(condition: Condition) -> bool:
        return any(
            learner.get("salient_hues") and learner.get("background_salience") != 1
            for learner in condition.learners
        )

    if not all(map(salient, conditions)):
        return ""
    return " No control without salient hues was run, so a likeness to WALS is weak evidence."
