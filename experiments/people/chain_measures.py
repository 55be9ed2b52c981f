"""The tables of one of a lab's chains, by the code that measures a simulated run."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from huechain.experiments.analysis.measures import NO_MAP, History, Measured, measure
from huechain.experiments.analysis.model import MeasuredModel
from huechain.experiments.analysis.typology import classify
from huechain.experiments.config.setup import Setup
from huechain.experiments.runner.recorder import Observed, Rows, generations_table
from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Lexicon
from huechain.simulation.agents import Speaker
from huechain.simulation.production import Snapshot
from huechain.simulation.world import Founder, World

_UNNAMED = -1


def numbered_words(rows: Iterable[Any]) -> dict[str, int]:
    """A chain's words, oldest first. The order of a generation's rows makes no difference."""
    dated = {
        (generation, word)
        for row in rows
        for generation, word in ((row.generation - 1, row.taught), (row.generation, row.term))
        if isinstance(word, str)
    }
    in_order = dict.fromkeys(word for _, word in sorted(dated))
    return {word: number for number, word in enumerate(in_order)}


def chain_tables(rows: pd.DataFrame, setup: Setup) -> dict[str, pa.Table]:
    """Those that a run of `setup` would have, and `answers`. Every generation has an answer."""
    words, model = numbered_words(rows.itertuples()), setup.model(seed=0)
    history, observed = History(), []
    last_map, last_generation = NO_MAP, None
    for generation, answers in rows.dropna(subset="term").groupby("generation"):
        terms, counts = _counts(answers, words, setup.space.size)
        follows = last_generation == generation - 1
        measured = _measured(terms, counts, last_map if follows else NO_MAP, setup.world)
        observed.append(_with_types(generation, measured, counts, model))
        if not follows:
            history.interrupt()
        history.add(generation, measured, observed[-1].more_columns.get("system_type"))
        last_map, last_generation = measured.modal_map, generation
    spelling = Rows(_with_words(setup.world, tuple(words)), bool(model.plan.unique_hues))
    tables = {
        "runs": pa.table({"chain": [rows["chain"].iloc[0]]}),
        "answers": _answers_table(rows, setup),
        "generations": generations_table(observed),
        "terms": spelling.terms(observed),
        "naming": spelling.naming(observed),
        "colours": spelling.colours(),
        "lifetimes": spelling.lifetimes(history),
    }
    if model.plan.unique_hues or model.plan.foci is not None:
        tables["transitions"] = spelling.transitions(history)
    return tables


def _counts(answers: pd.DataFrame, words: dict[str, int], size: int) -> tuple[Ints, Floats]:
    """One generation's terms, and its answers counted by participant, term and colour."""
    who, participants = pd.factorize(answers["participant"], sort=True)
    terms, rows = np.unique(answers["term"].map(words).to_numpy(np.int64), return_inverse=True)
    counts = np.zeros((len(participants), len(terms), size))
    np.add.at(counts, (who, rows, answers["place"].to_numpy()), answers["count"].to_numpy())
    return terms, counts


def _shares(counts: Floats) -> Floats:
    """Each term's share of a colour's answers. A colour with no answer has none."""
    totals = counts.sum(axis=-2, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, 1))


def _measured(terms: Ints, counts: Floats, last_map: Ints, world: World) -> Measured:
    """Measure the pooled answers, on the colours that have any. People have no memberships."""
    share, need = _shares(counts.sum(axis=0)), world.phases[0].need

    def on_colours(places: Ints, earlier: Ints) -> Measured:
        part, total = np.ascontiguousarray(share[:, places]), need[places].sum()
        first = np.array([0, len(terms)])
        snapshot = Snapshot(first, terms, part, part, need[places] / (total or 1))
        found = measure(snapshot, earlier, world.space.distances[np.ix_(places, places)])
        return found if total else found._replace(complexity=np.nan, change=np.nan)

    named = np.flatnonzero(share.any(axis=0))
    measured = on_colours(named, NO_MAP)
    modal_map = np.full(world.space.size, _UNNAMED)
    modal_map[named] = measured.modal_map
    in_both = np.intersect1d(named, np.flatnonzero(last_map != _UNNAMED))
    return measured._replace(
        n_agents=len(counts),
        agreement=_agreement(_shares(counts), need),
        change=on_colours(in_both, last_map[in_both]).change if len(in_both) else np.nan,
        coverage=np.nan,
        overlap=np.nan,
        modal_map=modal_map,
        share=share,
        prototype=named[measured.prototype],
        speakers=counts.any(axis=2).sum(axis=0),
    )


def _agreement(shares: Floats, need: Floats) -> float:
    """The chance that two participants who both named a needed colour gave it the same name."""
    named_it = shares.any(axis=1).sum(axis=0)
    pairs = named_it * (named_it - 1)
    agreeing = (shares.sum(axis=0) ** 2 - (shares**2).sum(axis=0)).sum(axis=0)
    counted = (pairs > 0) & (need > 0)
    if not counted.any():
        return np.nan
    return float(np.average(agreeing[counted] / pairs[counted], weights=need[counted]).clip(0, 1))


def _with_types(
    generation: int, measured: Measured, counts: Floats, model: MeasuredModel
) -> Observed:
    """Add the types that unique hues or foci give. A participant counts as a founder would."""
    typology, plan = None, model.plan
    if plan.unique_hues:
        group = model.phase.groups[0]
        systems = [
            Lexicon(measured.terms[own.any(axis=1)], own[own.any(axis=1)])
            for own in _shares(counts)
        ]
        people = [Speaker(model, Founder(group.blueprint, each), "", 0) for each in systems]
        typology = classify(people, plan.unique_hues)
    columns: dict[str, Any] = model.type_columns(measured, typology)
    landmarks = plan.unique_hues if plan.foci is None else plan.foci
    if any(measured.modal_map[place] == _UNNAMED for place in landmarks):
        columns = dict.fromkeys(columns)
    return Observed(generation, measured, typology, columns)


def _with_words(world: World, words: tuple[str, ...]) -> World:
    """The same world, spelling its words as the participants did."""
    phase = world.phases[0]
    kind = replace(phase.kinds[0], blueprint=replace(phase.kinds[0].blueprint, words=words))
    group = replace(phase.groups[0], kinds=(kind,))
    return replace(world, phases={0: replace(phase, groups=(group,))})


def _answers_table(rows: pd.DataFrame, setup: Setup) -> pa.Table:
    def column(name: str, kind: pa.DataType) -> pa.Array:
        return pa.array(rows[name].astype(object), kind, from_pandas=True)

    return pa.table(
        {
            "generation": column("generation", pa.int64()),
            "participant": column("participant", pa.string()),
            "colour": pa.array(setup.space.labels).take(rows["place"].to_numpy()),
            "term": column("term", pa.string()),
            "count": column("count", pa.float64()),
            "trained": column("trained", pa.int64()),
            "taught": column("taught", pa.string()),
        }
    )
