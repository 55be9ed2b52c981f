"""The report: one HTML file, with everything that a co-author needs and nothing to download."""

import json
from base64 import b64encode
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from huechain.experiments.analysis.catalogue import definition
from huechain.experiments.analysis.convergence import FEWEST_RUNS, verdict
from huechain.experiments.analysis.intervals import INTERVAL_METHOD
from huechain.experiments.analysis.summaries import summarise
from huechain.experiments.analysis.wording import heading, rounded
from huechain.experiments.config.keys import flatten
from huechain.experiments.errors import InputError
from huechain.experiments.pages.explorer import explorer_data
from huechain.experiments.pages.methods import paragraph_and_works
from huechain.experiments.people.interviews import SURVEY_SPEAKERS
from huechain.experiments.plots.experiment import (
    GROUP_MEASURES,
    StoredExperiment,
    sample,
    sample_note,
    title_of,
)
from huechain.experiments.plots.folder import Image, destination, figure_images
from huechain.experiments.store.files import replacing, writing
from huechain.experiments.store.results import Results, opened

# These keep a report under 10 MB. In the page, a figure takes a third more than its own bytes.
_FIGURE_BYTES, _EXPLORER_BYTES = 3_750_000, 3_000_000
_MOST_SETTINGS, _MOST_LETTERS = 400, 600
_MOST_CONDITIONS, _MOST_BLOCKS = 100, 200

_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}
_ONLY_OF_SIMULATIONS = ("seed", "replicates", "generations")


class _Block(NamedTuple):
    """The rows of `summarise` for one condition, or for one group in it."""

    title: str
    burn_in: int
    rows: list[dict[str, Any]]


class _Summary(NamedTuple):
    """The means of the `whole` population and of the `groups`, and a `note` on them."""

    whole: list[_Block]
    groups: list[_Block]
    note: str
    verdict: str
    """Whether the whole population has settled. It is empty if no table can tell."""
    drifting_in_groups: list[str]


def write_report(
    results: Results | str | Path,
    *,
    out: str | Path | None = None,
    wcs: str | Path | None = None,
    run_plugins: bool = False,
) -> Path:
    """Write one HTML page, with an explorer, the figures, the means and the methods. Give its path.

    `out` is the file, or a folder to hold `report.html`: by default the results' own. `wcs` and
    `run_plugins` are as in `plot_results`.
    """
    results = opened(results)
    path = destination(results, out, "report.html")
    if path.is_dir():
        path /= "report.html"
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: is neither a folder nor the name of a page. End it in .html.")
    experiment = StoredExperiment(results, wcs)
    figures, left_out = _with_room(figure_images(experiment, run_plugins, _FIGURE_BYTES))
    explorer, summary = explorer_data(experiment, _EXPLORER_BYTES), _summary(experiment)
    page = (
        _templates()
        .get_template("report.html")
        .render(
            results=results,
            provenance=results.provenance,
            methods=paragraph_and_works(results),
            figures=figures,
            left_out=left_out,
            skipped=experiment.skipped,
            explorer=explorer,
            summary=summary,
            definitions=_definitions(results, summary),
            settings=_settings(results),
            part=experiment.part_noun,
            parts=experiment.part_noun.replace(" or", "s and") + "s",
            has_frozen=any(
                group.frozen
                for each in experiment.conditions
                for group in each.settings.population.groups
            ),
        )
    )
    with writing(path), replacing(path) as file:
        file.write_bytes(page.encode())
    return path


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__, "static"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "heading": heading,
        "rounded": lambda number: "" if pd.isna(number) else rounded(number),
        "data_url": _data_url,
    }
    templates.globals |= {
        "interval_method": INTERVAL_METHOD,
        "speakers": SURVEY_SPEAKERS,
        "fewest_runs": FEWEST_RUNS,
        "most_settings": _MOST_SETTINGS,
        "most_letters": _MOST_LETTERS,
    }
    return templates


def _data_url(image: Image) -> str:
    return f"data:{_MEDIA_TYPES[image.suffix]};base64,{b64encode(image.content).decode()}"


def _with_room(images: list[Image]) -> tuple[list[Image], list[str]]:
    """The figures that there is room for, and the names of the others."""
    kept, left_out, room = [], [], _FIGURE_BYTES
    for image in images:
        if len(image.content) > room:
            left_out.append(image.name)
        else:
            kept.append(image)
            room -= len(image.content)
    return kept, left_out


def _summary(experiment: StoredExperiment) -> _Summary:
    """Whatever part of it the tables that were kept allow."""
    results, keys, conditions = experiment.results, experiment.keys, experiment.conditions
    shown = sample(conditions, _MOST_CONDITIONS)
    note = sample_note(len(shown), len(conditions), "conditions")
    if any(max(each.timeline) > (each.settings.generations + 1) // 2 for each in conditions):
        note += " A schedule changes the settings within that half, so a mean can mix phases."

    def blocks(table: pd.DataFrame, titled_by: list[str]) -> list[_Block]:
        table = table[table["runs"] > 0].assign(drifts=_drifts)
        if keys:
            table = table.merge(pd.DataFrame([each.values for each in shown]))
        return [
            _Block(title_of(dict(zip(titled_by, at, strict=True))), first, rows.to_dict("records"))
            for (*at, first), rows in table.groupby([*titled_by, "burn_in"], sort=False)
        ]

    whole, groups, settling, drifting = [], [], "", []
    if "generations" in results.tables:
        table = summarise(results)
        whole = blocks(table, keys)
        settling = verdict(table[[*keys, "measure", "r_hat", "settled"]])
    if "groups" in results.tables:
        table = summarise(results, by="group").rename(columns={"group": experiment.part_noun})
        groups = blocks(table, [*keys, experiment.part_noun])
        drifting = list(table["measure"][_drifts(table)].unique())
    if len(groups) > _MOST_BLOCKS:
        note += f" Only the first {_MOST_BLOCKS} of the groups' {len(groups):,} tables are shown."
    return _Summary(whole, groups[:_MOST_BLOCKS], note, settling, drifting)


def _drifts(table: pd.DataFrame) -> pd.Series:
    return ~table["settled"].fillna(True).astype(bool)


def _definitions(results: Results, summary: _Summary) -> dict[str, str]:
    """A sentence on each measure that the page shows. A user's own may have none."""
    found = {name: results.definitions.get(name, "") for name in results.measures}
    if "groups" in results.tables:
        for name in GROUP_MEASURES:
            found.setdefault(name, definition(name))
    if results.imported:
        # People have no memberships, so some measures have no value.
        shown = {row["measure"] for block in summary.whole for row in block.rows}
        return {name: sentence for name, sentence in found.items() if name in shown}
    return found


def _settings(results: Results) -> list[tuple[str, str]]:
    """Each key of the config, with its value as text. A lab's chains have no seed or fixed size."""
    left_out = ("conditions", *(_ONLY_OF_SIMULATIONS if results.imported else ()))
    values = flatten({key: value for key, value in results.config.items() if key not in left_out})
    for condition in results.config.get("conditions", ()):
        changes = {key: value for key, value in condition.items() if key != "name"}
        values[f"condition “{condition['name']}”"] = changes
    return [(key, json.dumps(value, ensure_ascii=False)) for key, value in values.items()]
