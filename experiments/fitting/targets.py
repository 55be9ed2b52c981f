"""What a fit aims at: survey languages, a naming table or a results folder."""

import hashlib
import itertools
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from huechain.experiments.config.inputs import SURVEY
from huechain.experiments.config.keys import shown
from huechain.experiments.config.setup import Setup
from huechain.experiments.errors import InputError, counted, errors_about, listing, warn
from huechain.experiments.fitting.plan import Plan
from huechain.experiments.readers.naming import TableSystem, read_naming_systems
from huechain.experiments.readers.text import TextFile
from huechain.experiments.store.results import Results, load_results
from huechain.experiments.store.systems import shown_colours, stored_systems
from huechain.experiments.survey.sources import is_survey
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.palette import Palette
from huechain.learners.spaces.space import Space


@dataclass(frozen=True)
class Target:
    """A set of naming systems, on those colours of the model's space that all of them have."""

    label: str
    space: Space
    names: list[str]
    systems: list[Floats]
    colours: Ints
    """The place in the space of each row of the systems and of the need."""
    need: Floats
    """The need under which they are measured."""
    languages: tuple[int, ...] = ()
    """Their numbers, if they are the survey's."""
    results: Results | None = None
    file: TextFile | None = None

    @property
    def digest(self) -> str:
        """A hash that changes if any system does."""
        arrays = [self.colours, self.need, *self.systems]
        return hashlib.sha256(b"".join(np.round(each, 9).tobytes() for each in arrays)).hexdigest()


def load_targets(plan: Plan) -> tuple[Target, Target | None]:
    """The target and the held-out set, each checked against the model and against the other."""
    settings = plan.settings
    with errors_about(plan.source.label):
        if not settings.target:
            raise InputError('there is nothing to aim at. Add [fit], with target = "wcs:odd".')
        setups = plan.setups_at(plan.middle)
        space = _only_space(plan, setups)
        with errors_about("fit.target"):
            target = _load(settings.target, plan, space)
        with errors_about("fit.held_out"):
            held_out = _load(settings.held_out, plan, space) if settings.held_out else None
        plan.inputs.check_columns(*(each.file for each in (target, held_out) if each and each.file))
        if held_out:
            _refuse_overlap(target, held_out)
            _warn_of_leaks(plan, setups, held_out)
    return target, held_out


def _only_space(plan: Plan, setups: list[Setup]) -> Space:
    space = setups[0].space
    same = all(_same_colours(space, setup.space) for setup in setups)
    if not same or "space.hues" in plan.ranges.keys:
        raise InputError("a target names one set of colours, so the runs' colours may not vary.")
    return space


def _same_colours(one: Space, other: Space) -> bool:
    if isinstance(one, Palette) and isinstance(other, Palette):
        return one.labels == other.labels and np.allclose(one.lab, other.lab)
    return one.kind == other.kind and one.labels == other.labels


def _load(name: str, plan: Plan, space: Space) -> Target:
    if is_survey(name):
        return _from_survey(name, plan, space)
    given = plan.aims.get(name)
    if isinstance(given, Results):
        return _from_results(given, space)
    if given is not None:
        return _from_table(replace(given, columns=tuple(plan.inputs.columns.items())), plan, space)
    path = plan.path_of(name)
    if path.is_dir():
        return _from_results(load_results(path), space)
    if not path.exists():
        raise InputError(
            f"{path}: does not exist. Give a results folder, a naming table, or survey languages "
            "such as wcs:odd."
        )
    return _from_table(TextFile.read(path, plan.inputs.columns), plan, space)


def _on_survey_chips(plan: Plan, space: Space) -> bool:
    uses_survey = f"{SURVEY}palette" in plan.inputs.files
    return uses_survey and _same_colours(space, plan.inputs.survey.palette)


def _from_survey(name: str, plan: Plan, space: Space) -> Target:
    if not _on_survey_chips(plan, space):
        raise InputError('the survey needs its own chips: space.kind = "chips", with no palette.')
    survey = plan.inputs.survey
    numbers = survey.choose(name)
    names = [survey.names.get(number, f"Language {number}") for number in numbers]
    systems = [survey.languages[number].to_numpy() for number in numbers]
    return Target(name, space, names, systems, np.arange(space.size), survey.need, tuple(numbers))


def require_same_colours(results: Results, space: Space) -> None:
    """Refuse a folder whose runs name other colours than those of a model's `space`."""
    if not all(_same_colours(space, results.space(run)) for run in _first_runs(results)):
        raise InputError(
            f"{results.label}: its runs name other colours than this model does. Copy [space] "
            "from its config.toml."
        )


