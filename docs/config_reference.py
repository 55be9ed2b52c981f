"""Writes `config.md` from the schema: `python docs/config_reference.py`."""

from pathlib import Path
from pkgutil import resolve_name

from huechain.experiments.analysis import catalogue
from huechain.experiments.config import checks, schema
from huechain.experiments.config.components import ROLES, SPACE
from huechain.experiments.config.design import MAX_POINTS
from huechain.experiments.config.keys import shown
from huechain.experiments.config.schema import describe
from huechain.experiments.fitting.plan import FitSettings
from huechain.experiments.readers.text import MAX_FILE_BYTES
from huechain.learners.base import LearnerSettings
from huechain.learners.bayes.settings import HypothesisSpace
from huechain.learners.component import keys_of
from huechain.learners.continuous.learner import MAX_DISTINCT_HUES
from huechain.learners.registry import BUILT_IN, built_in
from huechain.simulation import settings
from huechain.simulation.settings import Communication, Noise, SpaceSettings, Transmission

HEAD = """# Config reference

This page is generated from the schema by `python docs/config_reference.py`.
[Experiments](../guide/experiments.md) explains sweeps, conditions, groups and schedules,
and [inputs](../guide/inputs.md) the files.

Every key is optional. An unknown key is an error, and so is one that is set away from its default
when no run would use it. Paths are relative to the config file.
"""
LIMITS = {
    "Runs in an experiment": schema.MAX_RUNS,
    "Sets of settings in an experiment": MAX_POINTS,
    "Utterances in a generation: agents × bottleneck": checks.MAX_UTTERANCES,
    "Games in a generation: agents × rounds × games": checks.MAX_GAMES,
    "Games remembered: twice that (× generations, in `closed`)": checks.MAX_GAMES_REMEMBERED,
    "Memberships held at once: agents × words × colours": checks.MAX_MEMBERSHIPS,
    "Weights held at once by `neural`, with Adam's: 3 × agents × units × (colours + 2 × words)": (
        checks.MAX_MEMBERSHIPS
    ),
    "Cells recorded in a run: kept generations × colours (× agents, with `memberships`)": (
        checks.MAX_RECORDED_CELLS
    ),
    "Rows recorded in a run, which are counted as it goes": checks.MAX_RECORDED_ROWS,
    "Distinct hues of one term, for `continuous`": MAX_DISTINCT_HUES,
    "Bytes in an input file": MAX_FILE_BYTES,
}
COMPONENTS = {role.key: role.built_in for role in ROLES} | {"measures": catalogue.BUILT_IN}


def choices(key):
    if key not in COMPONENTS:
        return ""
    names = ", ".join(f"`{name}`" for name in COMPONENTS[key])
    page = "../model/spaces.md#a-space-of-your-own" if key == "kind" else "../guide/plugins.md"
    return f" Built in: {names}. Or a [plug-in]({page})."


def rows(model, skip=()):
    root = model.model_json_schema()
    for key, field in model.model_fields.items():
        if field.description and key not in skip:
            default = root["properties"][key].get("default")
            is_table = default is None or isinstance(default, dict)
            default = "" if is_table else "all" if key == "tables" else f"`{shown(default)}`"
            takes = describe(root["properties"][key], root)
            meaning = field.description + choices(key)
            if keys_of(model)[key].can_be_scheduled:
                meaning += " A schedule can change it."
            yield f"| `{key}` | {default} | {takes} | {meaning} |"


def section(title, *groups):
    lines = [row for group in groups for row in group]
    return "\n".join(
        [f"## {title}\n", "| Key | Default | Takes | Meaning |", "|---|---|---|---|", *lines, ""]
    )


def learners():
    kinds = ", ".join(f"`{kind}`" for kind in BUILT_IN)
    kind = (
        f'| `kind` | `"bayes"` | text in quotes | {kinds}, or a [plug-in](../guide/plugins.md). |'
    )
    yield section("`[learner]`: every kind", [kind], rows(LearnerSettings))
    for kind in BUILT_IN:
        own = list(rows(built_in(kind).Settings, skip=LearnerSettings.model_fields))
        if own and kind not in ("weak_bayes", "map"):
            yield section(f"`[learner]`: {kind}", own)
    yield "`weak_bayes` has the keys of `bayes` but `sampling`, and `map` all but `decision`.\n"
    yield section("`[[learner.hypotheses]]`", rows(HypothesisSpace))


def reference():
    limits = [f"| {name} | {limit:,} |" for name, limit in LIMITS.items()]
    return "\n".join(
        [
            HEAD,
            section(
                "Above the first table", rows(schema.ExperimentSettings), rows(schema.RunSettings)
            ),
            section("`[space]`", rows(SpaceSettings)),
            *(
                section(f"`[space]`: {kind}", rows(resolve_name(path).Settings))
                for kind, path in SPACE.built_in.items()
            ),
            *learners(),
            section("`[population]`", rows(settings.PopulationSettings)),
            section("`[[population.groups]]`", rows(settings.GroupSettings)),
            section("`[[population.kinds]]`", rows(settings.KindSettings)),
            section("`introduce` in `[[schedule]]`", rows(settings.IntroductionSettings)),
            section("`[transmission]`", rows(Transmission)),
            section("`[noise]`", rows(Noise)),
            section("`[communication]`", rows(Communication)),
            section("`[start]`", rows(settings.StartSettings)),
            section("`[record]`", rows(schema.Record)),
            section("`[fit]`", rows(FitSettings)),
            "## Limits\n\nEach key has its range, and a config past these is refused too.\n",
            "\n".join(["| What | At most |", "|---|---|", *limits, ""]),
        ]
    )


if __name__ == "__main__":
    Path(__file__).parent.joinpath("reference/config.md").write_text(
        reference(), encoding="utf-8", newline="\n"
    )
