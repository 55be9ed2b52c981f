"""Whether an experiment is the one that a folder holds, or an extension of it.

Settings and files are compared. Code cannot be, so where it may have changed a few stored runs are
done again. Computed numbers are never hashed, since their last digits depend on the processor.
"""

import math
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from huechain.experiments.config.design import Design, Run, canonical
from huechain.experiments.config.experiment import Experiment
from huechain.experiments.config.keys import NAMED_TABLES, shown
from huechain.experiments.config.objects import is_code
from huechain.experiments.config.setup import Setup
from huechain.experiments.errors import InputWarning, listing
from huechain.experiments.readers.text import SURVEY, TextFile
from huechain.experiments.store.files import as_hashed
from huechain.experiments.store.folder import ResultsFolder, environment
from huechain.experiments.store.tables import label_columns

Item = TypeVar("Item")

_TOLERANCE = 1e-9
_SINGLE_TOLERANCE = 1e-6
"""For numbers that are stored with single precision, which is about seven digits."""


def alike(one: Any, other: Any, scale: float = 0) -> bool:
    """Whether two values that JSON can hold are the same but for rounding error.

    The error of a float is judged against its own size, `scale`, and the others in its list.
    """
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(alike(one[k], other[k], scale) for k in one)
    if isinstance(one, list) and isinstance(other, list):
        scale = max([scale, *(abs(x) for x in one if isinstance(x, float) and math.isfinite(x))])
        return len(one) == len(other) and all(map(alike, one, other, [scale] * len(one)))
    if isinstance(one, float) and isinstance(other, float):
        is_close = math.isclose(one, other, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE * scale)
        return is_close or (math.isnan(one) and math.isnan(other))
    if {type(one), type(other)} == {int, float}:
        return alike(float(one), float(other), scale)
    return canonical(one) == canonical(other)


def content_of(name: str, file: TextFile) -> str | list[float]:
    """An input as `alike` compares it: its hash, or for the survey's computed need its weights."""
    if not name.startswith(f"{SURVEY}need"):
        return file.sha256
    return [float(row.rpartition(",")[2]) for row in file.text.splitlines()[1:]]


def differences(folder: ResultsFolder, experiment: Experiment) -> list[str]:
    """Each way in which the stored runs are not among those that `experiment` would do."""
    if folder.provenance.imported or experiment.imported:
        return _in_imports(folder, experiment)
    return [*_in_design(folder, experiment), *_in_inputs(folder, experiment)] or list(
        _in_settings(folder, experiment)
    )


def with_stored_values(folder: ResultsFolder, experiment: Experiment) -> Experiment:
    """Give the experiment the folder's 0.30000000000000004 where it has 0.3, and the like.

    A run's id and seed come from the exact value, so this is what lets the stored runs match.
    It takes the folder's copy of the survey's need too, so that all its runs have the same one.
    """
    files = experiment.inputs.files
    for name in files.keys() & folder.inputs.files.keys():
        copy = folder.inputs.files[name]
        if alike(content_of(name, files[name]), content_of(name, copy)):
            files[name] = replace(files[name], content=copy.content)
    here, there = experiment.resolved, folder.provenance.config
    config = _as_stored(here, there)
    if "sweep" in here:
        config["sweep"] = {
            key: _axis_as_stored(axis, folder.design.sweep.get(key, []))
            for key, axis in here["sweep"].items()
        }
    if "conditions" in here:
        stored = {condition["name"]: condition for condition in there.get("conditions", ())}
        config["conditions"] = [
            _as_stored(condition, stored.get(condition["name"])) for condition in here["conditions"]
        ]
    if config == here:
        return experiment
    return replace(experiment, design=Design(config), resolved=config)


def _as_stored(here: Any, there: Any) -> Any:
    if isinstance(here, dict) and isinstance(there, dict):
        return {key: _as_stored(value, there.get(key)) for key, value in here.items()}
    return there if here != there and alike(here, there) else here


