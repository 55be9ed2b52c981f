"""`likelihood`: how probable people's answers are under a learner and a speaker."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from huechain.experiments.config.experiment import Experiment, load_experiment
from huechain.experiments.config.keys import Document, flatten, overlap
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import ConfigSource, Overrides
from huechain.experiments.errors import InputError, counted, listing, warn
from huechain.experiments.people.participants import (
    SURVEY_EXAMPLES,
    Participant,
    load_participants,
    survey_participants,
)
from huechain.experiments.people.predictions import (
    IMPOSSIBLE,
    SHARPNESS,
    SLIP,
    Predictions,
    distinct,
    fit_nuisance,
    guess_log_chances,
    log_likelihoods,
    predict,
)
from huechain.experiments.people.sources import is_survey
from huechain.experiments.store.results import Results, ResultsOrPath, opened
from huechain.learners.spaces.palette import PERCEPTION_KEYS
from huechain.learners.spaces.space import Space

_UNREAD = (
    *("generations", "population", "communication", "start", "record", "noise.colour"),
    *("noise.jitter", "transmission.bottleneck", "transmission.examples_per_term"),
    "transmission.exposures",
)
SURVEY_CHIPS = 'the survey needs its own chips: space.kind = "chips", with no palette.'
_SUMMED = ["n_answers", "log_likelihood", "guess"]
_ANSWERS_THAT_SHOW_CHANCE = 1000


class _People(NamedTuple):
    """Those to whom one pair of nuisance numbers is fitted."""

    who: pd.DataFrame
    participants: list[Participant]
    labels: Document
    """What tells them from the table's other sets of people."""


def likelihood(
    results: ResultsOrPath,
    config: ConfigSource | None = None,
    *,
    overrides: Overrides = (),
    by: str | Sequence[str] = (),
    total: bool = False,
    examples: int | Sequence[int] | None = None,
    speakers: int | None = None,
    turned: bool = False,
    wcs: str | Path | None = None,
) -> pd.DataFrame:
    """How well a model predicts each participant's answers, in `bits` beside `guess_bits`.

    A learner is shown the names that the participant was, and a speaker then names the colours.
    They are those of `config`, or else the default learner with `match`, on the people's space.
    `overrides` change them, and a sweep or conditions compare several. `transmission.sharpness`
    and `noise.word` are fitted unless they are set. `by` pools the rows by a column such as
    `chain` or `condition`, and `total` pools them all.

    In place of a folder, `"wcs:odd"` or the like takes the survey's speakers, or so many `speakers`
    of each language. A learner hears `examples` (40) of a speaker's answers, and several numbers
    give a learning curve. `turned` adds their systems turned around the hue columns.
    """
    folder = None if is_survey(results) else opened(results)
    if folder and (examples is not None or speakers is not None or turned):
        raise InputError(
            "--examples, --speakers and --turned are for the survey's speakers, as in wcs:odd. In "
            "a folder, what each person was shown is known."
        )
    if by and total:
        raise InputError("--total pools all the rows, and --by keeps some apart. Give one.")
    sets = [_People(*load_participants(folder), {})] if folder else []
    experiment = load_experiment(_own_config(folder) if config is None else config, overrides, wcs)
    design = experiment.design
    of_conditions = [key for changes in design.conditions.values() for key in changes]
    check_keys(flatten(design.base), [*design.sweep, *of_conditions])
    if not folder:
        sets = list(_survey_sets(str(results), experiment, examples, speakers, turned))
    kept = [] if total else _kept_columns(sets[0].who, [by] if isinstance(by, str) else by, folder)
    blocks, by_chance = [], False
    for place, point in enumerate(design.points):
        setup = experiment.setup(point)
        if folder:
            require_same_colours(folder, setup.space)
        elif not same_colours(setup.space, experiment.inputs.survey.palette):
            raise InputError(SURVEY_CHIPS)
        seeds = [design.run(place, replicate).seed for replicate in range(design.replicates)]
        # The folder may have conditions of its own.
        settings = {
            "model" if column == "condition" else column: values[place]
            for column, values in design.columns.items()
        }
        for people in sets:
            learners = _learners(people.participants, setup, seeds)
            by_chance |= len(learners) > 1
            blocks.append(_rows(people, learners, settings, kept))
    table = pd.concat(blocks, ignore_index=True)
    _warn_of_doubts(table, blocks, by_chance, design.replicates)
    return table


