"""The report: one HTML file, with everything that a co-author needs and nothing to download."""

import json
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from huechain.experiments.analysis.catalogue import definition
from huechain.experiments.analysis.convergence import SETTLED_BELOW
from huechain.experiments.analysis.intervals import INTERVAL_METHOD
from huechain.experiments.config.keys import flatten
from huechain.experiments.errors import InputError, counted
from huechain.experiments.gallery.captions import sample_note
from huechain.experiments.gallery.conditions import StoredExperiment, sample, title_of
from huechain.experiments.gallery.drawing import destination, gallery
from huechain.experiments.gallery.sweep_figures import GROUP_MEASURES
from huechain.experiments.pages.explorer import explorer_data
from huechain.experiments.plots.panels import Drawn
from huechain.experiments.plots.style import encoded, paper_style, settle
from huechain.experiments.report.methods import methods
from huechain.experiments.store.folder import replacing
from huechain.experiments.store.output import writing
from huechain.experiments.store.results import Results
from huechain.experiments.store.several import opened
from huechain.experiments.tables.summarising import summarise
from huechain.experiments.tables.wording import heading, rounded

# With the caps on rows and letters, these keep a report under 10 MB.
_FIGURE_BYTES, _EXPLORER_BYTES = 5_000_000, 3_000_000
_MOST_SETTINGS, _MOST_LETTERS = 400, 600
_LARGEST_SVG = 250_000
_ONLY_OF_SIMULATIONS = ("seed", "replicates", "generations")
_MOST_CONDITIONS, _MOST_BLOCKS = 100, 200