def _axis_as_stored(here: list[Any], there: list[Any]) -> list[Any]:
    """Each stored value that is not here exactly takes the place of one that is alike."""
    exact = set(map(canonical, here)) & set(map(canonical, there))
    unmatched = [value for value in there if canonical(value) not in exact]
    axis = list(here)
    for stored in unmatched:
        for place, value in enumerate(axis):
            if canonical(value) not in exact and alike(value, stored):
                axis[place] = stored
                exact.add(canonical(stored))
                break
    return axis


def _changed(key: str, there: object, here: object) -> str:
    there, here = ("not set" if value is None else shown(value) for value in (there, here))
    return f"{key} is {there} there, and {here} here"


def _in_imports(folder: ResultsFolder, experiment: Experiment) -> list[str]:
    """A folder of imported chains never grows. It can only be imported again as it was."""
    if not folder.provenance.imported:
        return ["its runs were simulated, and these chains are imported"]
    if not experiment.imported:
        return ["its chains were imported, and these runs are simulated"]
    there = folder.provenance.imported, canonical(folder.provenance.config)
    if there != (experiment.imported, canonical(experiment.resolved)):
        return ["its chains were imported from another table, or with other settings"]
    return list(_in_inputs(folder, experiment))


def _in_design(folder: ResultsFolder, experiment: Experiment) -> Iterator[str]:
    old, new = folder.design, experiment.design
    if old.seed != new.seed:
        yield _changed("seed", old.seed, new.seed)
    if old.headings != new.headings:
        yield _changed("columns", old.headings, new.headings)
    if old.replicates > new.replicates:
        yield _changed("replicates", old.replicates, new.replicates) + " (they can only grow)"
    for key in sorted(old.sweep.keys() ^ new.sweep.keys()):
        yield f"{key} is swept only {'there' if key in old.sweep else 'here'}"
    for key in sorted(old.sweep.keys() & new.sweep.keys()):
        kept = set(map(canonical, new.sweep[key]))
        if lost := [shown(value) for value in old.sweep[key] if canonical(value) not in kept]:
            yield f"the sweep of {key} there also has {listing(lost)} (it can only grow)"
    if new.conditions and not old.conditions:
        yield "there are conditions here, but none there"
    for name, changes in old.conditions.items():
        if name not in new.conditions:
            yield f"the condition {name!r} is there, but not here"
            continue
        for key in sorted(changes.keys() | new.conditions[name].keys()):
            there, here = changes.get(key), new.conditions[name].get(key)
            if canonical(there) != canonical(here):
                yield _changed(f"in the condition {name!r}, {key}", there, here)


def _in_inputs(folder: ResultsFolder, experiment: Experiment) -> Iterator[str]:
    files = experiment.inputs.files
    for name, stored in folder.provenance.inputs.items():
        if name not in files or is_code(name):
            continue
        if as_hashed(files[name].content, stored.sha256) is None:
            yield (
                f"the file {name} has changed since it was copied to {stored.file} "
                "(the folder's own config.toml names the copy)"
            )
    for kind, digest in folder.provenance.plugins.items():
        now = experiment.inputs.plugins.get(kind, digest)
        if now == digest or is_code(kind):
            continue
        # Only its line endings may differ.
        if not any(f.sha256 == now and as_hashed(f.content, digest) for f in files.values()):
            yield f"the source of the plug-in {kind} has changed"


def _in_settings(folder: ResultsFolder, experiment: Experiment) -> Iterator[str]:
    points = {point.identity: point for point in experiment.design.points}
    for point in folder.design.points:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            there = Setup(folder.design.settings_at(point), folder.inputs).resolved()
        here = experiment.setup(points[point.identity]).resolved()
        if there != here:
            # Two kinds of learner have different keys, and the kinds say all that is needed.
            keys = [key for key in there if key in here and there[key] != here[key]]
            for key in keys or sorted(there.keys() ^ here.keys()):
                yield _changed(key, there.get(key), here.get(key))
            return
        if _group_order(there) != _group_order(here):
            yield "the groups or the kinds are in another order"
            return


