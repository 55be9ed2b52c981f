"""The runs that a report's explorer can show, as data for its script."""

import json
from collections import defaultdict
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from huechain.experiments.analysis.wording import rounded
from huechain.experiments.config.keys import Document
from huechain.experiments.config.schema import MAX_GENERATIONS
from huechain.experiments.pages.picture import shown_space
from huechain.experiments.people.runs import run_systems
from huechain.experiments.plots.experiment import (
    Condition,
    RunMaps,
    StoredExperiment,
    language_name,
    sample,
)
from huechain.experiments.plots.modal_maps import ModalMaps
from huechain.experiments.readers.wcs import Survey

_MOST_CONDITIONS, _MOST_RUNS, _MOST_GENERATIONS = 40, 200, 100
_MOST_REPLICATES = 20


class Explorer(NamedTuple):
    """What the script is given, and a `note` on which part of the results that is."""

    conditions: list[Document]
    languages: dict[int, Document]
    note: str


def explorer_data(experiment: StoredExperiment, most_bytes: int) -> Explorer:
    """Every condition's first run, then its second, and so on until there is no more room."""
    mapped = experiment.with_maps()
    if not mapped:
        return Explorer([], {}, "There is no run to explore: the table “naming” was not kept.")
    conditions = sample(mapped, _MOST_CONDITIONS)
    rounds = zip_longest(*(each.runs[:_MOST_REPLICATES] for each in conditions))
    turns = [(place, run) for runs in rounds for place, run in enumerate(runs) if run]
    entries: dict[int, Document] = {}
    views: list[tuple[RunMaps, Document]] = []
    size = 0
    for place, run in turns[:_MOST_RUNS]:
        condition = conditions[place]
        speakers = experiment.speakers(condition)
        found = list(experiment.maps(condition, run, speakers, _MOST_GENERATIONS))
        held = _run(experiment, found)
        entry = entries.get(place) or _condition(condition, found[0])
        size += len(json.dumps([held, None if place in entries else entry], separators=(",", ":")))
        if size > most_bytes:
            break
        entry["runs"].append(held)
        entries[place] = entry
        views += zip(found, held["views"], strict=True)
    if not entries:
        return Explorer([], {}, "There is no run to explore: even one is too large for this file.")
    note = _note(experiment, list(entries.values()))
    if any(maps.maps.space.has_colours and not maps.has_prototypes for maps, _ in views):
        note += (
            " In a group or kind, or where the table “terms” was not kept, a word is painted as "
            "the most central colour that it names there."
        )
    survey = experiment.survey
    languages = _add_nearest_languages(experiment, survey, views) if survey else {}
    return Explorer(list(entries.values()), languages, note)


def _note(experiment: StoredExperiment, conditions: list[Document]) -> str:
    runs = [run for condition in conditions for run in condition["runs"]]
    stored, noun = len(experiment.results.runs), "chain" if experiment.results.imported else "run"
    note = f"This page holds every stored {noun} ({stored:,})."
    if len(runs) < stored:
        which = "condition"
        if len(conditions) < len(experiment.conditions):
            which = f"of {len(conditions)} of the {len(experiment.conditions):,} conditions"
        note = f"This page holds a sample of {len(runs)} of the {stored:,} {noun}s: "
        note += f"the first in each {which}."
    if any(run["is_thinned"] for run in runs):
        note += " Only some of the stored generations are included."
    return note


def _condition(condition: Condition, first: RunMaps) -> Document:
    """A condition and its space, as yet with no run."""
    population = condition.settings.population
    return {
        "title": condition.title or "The only condition",
        "grouped": bool(population.parts),
        "kinds": list(population.shares),
        "group_label": " or ".join(population.columns).capitalize(),
        "space": shown_space(first.maps.space),
        "runs": [],
    }


def _run(experiment: StoredExperiment, found: list[RunMaps]) -> Document:
    """One run, with a view of each group's maps and of everyone's."""
    runs, first = experiment.results.runs, found[0]
    column = "chain" if experiment.results.imported else "replicate"
    name = runs[column][runs["run"] == first.run].item()
    groups = first.condition.settings.population.groups
    everyone = "All groups together" if groups else "Everyone"
    if any(group.frozen for group in groups):
        everyone = "Everyone who is not frozen"
    stored = experiment.generations(first.condition, first.run, MAX_GENERATIONS)
    return {
        "title": f"{column.capitalize()} {name}",
        "name": f"chain {name}" if experiment.results.imported else f"run {first.run}",
        "generations": first.maps.generations,
        "is_thinned": len(first.maps.generations) < len(stored),
        "views": [
            {
                "title": everyone if each.group is None else each.group,
                "group": each.group,
                "terms": each.maps.terms,
                "frames": _frames(each.maps),
            }
            for each in found
        ],
    }


def _frames(maps: ModalMaps) -> list[list[int]]:
    """A frame lists its stretches of colours, each as its length, its term and its prototype."""
    frames = []
    for modal, prototype in zip(maps.modal, maps.prototype, strict=True):
        starts = np.flatnonzero(np.r_[True, modal[1:] != modal[:-1]])
        lengths = np.diff(starts, append=len(modal))
        frames.append(np.column_stack([lengths, modal[starts], prototype[starts]]).ravel().tolist())
    return frames


def _add_nearest_languages(
    experiment: StoredExperiment, survey: Survey, views: list[tuple[RunMaps, Document]]
) -> dict[int, Document]:
    """Give the views on the survey's chips their `nearest` language and its gNID, by generation.

    They are found as `compare` finds them. Returns the name and the map of each such language.
    """
    results, numbers = experiment.results, set()
    # Views of one group in the same generations are interviewed in one pass over the tables.
    alike: dict[tuple[str | None, tuple[int, ...]], dict[str, Document]] = defaultdict(dict)
    for each, view in views:
        if each.maps.space.is_survey and {"generations", "naming"} & set(results.tables):
            alike[each.group, tuple(each.maps.generations)][each.run] = view
            view["nearest"] = {}
    for (group, generations), by_run in alike.items():
        spaces = dict.fromkeys(by_run, survey.palette)
        for run, generation, system in run_systems(results, spaces, generations, group=group):
            if not system.terms:
                continue
            found = experiment.measurer(system.colours).nearest(system.shares)
            number, gnid = found["nearest_language"], found["gnid"]
            if number is not None and gnid is not None:
                by_run[run]["nearest"][int(generation)] = [int(number), rounded(gnid)]
                numbers.add(int(number))
    return {number: _language(survey, number) for number in sorted(numbers)}


def _language(survey: Survey, number: int) -> Document:
    maps = ModalMaps.of_language(survey, number)
    return {"name": language_name(survey, number), "terms": maps.terms, "frame": _frames(maps)[0]}