def _first_runs(results: Results) -> list[str]:
    """Replicates share their settings, so one stands for them all."""
    runs = results.runs
    return list((runs.drop_duplicates(results.axes) if results.axes else runs.head(1))["run"])


def _from_results(results: Results, space: Space) -> Target:
    require_same_colours(results, space)
    runs = results.runs.set_index("run")
    stored = list(stored_systems(results, dict.fromkeys(runs.index, space), None))
    last = {run: generation for run, generation, *_ in stored}
    need = np.mean([results.need(run, last[run]) for run in _first_runs(results)], axis=0)
    shown = [places for key, places in shown_colours(results).items() if key in last.items()]
    colours, need = _in_common(results.label, shown or [np.arange(space.size)], need)
    systems = [system[colours] for _, _, system, _ in stored]
    names = [f"Chain {runs['chain'][run]}" if results.imported else run for run in last]
    return Target(results.label, space, names, systems, colours, need, results=results)


def _in_common(label: str, shown: list[Ints], need: Floats) -> tuple[Ints, Floats]:
    """The colours that all the systems were shown, and the need on those alone."""
    colours = reduce(np.intersect1d, shown, np.arange(len(need)))
    if not need[colours].any():
        raise InputError(f"{label}: there is no colour that all its systems were shown.")
    if len(colours) < max(map(len, shown)):
        warn(f"{label}: its systems have different colours. The {len(colours)} in common count.")
    return colours, need[colours] / need[colours].sum()


def _from_table(file: TextFile, plan: Plan, space: Space) -> Target:
    if not isinstance(space, Palette):
        raise InputError(
            f"{file.name}: a naming table can be a target only on chips. Make a results folder of "
            "it with `huechain import`, and aim at that."
        )
    found = _last_generations(read_naming_systems(file, space))
    shown = [pd.Index(space.labels).get_indexer(each.shares.index) for each in found]
    need = plan.inputs.survey.need if _on_survey_chips(plan, space) else np.ones(space.size)
    colours, need = _in_common(file.name, shown, need)
    labels = [space.labels[colour] for colour in colours]
    systems = [each.shares.loc[labels].to_numpy() for each in found]
    names = [each.name for each in found]
    return Target(file.name, space, names, systems, colours, need, file=file)


def _last_generations(systems: list[TableSystem]) -> list[TableSystem]:
    if "generation" not in systems[0].origin:
        return systems
    if not all(isinstance(each.origin["generation"], int | float) for each in systems):
        raise InputError("the last generation is the target, so `generation` must hold numbers.")
    by_chain = {}
    for each in sorted(systems, key=lambda each: each.origin["generation"]):
        by_chain[repr(each.origin | {"generation": None})] = each
    return list(by_chain.values())


def _refuse_overlap(target: Target, held_out: Target) -> None:
    """Systems are compared by content, so a copy of a language in a table is found too."""
    shared = []
    if np.array_equal(target.colours, held_out.colours):
        ours = zip(target.names, map(_fingerprint, target.systems), strict=True)
        theirs = zip(held_out.names, map(_fingerprint, held_out.systems), strict=True)
        for (name, one), (other_name, other) in itertools.product(ours, theirs):
            # Two chains can well end in the same clear-cut system, but hardly in the same shares.
            if np.allclose(one, other) and (name == other_name or len(np.unique(one)) > 10):
                shared.append(name)
    if shared := list(dict.fromkeys(shared)):
        raise InputError(
            f"fit.held_out overlaps fit.target: both hold {counted(len(shared), 'system')} "
            f"({listing(shared, 4)}). Choose sets apart, such as wcs:odd and wcs:even."
        )


def _fingerprint(system: Floats) -> Floats:
    """Something of a system that does not depend on the order or the names of its terms."""
    likeness_to_next = (system * np.roll(system, 1, axis=0)).sum(axis=1)
    return np.concatenate([(system**2).sum(axis=1), likeness_to_next]).round(9)


def _warn_of_leaks(plan: Plan, setups: list[Setup], held_out: Target) -> None:
    """Warn if the model takes its need or its start from a language that is held out."""
    taken: dict[tuple[str, str], None] = {}
    for setup in setups if held_out.languages else []:
        for settings in setup.timeline.values():
            if isinstance(settings.space.need, str):
                taken["space.need", settings.space.need] = None
        taken |= {("start.system", group.start.system): None for group in setup.groups}
    for key, name in taken:
        if is_survey(name):
            used = plan.inputs.survey.choose("wcs" if name == f"{SURVEY}need" else name)
            if leaked := set(used) & set(held_out.languages):
                warn(
                    f"{key} = {shown(name)} is taken from {counted(len(leaked), 'language')} of "
                    f"fit.held_out, which flatters the held-out score. Take it from the target's "
                    "languages alone."
                )
