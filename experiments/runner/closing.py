"""What is said when an experiment ends: its settings, its outcome, and where things are."""

import pandas as pd

from huechain.experiments.analysis.convergence import SETTLED_BELOW
from huechain.experiments.analysis.summaries import warning_of_dead_languages
from huechain.experiments.config.keys import Document, dotted, overlap, shown
from huechain.experiments.config.rounding import as_meant
from huechain.experiments.errors import counted, listing
from huechain.experiments.runner.degrees import degree_lines
from huechain.experiments.store.results import Results

_MAIN_SETTINGS = {
    "space": ("kind", "hues", "need"),
    "learner": ("kind", "reliability"),
    "population": ("scheme", "size", "network"),
    "transmission": ("bottleneck", "production", "invention"),
    "communication": ("rounds", "games", "game"),
    "noise": ("colour", "word", "jitter"),
    "start": ("system",),
}
_INSTEAD = {
    "transmission.examples_per_term": "transmission.bottleneck",
    "transmission.fixed_terms": "transmission.invention",
    "population.groups": "population.size",
}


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
    config = as_meant(results.config)
    length = "various generations"
    if "generations" in config:
        length = counted(config["generations"], "generation")
    lines = [
        f"{counted(len(results.runs), 'run')}: "
        f"{counted(config['replicates'], 'replicate')} of each setting, "
        f"{length}, seed {config['seed']}.",
        *_settings(config),
        *degree_lines(results),
        *_dead_languages(results),
        *_unsettled(results),
        f"Tables, config.toml and provenance.json are in {results.path}",
    ]
    if drawn:
        lines.append(f"Figures are in {results.path / 'figures'}")
    elif (results.path / "figures").is_dir():
        lines.append("The figures there were not drawn again. `huechain plot` does that.")
    return "\n".join(lines)


def _settings(config: Document) -> list[str]:
    """A line for each section of the config, with its main keys and any that are swept."""
    fixed = dotted({key: value for key, value in config.items() if key != "sweep"})
    values = {key: shown(value) for key, value in fixed.items()}
    for condition in fixed.get("conditions", ()):
        values |= dict.fromkeys(condition, "by condition")
    for key, axis in config.get("sweep", {}).items():
        values[key] = f"swept over {listing(map(shown, axis))}"
    keys = [f"{section}.{key}" for section, names in _MAIN_SETTINGS.items() for key in names]
    for key, replaced in _INSTEAD.items():
        if fixed.get(key):
            keys[keys.index(replaced)] = key
    if groups := fixed.get("population.groups"):
        values["population.groups"] = listing(group["name"] for group in groups)
        values |= {key: "by group" for group in groups for key in dotted(group) if key in keys}
    if fixed.get("space.kind", "hue") != "hue":
        keys.remove("space.hues")
    if values.get("communication.rounds", "0") == "0":
        keys = [key for key in keys if not overlap(key, "communication")]
    keys += [key for key in values if values[key].startswith("swept") and key not in keys]
    lines = []
    for section in _MAIN_SETTINGS:
        parts = [
            f"{key.partition('.')[2]} {values[key]}"
            for key in keys
            if overlap(key, section) and key in values
        ]
        if parts:
            lines.append(f"  {section}: {'; '.join(parts)}")
    if changes := [entry["generation"] for entry in fixed.get("schedule", ())]:
        lines.append(f"  schedule: changes at generation {listing(changes)}")
    return lines


def _dead_languages(results: Results) -> list[str]:
    if "generations" not in results.tables:
        return []
    warning = warning_of_dead_languages(final_means(results))
    return [f"Warning: {warning}"] if warning else []


def _unsettled(results: Results) -> list[str]:
    if "generations" not in results.tables:
        return []
    table = results.convergence.dropna(subset="settled")
    moving = table[~table["settled"]]
    if moving.empty:
        judged = len(table[results.axes].drop_duplicates()) if results.axes else len(table)
        if table.empty or judged < len(results.runs) / results.config["replicates"]:
            return ["Too few generations are recorded to tell whether all the chains have settled."]
        return [f"The chains have settled: split R-hat is at most {table['r_hat'].max():.2f}."]
    where = ""
    if results.axes:
        where = f" in {len(moving[results.axes].drop_duplicates())} of the conditions"
    sentences = [f"Warning: chains are still moving{where}."]
    high, stuck = moving[moving["r_hat"].notna()], moving[moving["r_hat"].isna()]
    if not high.empty:
        sentences.append(
            f"Split R-hat reaches {high['r_hat'].max():.2f}, and is {SETTLED_BELOW} or more for "
            f"{listing(high['measure'].unique())}."
        )
    if not stuck.empty:
        sentences.append(f"Runs stay at different values of {listing(stuck['measure'].unique())}.")
    return [" ".join([*sentences, "`huechain summary` lists it; try more generations."])]
