"""A model meets people's data through interviews, and only on the colours that they named."""

import numpy as np
import pandas as pd
import pytest
from made_up_survey import CHIPS

from huechain.experiments import InputError, InputWarning, compare, interview, simulate
from huechain.experiments.fitting.objectives import measures_of_answers
from huechain.experiments.fitting.plan import load_plan
from huechain.experiments.fitting.targets import load_targets

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")
MODEL = {"replicates": 60, "generations": 2, "space": {"hues": 20}, "population": {"size": 1}}
MODEL |= {"start": {"system": "english"}, "transmission": {"production": "match", "bottleneck": 30}}
# A range so narrow that the fitted model is the one that made the data.
TRUE = {"transmission.sharpness": {"low": 0.999, "high": 1.001}}
SHORT = {"trials": 1, "finalists": 1, "repeats": 2}


def answers(seed, times=1):
    """A lab's table, in which each person names every hue so many times."""
    naming, rng = simulate(MODEL | {"seed": seed}).naming, np.random.default_rng(seed)
    key, blocks = [naming[column] for column in ("run", "generation", "colour")], []
    for _ in range(times):
        luck = np.log(naming["share"]) + rng.gumbel(size=len(naming))
        blocks.append(naming.loc[luck.groupby(key).idxmax()])
    table = pd.concat(blocks).rename(columns={"run": "chain", "colour": "hue"})
    return table[["chain", "generation", "hue", "term"]].reset_index(drop=True)


@pytest.fixture(scope="module")
def table():
    return answers(seed=1)


def own_hues(table):
    """Each chain is asked about eight hues of its own."""
    return table[(table["hue"] + 3 * pd.factorize(table["chain"])[0]) % 20 < 8]


DESIGNS = {
    "one answer": lambda table: table,
    "half the hues": lambda table: table[table["hue"] < 11],
    "hues of their own": own_hues,
    "three answers": lambda table: answers(seed=1, times=3),
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.slow
def test_the_model_that_made_a_labs_data_has_no_gap_from_them(fit, imported, table, design):
    measures = ["n_terms", "complexity", "change"]
    aim = SHORT | {"target": imported(DESIGNS[design](table)), "by": measures}
    scores = fit(MODEL | {"fit": aim, "ranges": TRUE}).scores.iloc[0]
    # Three standard errors of a difference between two means of 60.
    assert scores.filter(like="gap_").abs().max() < 3 * np.sqrt(2 / 60)


def test_gnid_needs_colours_in_common(fit, imported, table):
    with pytest.raises(InputError, match="no colour that every chain"):
        fit(MODEL | {"fit": {"target": imported(own_hues(table))}, "ranges": TRUE})


def test_a_table_of_single_answers_gets_one_interview(fit, made_up_survey):
    """One answer for each chip looks more complex than the shares that it was drawn from."""
    model = MODEL | {"replicates": 30, "generations": 1, "space": {"kind": "chips"}}
    model["start"] = {"system": "random", "n_terms": 4}
    table = interview(simulate(model | {"seed": 1}, wcs=made_up_survey), speakers=1)
    table = table[["run", "colour", "term"]].rename(columns={"run": "language", "colour": "chip"})
    aim = SHORT | {"target": table, "by": ["complexity"]}
    found = fit(model | {"fit": aim, "ranges": TRUE}, wcs=made_up_survey)
    assert found.scores["score"].item() < 3 * np.sqrt(2 / 30)


def test_the_gaps_in_the_scorecard_are_those_of_compare(fit, made_up_survey):
    model = {"replicates": 3, "generations": 1, "space.kind": "chips", "population.size": 3}
    measures = ["n_terms", "complexity", "consensus", "terms_per_speaker", "well_formedness"]
    model |= {"fit": SHORT | {"target": "wcs", "by": measures}, "start.system": "random"}
    found = fit(model | {"ranges": {"noise.word": {"low": 0, "high": 0.2}}}, wcs=made_up_survey)
    runs = simulate(found.path / "best.toml", wcs=made_up_survey)
    gaps = compare(runs, scorecard=True, wcs=made_up_survey).set_index("measure")["gap"]
    assert list(found.scores.filter(like="gap_").iloc[0]) == pytest.approx(list(gaps[measures]))


def test_measures_of_answers_are_those_of_an_import(imported, table):
    few = table[table["chain"].isin(table["chain"].unique()[:9]) & (table["hue"] > 4)]
    place = pd.factorize(few["chain"])[0]
    lab = imported(few.assign(chain=place // 3, participant=place % 3))
    target, _ = load_targets(load_plan(MODEL | {"fit": {"target": lab}, "ranges": TRUE}, (), None))
    names = ["complexity", "agreement"]
    ours = pd.DataFrame(measures_of_answers(member, target, names) for member in target.members)
    theirs = lab.generations.query("generation == 2")[names]
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy())


COPIES = {
    "the whole table": lambda table: table,
    "less a row of another chain": lambda table: table.drop(table.index[-1]),
    "less a row of the same chain": lambda table: table.drop(
        table.query("generation == 3").index[0]
    ),
    "earlier generations": lambda table: table.query("generation < 3"),
    "other spellings": lambda table: table.assign(term=table["term"].str[::-1]),
}


@pytest.mark.parametrize("copy", COPIES)
def test_a_held_out_set_that_holds_the_targets_chain_is_refused(fit, imported, chains, copy):
    aim = {
        "target": imported(chains.query("chain == 1")),
        "held_out": imported(COPIES[copy](chains)),
    }
    with pytest.raises(InputError, match=r"both hold 1 system \(Chain 1\)"):
        fit(MODEL | {"fit": aim, "ranges": TRUE})


def test_chains_that_share_only_a_name_and_a_start_are_held_out(fit, imported, chains):
    start = chains.query("chain == 1 and generation == 0")
    other = pd.concat([start, chains.query("chain == 2 and generation > 0").assign(chain=1)])
    aim = SHORT | {"target": imported(chains.query("chain != 2")), "held_out": imported(other)}
    assert len(fit(MODEL | {"replicates": 2, "fit": aim, "ranges": TRUE}).scores) == 2


def test_a_held_out_file_that_is_the_start_too_is_caught_hashed_and_copied(
    fit, made_up_survey, tmp_path
):
    def write(terms):
        rows = [f"{chip},{terms[chip % len(terms)]}\n" for chip in range(1, CHIPS + 1)]
        file.write_text("chip,term\n" + "".join(rows))

    file = tmp_path / "one.csv"
    config = {"replicates": 2, "generations": 1, "space.kind": "chips", "start.system": str(file)}
    config["fit"] = SHORT | {"target": "wcs:odd", "held_out": str(file)}
    config["ranges"] = {"noise.colour": {"low": 0, "high": 0.5}}
    write("ab")
    with pytest.warns(InputWarning, match=r"held_out is not scored, .* start\.system = "):
        found = fit(config, out="one", wcs=made_up_survey)
    assert found.scores["set"].tolist() == ["target"]
    write("abc")
    with pytest.raises(InputError, match="the content of"):
        fit(config, out="one", wcs=made_up_survey)
    file.unlink()
    start = simulate(found.path / "best.toml", wcs=made_up_survey).naming.query("generation == 0")
    assert set(start["term"]) == {"a", "b"}