def _survey_sets(
    languages: str,
    experiment: Experiment,
    examples: int | Sequence[int] | None,
    speakers: int | None,
    turned: bool,
) -> Iterator[_People]:
    survey, seed = experiment.inputs.survey, experiment.design.seed
    numbers = np.ravel(SURVEY_EXAMPLES if examples is None else examples)
    if numbers.dtype.kind not in "iu":
        raise InputError("examples must be a whole number, or a list of them.")
    chosen = survey.choose(languages)
    systems = ["real", "turned"] if turned else ["real"]
    for system, number in product(systems, dict.fromkeys(numbers.tolist())):
        found = survey_participants(survey, chosen, number, seed, speakers, system == "turned")
        yield _People(*found, ({"system": system} if turned else {}) | {"examples": number})


def _kept_columns(who: pd.DataFrame, by: Sequence[str], folder: Results | None) -> list[str] | None:
    """The columns that `by` keeps apart, or `None` if each person is to have a row."""
    axes = folder.axes if folder else []
    choices = {name: [name] for name in who.columns.drop(["n_shown", "n_answers"])}
    # Two conditions may each have a chain of one name.
    choices |= {"condition": axes, "chain": ["run", *axes, "chain"]} if folder else {}
    people = ("person", "participant", "speaker")
    if unknown := [name for name in by if name not in (*choices, *people)]:
        raise InputError(f"--by {unknown[0]}: choose among person, {listing(choices, 20)}.")
    if not by or set(by) & set(people):
        return None
    return list(dict.fromkeys(column for name in by for column in choices[name]))


def _learners(
    participants: list[Participant], setup: Setup, seeds: list[int]
) -> Sequence[Predictions]:
    """Predictions for each seed, or just one if the seed makes no difference."""
    try:
        learners = [predict(participants, setup, seed) for seed in seeds[:2]]
        if len(distinct(learners)) > 1 or len(learners[0].said) < _ANSWERS_THAT_SHOW_CHANCE:
            learners += [predict(participants, setup, seed) for seed in seeds[2:]]
    except ValueError as error:
        raise InputError(f"the answers cannot be scored: {error}") from error
    return distinct(learners)


def _rows(
    people: _People, learners: Sequence[Predictions], settings: Document, kept: list[str] | None
) -> pd.DataFrame:
    fitted = fit_nuisance(learners)
    rows = people.who.assign(
        log_likelihood=log_likelihoods(learners, fitted),
        guess=guess_log_chances(people.participants),
    )
    if kept is not None:
        groups = rows.assign(n_participants=1).groupby(
            kept or np.zeros(len(rows)), sort=False, dropna=False, observed=True
        )
        rows = groups[["n_participants", *_SUMMED]].sum().reset_index(drop=not kept)
    # Adding 0 turns -0.0 into 0.0.
    bits = rows[["log_likelihood", "guess"]].div(-math.log(2) * rows["n_answers"], axis=0) + 0
    rows = rows.drop(columns="guess").assign(bits=bits["log_likelihood"], guess_bits=bits["guess"])
    values, first = learners[0].nuisance | fitted, settings | people.labels
    last = {key.replace(".", "_"): values[key] for key in (SHARPNESS, SLIP)}
    rows = rows.assign(**last | first, fitted_numbers=len(fitted))
    return rows[[*first, *rows.columns.drop(list(first))]]


