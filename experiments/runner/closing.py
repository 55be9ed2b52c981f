"""What is said when an experiment ends: its settings, its outcome, and where things are."""

import pandas as pd

from huechain.experiments.analysis.convergence import verdict
from huechain.experiments.analysis.summaries import warning_of_dead_languages
from huechain.experiments.analysis.wording import round_for_display, value_text
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document, dotted, overlap, shown
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.config.setup import network_edges, stored_values
from huechain.experiments.config.vary import drawn_key, drawn_keys, read_vary
from huechain.experiments.errors import counted, listing
from huechain.experiments.store.results import Results
from huechain.simulation.networks import SHAPES, mean_degree

_MAIN_SETTINGS = {
    "space": ("kind", "need"),
    "learner": ("kind", "reliability"),
    "population": ("scheme", "size", "network"),
    "transmission": ("bottleneck", "production", "invention"),
    "communication": ("rounds", "games", "game"),
    "noise": ("colour", "word", "jitter"),
    "start": ("system",),
}
_NOT_SETTINGS = ("seed", "replicates", "generations", "sweep", "conditions", "inputs", "vary")
_INSTEAD = {
    "transmission.examples_per_term": "transmission.bottleneck",
    "transmission.fixed_terms": "transmission.invention",
    "population.groups": "population.size",
}


_SHAPING = ("population_degree", "population_size", "population_groups", "schedule")
"""The starts of the columns of swept keys that can change a network's degree."""
_MOST_LISTED = 24


def final_means(results: Results) -> pd.DataFrame:
    """Each condition's measures in the last generation, averaged over its replicates."""
    last = pd.concat(chunk.groupby("run").tail(1) for chunk in results.chunks("generations"))
    last = last.astype(dict.fromkeys(results.measures, float))
    by = last.groupby(results.axes or (lambda _: 0), sort=False)
    means = by[results.measures].mean()
    means.insert(0, "runs", by.size())
    return means.reset_index(drop=not results.axes)


def closing_summary(results: Results, drawn: bool) -> str:
    """Say what was run, what in the outcome may mislead, and where the files are."""
    config = round_for_display(results.config)
    length = "various generations"
    if "generations" in config:
        length = counted(config["generations"], "generation")
    lines = [
        f"{counted(len(results.runs), 'run')}: "
        f"{counted(config['replicates'], 'replicate')} of each setting, "
        f"{length}, seed {config['seed']}.",
        *_settings(config, _changed_keys(results)),
        *_degree_lines(results),
        *_dead_languages(results),
        *_settled(results),
        f"Tables, config.toml and provenance.json are in {results.path}",
    ]
    if drawn:
        lines.append(f"Figures are in {results.path / 'figures'}")
    elif (results.path / "figures").is_dir():
        lines.append("The figures there were not drawn again. `huechain plot` does that.")
    return "\n".join(lines)


def _settings(config: Document, changed: set[str]) -> list[str]:
    """A line for each section, with its main keys and every key that is not at its default."""
    fixed = dotted({key: value for key, value in config.items() if key not in _NOT_SETTINGS})
    groups, schedule = fixed.pop("population.groups", ()), fixed.pop("schedule", ())
    kinds, varied = fixed.pop("population.kinds", ()), _varied(config)
    values = {key: shown(value) for key, value in fixed.items()} | varied
    if groups:
        values["population.groups"] = listing(group["name"] for group in groups)

    main = [f"{section}.{key}" for section, names in _MAIN_SETTINGS.items() for key in names]
    for key, replaced in _INSTEAD.items():
        if fixed.get(key) or (groups and key == "population.groups"):
            main[main.index(replaced)] = key
    if values.get("communication.rounds", "0") == "0":
        main = [key for key in main if not overlap(key, "communication")]

    by_section: dict[str, list[str]] = {section: [] for section in _MAIN_SETTINGS}
    others = [key for key in fixed if key in changed or overlap(key, "columns")]
    for key in dict.fromkeys([*main, *others, *varied]):
        if key in values:
            section, _, name = key.partition(".")
            by_section.setdefault(section, []).append(f"{name} {values[key]}".strip())
    for noun, tables in (("group", groups), ("kind", kinds)):
        for table in tables:
            own = f"population.{noun}s.{table['name']}."
            kept = {key: value for key, value in dotted(table).items() if own + key not in varied}
            by_section[f"{noun} {table['name']}"] = _listed(kept, but="name")
    for place, change in enumerate(schedule):
        when = "at" if "introduce" in change else "from"
        title = f"schedule, {when} generation {shown(change['generation'])}"
        kept = {
            key: value
            for key, value in dotted(change).items()
            if f"schedule.{place}.{key}" not in varied
        }
        by_section.setdefault(title, []).extend(_listed(kept, but="generation"))
    return [f"  {title}: {'; '.join(parts)}" for title, parts in by_section.items() if parts]


