"""`import_chains`: a lab's own chains, or published ones, as a results folder."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from huechain.experiments.config.design import Design
from huechain.experiments.config.experiment import Experiment, Standalone, checked_columns
from huechain.experiments.config.keys import Document, assigned, flatten, shown
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import Overrides, read_source
from huechain.experiments.config.spaces import kinds_with_keys
from huechain.experiments.config.unused import refusal
from huechain.experiments.errors import InputError, counted, listing, warn
from huechain.experiments.people.chain_measures import chain_tables
from huechain.experiments.people.chain_table import (
    CHAIN_KEY,
    PERSON_KEY,
    kind_of_space,
    read_chains,
)
from huechain.experiments.readers.published import PUBLISHED, PublishedChains, read_published
from huechain.experiments.readers.text import TextFile
from huechain.experiments.store.files import user_path
from huechain.experiments.store.journal import pack
from huechain.experiments.store.results import Results, load_results
from huechain.experiments.store.writer import open_writer
from huechain.learners.spaces.palette import PERCEPTION_KEYS

_FIXED_TERMS = "transmission.fixed_terms"


def import_chains(
    chains: str | Path | pd.DataFrame,
    out: str | Path | None = None,
    *,
    overrides: Overrides = (),
    by: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    wcs: str | Path | None = None,
) -> Results:
    """Make a results folder of a table of `chain`, `generation`, colour and `term`.

    Each chain becomes a run. `overrides` set keys of `[space]`, as in `"space.hues=40"`, and
    `transmission.fixed_terms` if the participants chose among given words. `by` names columns that
    tell conditions apart, beside `condition`, and `columns` gives your own headings.
    `docs/guide/import-chains.md` describes the table. In its place, `"carr2020"` or
    `"ferdinand2020"` names published chains. `out` is by default `results/NAME`.
    """
    typed = read_source({}, overrides).document
    headings = Design(typed).headings | checked_columns(columns)
    source = PUBLISHED.get(chains) if isinstance(chains, str) else None
    if source:
        typed = _with_design_of(source, typed, bool(by or headings))
        file = read_published(str(chains))
        copy = file.name
        logging.getLogger("huechain").info("If you use these chains, cite: %s", source.citation)
    else:
        file = TextFile.of_table(chains, "the chains", headings)
        copy = f"chains{file.suffix or '.csv'}"
    name = Path(file.name).stem
    out = Path("results", name) if out is None else user_path(out)
    document = _settings(typed, file)
    config = Standalone(overrides, wcs, flatten(document), ["space", "transmission"], columns)
    by = [by] if isinstance(by, str) else by
    rows = read_chains(file, config.space, by, config.settings.transmission.fixed_terms)
    config.inputs.check_columns(file)
    rows = _with_answers(rows, file.name)
    document["space"] = _as_shown(document["space"], rows, config, file.name)

    by_condition = {
        name: [chain for _, chain in own.groupby("chain", sort=False)]
        for name, own in rows.groupby("condition", sort=False)
    }
    replicates = max(map(len, by_condition.values()))
    whole = {"seed": 0, "replicates": replicates, "generations": int(rows["generation"].max())}
    document = whole | document
    if headings:
        document["columns"] = headings
    if any(by_condition):
        document["conditions"] = [{"name": name or "none"} for name in by_condition]
    design = Design(document)
    setup = Setup(design.base, config.inputs)
    runs = {
        design.run(point, replicate).id: chain_tables(chain, setup)
        for point, own in enumerate(by_condition.values())
        for replicate, chain in enumerate(own)
    }
    config.inputs.files[copy] = replace(file, name=copy)
    experiment = Experiment(name, design, config.inputs, document, imported=copy)
    with open_writer(out, experiment) as writer:
        for run in runs.keys() - writer.stored:
            writer.add({run: {name: pack(table) for name, table in runs[run].items()}})
        writer.finish([])
    _tell(rows, config, len(runs))
    return load_results(out)


def _with_design_of(source: PublishedChains, typed: Document, names_columns: bool) -> Document:
    """What `--set` says, with what is known of a published experiment."""
    if names_columns:
        raise InputError("published chains have their own columns. Remove --by and --column.")
    known = {"space.kind": "grid", "space.shape": source.shape, _FIXED_TERMS: True}
    for key, value in flatten(typed).items():
        if known.get(key, value) != value:
            raise refusal(key, f"it was {shown(known[key])} in the experiment of {source.authors}")
    return assigned(typed, known)


def _settings(typed: Document, file: TextFile) -> Document:
    """What `--set` says of the experiment, with the kind of space if it does not say that."""
    given = {key: value for key, value in flatten(typed).items() if not key.startswith("columns.")}
    for key in given:
        if not key.startswith("space.") and key != _FIXED_TERMS:
            raise refusal(key, f"an import reads only [space] and {_FIXED_TERMS}")
        if key in PERCEPTION_KEYS:
            raise refusal(key, "it belongs to a model, so give it to `likelihood`")
    implied = kinds_with_keys(given)
    if "space.kind" not in given:
        given["space.kind"] = implied[0] if implied else kind_of_space(file)
    return assigned({}, given)


def _with_answers(rows: pd.DataFrame, label: str) -> pd.DataFrame:
    """Leave out the generations that have no answer, and warn of what else a chain lacks."""
    key = [*CHAIN_KEY, "generation"]
    answered = rows.groupby(key)["term"].transform("count") > 0
    if silent := _generation_names(rows[~answered].drop_duplicates(key)):
        warn(f"{label}: left out {listing(silent)}, where there is no answer.")
    rows = rows[answered]
    generations = rows.drop_duplicates(key)
    steps = generations.groupby(CHAIN_KEY)["generation"].diff()
    if after_gaps := _generation_names(generations[steps > 1]):
        warn(f"{label}: the generation before {listing(after_gaps)} is missing.")
    asked = rows.dropna(subset="count")
    fewer = asked.groupby(key)["place"].transform("nunique") < asked["place"].nunique()
    if partial := _generation_names(asked[fewer].drop_duplicates(key)):
        warn(
            f"{label}: some colours have no row in {listing(partial, 4)}. Each generation is "
            "measured on the colours that it has."
        )
    return rows


def _generation_names(rows: pd.DataFrame) -> list[str]:
    return [f"generation {row.generation} of chain {row.chain}" for row in rows.itertuples()]


def _as_shown(space: Document, rows: pd.DataFrame, config: Standalone, label: str) -> Document:
    """The keys of `[space]`, with no need for the colours that the experiment did not use."""
    size, noun = config.space.size, config.space.noun
    used = np.isin(np.arange(size), rows["place"])
    if used.all():
        return space
    if not config.need[used].any():
        raise InputError(f"{label}: space.need is 0 for every {noun} in it.")
    remedy = "If your circle has another size, set space.hues." if config.space.is_circle else ""
    warn(
        f"{label}: has {used.sum()} of the {size} {noun}s. The others are given a need of 0, and "
        f"so count in no measure. {remedy}".strip()
    )
    others = {key: value for key, value in space.items() if key != "need_smoothing"}
    return others | {"need": (config.need * used / config.need.max()).tolist()}


def _tell(rows: pd.DataFrame, config: Standalone, n_chains: int) -> None:
    """Count the people. A chain's untrained first generation is its start, and no person."""
    trained = rows["trained"].fillna(0) > 0
    is_first = rows["generation"] == (
        rows.groupby(CHAIN_KEY)["generation"].transform("min") if trained.any() else 0
    )
    is_taught = trained.groupby([rows[name] for name in PERSON_KEY]).transform("any")
    rows = rows[is_taught | ~is_first]
    logging.getLogger("huechain").info(
        "Imported %s, with %s of %s, in a space of %s.",
        counted(n_chains, "chain"),
        counted(int(rows["term"].count()), "answer"),
        counted(len(rows.drop_duplicates(PERSON_KEY)), "participant"),
        counted(config.space.size, config.space.noun),
    )
