"""The runs that a report's explorer can show, as data for its script."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd

from huechain.experiments.analysis.systems import recorded_system
from huechain.experiments.config.keys import Document
from huechain.experiments.config.schema import MAX_GENERATIONS
from huechain.experiments.pages.picture import shown_space
from huechain.experiments.plots.experiment import (
    Condition,
    RunMaps,
    StoredExperiment,
    run_maps,
    sample,
    speakers_of,
    with_maps,
)
from huechain.experiments.plots.languages import Measurers, language_maps, language_name
from huechain.experiments.plots.modal_maps import ModalMaps, places
from huechain.experiments.tables.wording import rounded
from huechain.learners.arrays import Floats
from huechain.learners.spaces.space import Space

_MOST_CONDITIONS, _MOST_RUNS, _MOST_GENERATIONS = 40, 200, 100
_MOST_REPLICATES = 20


class Explorer(NamedTuple):
    """What the script is given, and a `note` on which part of the results that is."""

    conditions: list[Document]
    languages: dict[int, Document]
    note: str


def explorer_data(experiment: StoredExperiment, most_bytes: int) -> Explorer:
    """Every condition's first run, then its second, and so on until there is no more room."""
    mapped = with_maps(experiment)
    if not mapped:
        return Explorer([], {}, "There is no run to explore: the table “naming” was not kept.")
    conditions = sample(mapped, _MOST_CONDITIONS)
    noun = "chain" if experiment.results.imported else "replicate"
    names = experiment.results.runs.set_index("run")[noun]
    measurers = Measurers(experiment.results, experiment.survey) if experiment.survey else None
    rounds = zip_longest(*(each.runs[:_MOST_REPLICATES] for each in conditions))
    turns = [(place, run) for runs in rounds for place, run in enumerate(runs) if run]
    entries: dict[int, Document] = {}
    size, all_have_prototypes = 0, True
    for place, run in turns[:_MOST_RUNS]:
        condition = conditions[place]
        speakers = speakers_of(experiment, condition)
        found = list(run_maps(experiment, condition, run, speakers, _MOST_GENERATIONS))
        stored = experiment.generations(condition, run, MAX_GENERATIONS)
        held = {
            "title": f"{noun.capitalize()} {names[run]}",
            "name": f"chain {names[run]}" if experiment.results.imported else f"run {run}",
            "is_thinned": len(found[0].maps.generations) < len(stored),
            "generations": found[0].maps.generations,
            "views": [_view(each, measurers) for each in found],
        }
        entry = entries.get(place) or _entry(condition, found[0].maps.space)
        size += len(json.dumps([held, None if place in entries else entry], separators=(",", ":")))
        if size > most_bytes:
            break
        entry["runs"].append(held)
        entries[place] = entry
        all_have_prototypes &= all(each.has_prototypes for each in found)
    if not entries:
        return Explorer([], {}, "There is no run to explore: even one is too large for this file.")
    runs = [run for entry in entries.values() for run in entry["runs"]]
    note = _note(experiment, runs, len(entries))
    if not all_have_prototypes:
        note += (
            " In a group, or where the table “terms” was not kept, a word is painted as the most "
            "central colour that it names there."
        )
    return Explorer(list(entries.values()), _languages(experiment, runs), note)


def _note(experiment: StoredExperiment, runs: list[Document], conditions: int) -> str:
    stored = len(experiment.results.runs)
    noun = "chain" if experiment.results.imported else "run"
    note = f"It holds every stored {noun} ({stored:,})."
    if len(runs) < stored:
        note = f"It holds a sample of {len(runs)} of the {stored:,} {noun}s: the first of each"
        if conditions < len(experiment.conditions):
            note += f" of {conditions} of the {len(experiment.conditions):,} conditions."
        else:
            note += " condition."
    if any(run["is_thinned"] for run in runs):
        note += " Only some of the stored generations are included."
    return note


def _entry(condition: Condition, space: Space) -> Document:
    """A condition and its space, as yet with no run."""
    return {
        "title": condition.title or "The only condition",
        "grouped": bool(condition.settings.population.groups),
        "space": shown_space(space),
        "runs": [],
    }


def _view(run: RunMaps, measurers: Measurers | None) -> Document:
    """One group's maps, or everyone's, with each one's nearest language if it can have one."""
    view: Document = {
        "title": "All groups together" if run.group is None else run.group,
        "group": run.group,
        "terms": run.maps.terms,
        "frames": _frames(run.maps),
    }
    if measurers and run.condition.on_survey_chips:
        view["nearest"] = [
            None if found is None else [found[0], rounded(found[1])]
            for found in nearest_languages(run, measurers)
        ]
    return view


def _frames(maps: ModalMaps) -> list[list[int]]:
    """A frame lists its stretches of colours, each as its length, its term and its prototype."""
    frames = []
    for modal, prototype in zip(maps.modal, maps.prototype, strict=True):
        starts = np.flatnonzero(np.r_[True, modal[1:] != modal[:-1]])
        lengths = np.diff(starts, append=len(modal))
        frames.append(np.column_stack([lengths, modal[starts], prototype[starts]]).ravel().tolist())
    return frames


def _languages(experiment: StoredExperiment, runs: list[Document]) -> dict[int, Document]:
    """The name and map of each language that is nearest to some system."""
    if not (survey := experiment.survey):
        return {}
    views = [view for run in runs for view in run["views"]]
    numbers = {found[0] for view in views for found in view.get("nearest", ()) if found}
    languages = {}
    for number in sorted(numbers):
        maps = language_maps(survey, number)
        name = language_name(survey, number)
        languages[number] = {"name": name, "terms": maps.terms, "frame": _frames(maps)[0]}
    return languages


Nearest = tuple[int, float] | None
"""A language's number and its gNID. A system that shares nothing with any language has none."""


def nearest_languages(run: RunMaps, measurers: Measurers) -> Iterator[Nearest]:
    """The nearest language in each generation of a run's maps."""
    systems = _systems(run)
    for generation in run.maps.generations:
        if generation not in systems:
            yield None
            continue
        measurer = measurers.of(run.condition, run.run, generation)
        found = measurer.nearest(systems[generation][measurer.shown])
        number, gnid = found["nearest_language"], found["gnid"]
        yield None if number is None or gnid is None else (int(number), gnid)


def _systems(run: RunMaps) -> dict[int, Floats]:
    """The system of each generation in which somebody had a word."""
    space = run.maps.space
    naming: pd.DataFrame = run.naming[run.naming["generation"].isin(run.maps.generations)]
    colours = places(naming["colour"], space)
    terms, shares = naming["term"].to_numpy(), naming["share"].to_numpy()
    return {
        generation: recorded_system(colours[rows], terms[rows], shares[rows], space.size)[0]
        for generation, rows in naming.groupby("generation").indices.items()
    }
