"""Runs the studies, and writes each one's table and figure."""

import logging
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd

from huechain.experiments.errors import InputError, listing
from huechain.experiments.plots.style import paper_style, save_figure
from huechain.experiments.readers.downloads import DataMissingError
from huechain.experiments.store.files import user_path
from huechain.experiments.studies.study import Study, StudyRunner

STUDIES = {
    "english": "dowman:ENGLISH",
    "bottleneck": "references:BOTTLENECK",
    "prior": "priors:PRIOR",
    "teachers": "priors:TEACHERS",
    "typology": "typology:STUDY",
    "extensions": "dowman:EXTENSIONS",
    "xu-tenenbaum": "xu_tenenbaum:STUDY",
    "survey": "survey:SURVEY",
    "stability": "references:STABILITY",
    "communication": "references:COMMUNICATION",
    "neural": "neural:STUDY",
    "likeness": "likeness:STUDY",
    "scorecard": "survey:SCORECARD",
    "foci": "survey:FOCI",
    "people": "people:STUDY",
}
"""Where each study is in this package."""
_log = logging.getLogger("huechain")


def find_study(name: str) -> Study:
    if name not in STUDIES:
        raise InputError(f"{name}: no such study. They are {listing(STUDIES, most=20)}.")
    study: Study = resolve_name(f"{__package__}.{STUDIES[name]}")
    return study


def replicate(
    study: str | None = None,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    wcs: str | Path | None = None,
) -> pd.DataFrame:
    """Run one study or all, writing into `out` (by default `results/studies`).

    `holds` is null in a row that only reports. With no `study`, one that lacks its data is skipped.
    """
    studies = {name: find_study(name) for name in ([study] if study else STUDIES)}
    folder = user_path("results/studies" if out is None else out)
    if (folder / "provenance.json").exists():
        raise InputError(f"{folder}: holds an experiment's results. Use another --out.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be made ({error.strerror}). Use another --out."
        ) from None
    tables = []
    for name, each in studies.items():
        _log.info("%s: %s\n  %s", name, each.citation, each.note)
        try:
            tables.append(write_study(name, each, StudyRunner(workers, wcs), folder))
        except DataMissingError as error:
            if study:
                raise
            _log.info("Skipped %s: %s", name, error)
    _log.info("Tables and figures are in %s", folder)
    return pd.concat(tables, ignore_index=True)


def write_study(name: str, study: Study, runner: StudyRunner, folder: Path) -> pd.DataFrame:
    """Run one study, write its table, its figure and that figure's data, and give the table."""
    findings = study.run(runner)
    table = pd.DataFrame(findings.rows).astype({"holds": "boolean", "reference": float})
    table.insert(2, "source", table.pop("source"))
    table.insert(0, "study", name)
    holds = table["holds"].map({True: "true", False: "false"})
    table.assign(holds=holds).to_csv(folder / f"{name}.csv", index=False)
    findings.data.to_csv(folder / f"{name}-data.csv", index=False)
    with paper_style():
        save_figure(study.draw(findings.data), folder / name)
    return table
