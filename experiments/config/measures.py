"""From `[record]` and `[space]` to the measures that a run takes."""

from huechain.experiments.analysis import catalogue
from huechain.experiments.analysis.catalogue import Measure, MeasurePlan
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.plugins import find_function, require_plugin_name
from huechain.experiments.config.resolved import Timeline
from huechain.experiments.errors import InputError
from huechain.learners.spaces.space import Space


def plan_measures(timeline: Timeline, space: Space, inputs: Inputs) -> MeasurePlan:
    settings = timeline[0]
    names = [name for name in settings.record.measures if name not in catalogue.ALWAYS]
    if any(then.communication.rounds for then in timeline.values()):
        names.append(catalogue.WITH_GAMES)
    measures = [_find_measure(name, inputs) for name in dict.fromkeys(names)]
    columns = [measure.column for measure in measures]
    for measure in measures:
        if columns.count(measure.column) > 1:
            raise InputError(f"record.measures has two measures named {measure.column}.")
    return MeasurePlan(tuple(measures), tuple(space.unique_hues), space.foci)


def _find_measure(name: str, inputs: Inputs) -> Measure:
    if name in catalogue.BUILT_IN:
        return catalogue.built_in(name)
    require_plugin_name("each of record.measures", name, catalogue.BUILT_IN, "my_measure")
    function, column = find_function(name, inputs), name.partition(":")[2]
    if column.startswith("lambda") and getattr(function, "__name__", "") == "<lambda>":
        raise InputError("a measure's name is its column's, so make it with `def`, not `lambda`.")
    measure = Measure.of(function, column, plugin=name)
    inputs.components[name] = {"phrase": measure.definition}
    return measure
