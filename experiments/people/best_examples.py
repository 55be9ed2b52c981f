"""Best examples: the chips that speakers choose for their words, or the peaks of a learner's."""

from pathlib import Path

import numpy as np
import pandas as pd

from huechain.experiments.errors import InputError
from huechain.experiments.people.interviews import SURVEY_SPEAKERS, check_speakers
from huechain.experiments.people.runs import origins_of, spaces_of, stored_adults
from huechain.experiments.people.sources import is_survey
from huechain.experiments.readers.wcs import load_survey
from huechain.experiments.store.results import Results, opened


def best_examples(
    source: str | Path | Results, *, speakers: int = SURVEY_SPEAKERS, wcs: str | Path | None = None
) -> pd.DataFrame:
    """The best examples of `"wcs"`, a part of it such as `"wcs:12"`, or a folder's runs.

    There is a row for each `system`, `speaker`, `term` and chosen `colour`, with its `cell` on
    the Munsell grid. A person may choose several chips for one term. A run is interviewed in its
    last generation, and each of its `speakers` chooses the peak of each word's membership.
    """
    if not is_survey(source):
        return _of_runs(opened(source), check_speakers(speakers))
    survey = load_survey(wcs)
    chosen = survey.best_examples[survey.best_examples["language"].isin(survey.choose(str(source)))]
    table = chosen.rename(columns={"language": "system", "chip": "colour"}).astype({"term": str})
    table["cell"] = np.array(survey.palette.cells)[table["colour"] - 1]
    return table[["system", "speaker", "term", "colour", "cell"]].reset_index(drop=True)


def _of_runs(results: Results, speakers: int) -> pd.DataFrame:
    if "adults" not in results.tables:
        raise InputError(
            f"{results.label}: has no best examples. Simulated runs keep them with the table "
            "`naming`, from version 0.2.0 on."
        )
    spaces = spaces_of(results)
    rows = []
    for run, generation, adults in stored_adults(results, spaces):
        space, system = spaces[run], f"{run}@{generation}"
        # Only chips on the Munsell grid have a cell.
        cells = space.palette.cells if space.palette else None
        for speaker, own in enumerate(adults.rows_of_each(speakers), start=1):
            for term, peak in zip(adults.term[own], adults.best_example[own], strict=True):
                if term is not None:
                    cell = cells[peak] if cells else None
                    rows.append((system, speaker, term, space.labels[peak], cell, run))
    table = pd.DataFrame(rows, columns=["system", "speaker", "term", "colour", "cell", "run"])
    return table.merge(origins_of(results), on="run")