class _Picture(NamedTuple):
    """A figure in the page. `source` is its content, as a data URL."""

    name: str
    source: str
    caption: str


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
    with paper_style():
        pictures, left_out = _pictures(gallery(experiment, "two", run_plugins))
    explorer = explorer_data(experiment, _EXPLORER_BYTES)
    summary = summary_of(experiment)
    environment = Environment(
        loader=PackageLoader(__package__, "static"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "heading": heading,
        "rounded": lambda x: "" if pd.isna(x) else rounded(x),
    }
    page = environment.get_template("report.html").render(
        results=results,
        provenance=results.provenance,
        methods=methods(experiment),
        pictures=pictures,
        left_out=left_out,
        skipped=experiment.skipped,
        explorer=explorer,
        summary=summary,
        definitions=_definitions(results, summary),
        interval_method=INTERVAL_METHOD,
        settings=_settings(results),
        most_settings=_MOST_SETTINGS,
        most_letters=_MOST_LETTERS,
        settled_below=SETTLED_BELOW,
    )
    with writing(path), replacing(path) as file:
        file.write_bytes(page.encode())
    return path


def _pictures(figures: Iterable[Drawn]) -> tuple[list[_Picture], list[str]]:
    """The figures that there is room for, and the names of the others."""
    pictures, left_out, room = [], [], _FIGURE_BYTES
    for name, figure, caption in figures:
        settle(figure)
        # In an SVG the browser sets the text, and it has fonts for more scripts.
        kind, content = "svg+xml", encoded(figure, "svg", dpi=200)
        if (
            len(content) > _LARGEST_SVG
            and len(png := encoded(figure, "png", dpi=200)) < len(content) / 2
        ):
            kind, content = "png", png
        source = f"data:image/{kind};base64,{b64encode(content).decode()}"
        if len(source) > room:
            left_out.append(name)
        else:
            pictures.append(_Picture(name, source, caption))
            room -= len(source)
    return pictures, left_out


def _definitions(results: Results, summary: "Summary") -> dict[str, str]:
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
    config = results.config
    if results.imported:
        config = {key: config[key] for key in config if key not in _ONLY_OF_SIMULATIONS}
    values = flatten({key: value for key, value in config.items() if key != "conditions"})
    for condition in config.get("conditions", ()):
        changes = {key: value for key, value in condition.items() if key != "name"}
        values[f"condition “{condition['name']}”"] = changes
    return [(key, json.dumps(value, ensure_ascii=False)) for key, value in values.items()]


class Block(NamedTuple):
    """The rows of `summarise` for one condition, or for one group in it."""

    title: str
    burn_in: int
    rows: list[dict[str, Any]]


class Convergence(NamedTuple):
    """Counts of conditions."""

    total: int
    moving: dict[str, int]
    """For each measure, those in which it has not settled."""
    unjudged: int
    """Those with too few generations to tell."""
    worst: float
    """The highest R-hat, or NaN."""
    stuck_apart: bool
    """Whether some runs stay at different constants, so that they have no R-hat."""


class Summary(NamedTuple):
    """The means of the `whole` population and of the `groups`, and a `note` on any sampling."""

    whole: list[Block]
    groups: list[Block]
    method: str
    """Which generations were averaged."""
    note: str
    convergence: Convergence | None


def summary_of(experiment: StoredExperiment) -> Summary:
    """Whatever part of it the tables that were kept allow."""
    results, keys = experiment.results, experiment.keys
    shown = sample(experiment.conditions, _MOST_CONDITIONS)
    note = sample_note(len(shown), len(experiment.conditions), "conditions")

    def of_those_shown(table: pd.DataFrame) -> pd.DataFrame:
        return table.merge(pd.DataFrame([each.values for each in shown])) if keys else table

    whole, groups, tables = [], [], []
    if "generations" in results.tables:
        tables.append(summarise(results))
        whole = _blocks(of_those_shown(tables[-1]), keys)
    if "groups" in results.tables:
        tables.append(summarise(results, by="group"))
        groups = _blocks(of_those_shown(tables[-1]), [*keys, "group"])
    convergence = _convergence(pd.concat(tables), keys) if tables else None
    if len(groups) > _MOST_BLOCKS:
        note += f" Only the first {_MOST_BLOCKS} of the groups' {len(groups):,} tables are shown."
    return Summary(whole, groups[:_MOST_BLOCKS], _method(experiment, whole), note, convergence)


def _method(experiment: StoredExperiment, blocks: list[Block]) -> str:
    conditions = experiment.conditions
    if not (experiment.results.imported and blocks):
        text = "Each run is averaged over its second half."
        if any(max(each.timeline) > each.settings.generations / 2 > 0 for each in conditions):
            text += " A schedule changes the settings within that half, so a mean can mix phases."
        return text
    first, ends = blocks[0].burn_in, experiment.final("generations")["generation"]
    text = f"Each chain is averaged from generation {first}, which is halfway through the longest."
    if short := int((ends < first).sum()):
        text += f" That leaves out {counted(short, 'chain')} that ended earlier."
    return text


def _blocks(table: pd.DataFrame, keys: list[str]) -> list[Block]:
    table = table[table["runs"] > 0]
    table = table.assign(moving=_is_moving(table))
    return [
        Block(title_of(dict(zip(keys, values, strict=True))), burn_in, rows.to_dict("records"))
        for (*values, burn_in), rows in table.groupby([*keys, "burn_in"], sort=False)
    ]


def _convergence(table: pd.DataFrame, keys: list[str]) -> Convergence:
    """A measure is moving in a condition if it is so in the whole population or in any group."""
    table = table.reset_index(drop=True)
    moving = table[_is_moving(table)].drop_duplicates([*keys, "measure"])
    judged = table["settled"].notna().groupby([table[key] for key in keys] or (lambda _: 0)).any()
    return Convergence(
        total=len(judged),
        moving=moving.groupby("measure", sort=False).size().to_dict(),
        unjudged=int((~judged).sum()),
        worst=table["r_hat"].max(),
        stuck_apart=bool(moving["r_hat"].isna().any()),
    )


def _is_moving(table: pd.DataFrame) -> pd.Series:
    return ~table["settled"].fillna(True).astype(bool)