def require_same_colours(results: Results, space: Space) -> None:
    """Refuse a folder whose runs name other colours than those of a model's `space`."""
    runs = results.runs
    # Replicates share their settings, so one stands for them all.
    firsts = runs.drop_duplicates(results.axes) if results.axes else runs.head(1)
    if not all(same_colours(space, results.space(run)) for run in firsts["run"]):
        raise InputError(
            f"{results.label}: its runs name other colours than this model does. Copy [space] "
            "from its config.toml."
        )


def same_colours(one: Space, other: Space) -> bool:
    """Whether two spaces have the same colours, as far apart, however learners perceive them."""
    return one.labels == other.labels and np.allclose(one.distances, other.distances, atol=1e-3)


def _own_config(folder: Results | None) -> Document:
    """People do not always say their best word, so here the speaker matches its memberships."""
    if folder is None:
        speaker = {"production": "match", "fixed_terms": True}
        return {"space": {"kind": "chips"}, "transmission": speaker}
    fixed_terms = folder.config.get("transmission", {}).get("fixed_terms", False)
    copies = {
        name: str(folder.path.absolute() / stored["file"])
        for name, stored in folder.provenance["inputs"].items()
        if name != folder.imported
    }
    speaker = {"production": "match"} | ({"fixed_terms": True} if fixed_terms else {})
    space = folder.config["space"]
    of_a_model = (*PERCEPTION_KEYS, "space.need_variation")
    space = {key: value for key, value in space.items() if f"space.{key}" not in of_a_model}
    return {"space": space, "transmission": speaker, "inputs": copies}


def _warn_of_doubts(
    table: pd.DataFrame, blocks: list[pd.DataFrame], by_chance: bool, replicates: int
) -> None:
    losses = [((each["bits"] - each["guess_bits"]) * each["n_answers"]).sum() for each in blocks]
    if impossible := int(np.isneginf(table["log_likelihood"]).sum()):
        warn(f"the log-likelihood is -inf in {counted(impossible, 'row')}: {IMPOSSIBLE}.")
    elif worse := sum(loss > 1e-6 for loss in losses):
        which = f"{worse} of the {len(blocks)} models do" if blocks[1:] else "this model does"
        advice = f" Leave {SHARPNESS} and {SLIP} unset, and they are fitted."
        is_set = table["fitted_numbers"].min() < 2
        warn(f"{which} worse than guessing.{advice if is_set else ''}")
    if by_chance:
        warn(
            f"this model's answers depend on its seed, so each probability is a mean over "
            f"{replicates} learners, and its logarithm tends to be too low. Raise `replicates` "
            "until it no longer changes."
        )


def check_keys(fixed: Document, varied: Sequence[str]) -> None:
    """What a participant was shown is known, so the keys that decide it play no part."""

    def unread(keys: Iterable[str], sections: Sequence[str] = _UNREAD) -> list[str]:
        return [key for key in dict.fromkeys(keys) if any(overlap(key, each) for each in sections)]

    is_set = [key for key, value in fixed.items() if value or key != "space.need_variation"]
    if drawn := unread([*is_set, *varied], ["vary", "space.need_variation"]):
        raise InputError(
            f"a likelihood is of one set of settings, and draws none. Remove {drawn[0]}."
        )
    if several := unread([*fixed, *varied], ["population.groups", "population.kinds", "schedule"]):
        raise InputError(f"a likelihood is of one learner and speaker. Remove {several[0]}.")
    reason = "a likelihood depends only on the space, the learner, the speaker and noise.word"
    if idle := unread(varied):
        raise InputError(f"{listing(idle)} cannot vary, since {reason}.")
    # A laboratory's config has its design too, so that the fitted model can be run as it stands.
    if fixed.get("population.scheme") != "laboratory" and (idle := unread(fixed)):
        warn(f"left out {listing(idle, 20)}, since {reason}.")