def _group_order(settings: dict[str, object]) -> list[str]:
    return [key for key in settings if key.startswith(NAMED_TABLES) and key.endswith(".name")]


def may_have_other_code(plugins: Collection[str], environments: Sequence[dict[str, str]]) -> bool:
    """Whether stored work may have come from other code than today's, though its settings match.

    Any plug-in may: even one in an unchanged file can import another, or read data.
    """
    return bool(plugins or _other_versions(environments))


def what_changed(plugins: Collection[str], environments: Sequence[dict[str, str]]) -> str:
    """A sentence on why stored work may not come out the same again."""
    causes = []
    if plugins:
        causes.append(f"the plug-in {' or '.join(plugins)} has changed, or something that it uses")
    if versions := _other_versions(environments):
        causes.append(f"the cause is that {listing(versions)} made them")
    return f"Perhaps {', or '.join(causes)}." if causes else "An earlier release made them."


def _other_versions(environments: Sequence[dict[str, str]]) -> list[str]:
    now = environment()
    found = (pair for each in environments for pair in each.items())
    return list(
        dict.fromkeys(f"{name} {then}" for name, then in found if now.get(name, then) != then)
    )


def a_few(items: Sequence[Item]) -> list[Item]:
    """The first, the middle one and the last."""
    return [items[place] for place in sorted({0, len(items) // 2, len(items) - 1}) if items]


def runs_to_check(design: Design, stored: Collection[str]) -> list[Run]:
    """A few of the stored runs, and among them one for each condition and each swept name.

    So every learner, scheme and plug-in is tried.
    """
    runs = [run for run in design.runs() if run.id in stored]
    chosen = a_few(runs)
    for values in design.columns.values():
        seen = {values[run.point] for run in chosen}
        for run in runs:
            if isinstance(values[run.point], str) and values[run.point] not in seen:
                seen.add(values[run.point])
                chosen.append(run)
    return chosen


def first_difference(folder: ResultsFolder, run: Run, tables: Mapping[str, pa.Table]) -> str | None:
    """Where a run that was done again is not as the folder has it, or None if it is."""
    # A later release may record more than the one that made the run.
    may_add = not folder.provenance.is_of_this_release
    stored_names = folder.table_names()
    for name, here in tables.items():
        if name not in stored_names:
            if may_add:
                continue
            return f"has the table `{name}` too"
        there = pa.concat_tables(folder.blocks(name, runs=[run.id]))
        if len(here) != len(there):
            return f"has {len(here):,} rows of `{name}`, and had {len(there):,}"
        filled = {each for each in there.column_names if there[each].null_count < len(there)}
        filled -= set(label_columns(folder.design))
        for column in here.column_names:
            is_new = column not in filled and here[column].null_count < len(here)
            if is_new and not may_add:
                return f"has `{column}` in `{name}` too"
        for column in sorted(filled):
            if column not in here.column_names or not _same_values(here[column], there[column]):
                return f"differs in `{column}` of `{name}`"
    return None


def _same_values(here: pa.ChunkedArray, there: pa.ChunkedArray) -> bool:
    try:
        # A column is stored in a type that also holds the values of the other runs.
        here = here.cast(there.type)
    except pa.ArrowException:
        return False
    if pa.types.is_list(there.type):
        lengths, others = (pc.list_value_length(each) for each in (here, there))
        return lengths.equals(others) and _same_values(*map(pc.list_flatten, (here, there)))
    if not pa.types.is_floating(there.type):
        return bool(here.equals(there))
    tolerance = _SINGLE_TOLERANCE if there.type == pa.float32() else _TOLERANCE
    return np.allclose(here.to_numpy(), there.to_numpy(), tolerance, tolerance, equal_nan=True)