def _varied(config: Document) -> dict[str, str]:
    """How each key differs between runs, if it does."""
    sweep = dotted(config.get("sweep", {}))
    conditions = [dotted(each) for each in config.get("conditions", ())]
    varied = {drawn_key(key) or key: "by condition" for each in conditions for key in each}
    varied.pop("name", None)
    for key, axis in sweep.items():
        varied[key] = f"swept over {listing(map(shown, axis))}"
    for key in drawn_keys(sweep):
        varied[key] = "drawn from a swept range"
    ends = dotted(config.get("vary", {}))
    shared = {name: end for name, end in ends.items() if name.rpartition(".")[0] not in varied}
    return varied | {one.key: f"drawn {one}" for one in read_vary(shared)}


def _listed(table: Document, but: str) -> list[str]:
    return [f"{key} {shown(value)}" for key, value in dotted(table).items() if key != but]


def _changed_keys(results: Results) -> set[str]:
    """The keys that some run would not have as it does, had they been left out."""
    runs = results.runs.groupby(results.axes or (lambda _: 0), sort=False, dropna=False).head(1)
    changed: set[str] = set()
    plugins = results.provenance["components"]
    for run in runs["run"]:
        values, defaults = stored_values(results.timeline(run)[0], results.space(run), plugins)
        changed |= {key for key, value in values.items() if value != defaults.get(key)}
    return changed


def _dead_languages(results: Results) -> list[str]:
    if "generations" not in results.tables:
        return []
    warning = warning_of_dead_languages(final_means(results))
    return [f"Warning: {warning}"] if warning else []


def _settled(results: Results) -> list[str]:
    return [verdict(results.convergence)] if "generations" in results.tables else []


def _degree_lines(results: Results) -> list[str]:
    """A line for the closing summary, or none if every network is complete."""
    axes = [axis for axis in results.axes if axis == "condition" or axis.startswith(_SHAPING)]
    # A swept key can also be a whole table, which may hold the network.
    networks = [axis for axis in results.axes if axis in ("population", "population_network")]
    runs = results.runs.groupby([*axes, *networks] or (lambda _: 0), sort=False).head(1)
    inputs = results.inputs
    timelines = {run: list(results.timeline(run).values()) for run in runs["run"]}
    if drawn := [column for column in results.drawn if column.startswith(_SHAPING)]:
        unlike = results.runs.drop_duplicates([*axes, *networks, *drawn])
        for _, own in unlike.groupby([*axes, *networks] or (lambda _: 0))["run"]:
            timelines[own.iloc[0]] = [s for run in own for s in results.timeline(run).values()]
    if all(stages[0].population.network == "complete" for stages in timelines.values()):
        return []
    plain, detailed = [], []
    for run in runs.head(_MOST_LISTED).to_dict("records"):
        stages = timelines[run["run"]]
        plain.append(f"{_degrees(stages, inputs)} in {stages[0].population.network}")
        values = [f"{axis.removeprefix('population_')} {value_text(run[axis])}" for axis in axes]
        detailed.append(f"{plain[-1]} ({', '.join(values)})" if values else plain[-1])
    if len(runs) > _MOST_LISTED:
        phrases = [*detailed, f"and {len(runs) - _MOST_LISTED:,} more"]
    elif len(set(plain)) == len({stages[0].population.network for stages in timelines.values()}):
        # Each network has one degree throughout, so the other settings need no mention.
        phrases = list(dict.fromkeys(plain))
    else:
        phrases = detailed
    return [f"  real mean degree: {'; '.join(phrases)}"]


def _degrees(stages: list[RunSettings], inputs: Inputs) -> str:
    """One number, or a range if it differs among groups, draws or the stages of a schedule."""
    degrees = []
    for population in (stage.population for stage in stages):
        for size in {group.size for group in population.groups if not group.frozen} or {
            population.size
        }:
            name = population.network
            edges = None if name in SHAPES else network_edges(name, [size], inputs)
            degrees.append(mean_degree(population, size, edges))
    low, high = (f"{round(degree, 2):g}" for degree in (min(degrees), max(degrees)))
    return low if low == high else f"{low} to {high}"
