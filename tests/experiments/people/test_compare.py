"""`compare` and `efficiency_frontier`, on each kind of source."""

import logging

import numpy as np
import pandas as pd
import plain_efficiency as plain
import pytest
from made_up_survey import CHIPS, HUE_COLUMNS, TERMS

from huechain.experiments import InputError, InputWarning, run_experiment
from huechain.experiments.analysis.efficiency import trace_frontier
from huechain.experiments.people.compare import compare, efficiency_frontier
from huechain.experiments.readers.wcs import SurveyMissingError

COLUMNS = [
    "system",
    "n_terms",
    "complexity",
    "accuracy",
    "inefficiency",
    "nearest_language",
    "gnid",
    *("consensus", "terms_per_speaker", "convexity", "well_formedness", "warm_advantage"),
]
OWN = {"exact": True, "overrides": ["space.need=own"]}
UNIFORM = np.full(CHIPS, 1 / CHIPS)
pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.errors.InputWarning")


@pytest.fixture(autouse=True)
def _find_the_survey(made_up_survey, monkeypatch):
    monkeypatch.setenv("HUECHAIN_WCS", str(made_up_survey))


def run(folder, wcs=None, **config):
    config = {"replicates": 2, "generations": 3, "space": {"kind": "chips"}} | config
    return run_experiment(config, folder, workers=1, figures=False, progress=False, wcs=wcs)


@pytest.fixture(scope="module")
def results(tmp_path_factory, made_up_survey):
    return run(
        tmp_path_factory.mktemp("compare") / "results",
        made_up_survey,
        space={"kind": "chips", "need": "wcs"},
        population={"size": 4},
        sweep={"transmission.bottleneck": [10, 30]},
        schedule=[{"generation": 2, "space.need": "uniform"}],
    )


def assert_measured(row, system, need, lab, languages):
    """Check a row against the definitions. `languages` are those that may be the nearest."""
    spent, gained = plain.complexity(system, need), plain.accuracy(system, need, lab)
    gnid = {number: plain.gnid(system, other, need) for number, other in languages.items()}
    wasted = plain.inefficiency(spent, gained, trace_frontier(need, plain.meanings(lab)))
    assert [row.complexity, row.accuracy, row.gnid] == pytest.approx(
        [spent, gained, min(gnid.values())], abs=1e-12
    )
    assert row.inefficiency == pytest.approx(wasted, abs=1e-4)
    assert row.nearest_language == min(gnid, key=gnid.get)


def arrays(survey, chips=slice(None)):
    return {number: system.to_numpy()[chips] for number, system in survey.languages.items()}


def naming_table(answers, folder):
    answers.to_csv(folder / "naming.csv", index=False)
    return folder / "naming.csv"


def test_each_language_against_the_others(survey, caplog):
    caplog.set_level(logging.INFO, "huechain")
    table = compare("wcs")
    assert 'space.need = "wcs"' in caplog.text
    assert list(table) == COLUMNS
    assert dict(zip(table["system"], table["n_terms"], strict=True)) == TERMS
    for row in table.iloc[::3].itertuples():
        others = arrays(survey)
        assert_measured(row, others.pop(row.system), survey.need, survey.palette.lab, others)


def test_pairs(survey):
    table, systems = compare("wcs", pairs=True, overrides=["space.need=uniform"]), arrays(survey)
    assert list(table) == ["system", "n_terms", "language", "language_terms", "gnid", "vi"]
    assert len(table.query("system != language")) == len(table) == 8 * 7
    for row in table.itertuples():
        both = systems[row.system], systems[row.language], UNIFORM
        assert (row.n_terms, row.language_terms) == (TERMS[row.system], TERMS[row.language])
        assert row.gnid == pytest.approx(plain.gnid(*both))
        assert row.vi == pytest.approx(plain.variation_of_information(*both))


def test_the_rotation_test_measures_the_turned_answers(survey, tmp_path):
    answers = survey.answers.query("language == 6")
    row, column = survey.palette.grid[answers["chip"] - 1].T
    turned = pd.concat(
        answers.assign(
            language=turn,
            chip=[
                f"{'ABCDEF'[r]}{c and (c + turn - 1) % HUE_COLUMNS + 1}"
                for r, c in zip(row, column, strict=True)
            ],
        )
        for turn in range(HUE_COLUMNS)
    )
    table = compare(naming_table(turned, tmp_path), rotations=True)
    wasted = table["inefficiency"]
    assert table["rotation_rank"].tolist() == wasted.rank().tolist()
    np.testing.assert_allclose(table["rotated_inefficiency"], (wasted.sum() - wasted) / 9)


def test_a_table_of_the_surveys_answers_finds_its_own_languages(survey, tmp_path):
    table = compare(naming_table(survey.answers, tmp_path))
    assert table["nearest_language"].tolist() == list(TERMS)
    assert (table["gnid"] == 0).all()
    pd.testing.assert_frame_equal(table[COLUMNS[1:5]], compare("wcs")[COLUMNS[1:5]])


def test_chips_that_were_not_shown_are_no_data(survey, tmp_path):
    answers = survey.answers.query(
        "language == 5 or (language == 7 and speaker == 1 and chip > 15)"
    )
    path = naming_table(answers.dropna(), tmp_path)
    with pytest.warns(InputWarning, match="No rotation test for 7:"):
        table = compare(path, rotations=True)
    said = answers.dropna().query("language == 7")
    shown = said["chip"].to_numpy() - 1
    system = pd.get_dummies(said["term"].astype(str)).to_numpy(float)
    need = survey.need[shown] / survey.need[shown].sum()
    assert_measured(table.iloc[1], system, need, survey.palette.lab[shown], arrays(survey, shown))
    assert table["rotation_rank"].isna().tolist() == [False, True]
    with pytest.raises(InputError, match=r"several frontiers.*5 and 7"):
        efficiency_frontier(path)
    assert efficiency_frontier(path, system=5).equals(efficiency_frontier())
    assert not efficiency_frontier(path, system=7).equals(efficiency_frontier())


def test_one_word_is_near_no_language(tmp_path):
    answers = pd.DataFrame({"chip": range(1, CHIPS + 1), "term": "NA"})
    [row] = compare(naming_table(answers, tmp_path)).itertuples(index=False)
    assert row[:5] == ("naming", 1, 0, 0, 0)
    assert (pd.isna(row.nearest_language), row.gnid) == (True, 1)


def test_runs_agree_with_their_own_tables_as_the_need_changes(results):
    table = compare(results.path, generations=range(4), **OWN)
    assert list(table) == [*COLUMNS, "run", "generation", "replicate", "transmission_bottleneck"]
    shared = [column for column in table if column in results.generations]
    assert {"n_terms", "complexity"} < set(shared)
    pd.testing.assert_frame_equal(table[shared], results.generations[shared], check_dtype=False)
    assert compare(results, **OWN).equals(table.query("generation == 3").reset_index(drop=True))
    assert len(compare(results, generations=[0, 3], pairs=True)) == 4 * 2 * len(TERMS)


@pytest.mark.parametrize(
    ("generation", "overrides", "uniform"),
    [(1, ["space.need=own"], False), (3, ["space.need=own"], True), (3, [], False)],
)
def test_a_run_under_its_own_need_or_another(results, survey, generation, overrides, uniform):
    row = compare(results, generations=[generation], overrides=overrides, exact=True).iloc[-1]
    naming = results.naming.query("run == @row.run and generation == @generation")
    system = naming.pivot(index="colour", columns="term", values="share").fillna(0).to_numpy()
    need = UNIFORM if uniform else survey.need
    assert_measured(row, system, need, survey.palette.lab, arrays(survey))


def test_a_palette_of_ones_own_needs_no_survey(tmp_path, monkeypatch):
    monkeypatch.delenv("HUECHAIN_WCS")
    palette = tmp_path / "palette.csv"
    palette.write_text("chip,hex\nink,#000000\nsnow,#ffffff\nrust,#aa2200\nsky,#88ccff\n")
    space = {"kind": "chips", "palette": str(palette)}
    results = run(tmp_path / "results", space=space, start={"n_terms": 4})
    answers = pd.DataFrame({"chip": ["ink", "snow", "rust", "sky"], "term": list("abab")})
    for table, bits in (
        (compare(results, generations=[0]), 2),
        (compare(results, generations=[0], overrides=["space.need=[1, 1, 2, 0]"]), 1.5),
        (compare(naming_table(answers, tmp_path), overrides=[f"space.palette={palette}"]), 1),
    ):
        np.testing.assert_allclose(table["complexity"], bits)
        assert table[["nearest_language", "gnid"]].isna().all(axis=None)
    with pytest.raises(InputError, match="survey's chips"):
        compare(results, pairs=True)
    with pytest.raises(InputError, match="its own chips"):
        compare(results, overrides=["space.need=wcs"])


def test_a_generation_with_no_words_has_no_measures(tmp_path):
    results = run(tmp_path / "results", sweep={"transmission.bottleneck": [0, 20]})
    table = compare(results)
    assert table["generation"].tolist() == [3] * 4
    assert table["complexity"].isna().tolist() == [True, True, False, False]


def test_only_runs_on_chips_are_compared(tmp_path):
    with pytest.raises(InputError, match='kind = "chips"'):
        compare(run(tmp_path / "hue", space={}))
    mixed = run(tmp_path / "mixed", space={}, sweep={"space.kind": ["hue", "chips"]})
    with pytest.warns(InputWarning, match="left out the 2 runs"):
        assert compare(mixed)["space_kind"].tolist() == ["chips"] * 2


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("nothing.csv", {}, "does not exist"),
        ("wcs", {"generations": [1]}, "has no generations"),
        ("wcs", {"pairs": True, "rotations": True}, "one at a time"),
        ("wcs", {"overrides": ["space.kind=hue"]}, "compared on chips"),
        ("wcs", {"overrides": ["space.palette=mine.csv"]}, "Unset space.palette"),
        ("wcs", {"overrides": ["noise.colour=0.5"]}, "noise.colour"),
        (None, {"generations": [2, 9]}, "no generation 9"),
        (None, {"overrides": ["space.palette=mine.csv"]}, "cannot change space.palette"),
        (None, {"overrides": ["space.need=own", "space.need_smoothing=0.1"]}, "smoothed as it was"),
        (None, {"by": "age"}, "--by takes group, speaker"),
    ],
)
def test_bad_requests(results, source, options, message):
    with pytest.raises(InputError, match=message):
        compare(source or results, **options)


def test_without_the_survey(results, monkeypatch):
    monkeypatch.delenv("HUECHAIN_WCS")
    for source in ("wcs", results):
        with pytest.raises(SurveyMissingError, match="huechain fetch-wcs"):
            compare(source)


@pytest.mark.slow
def test_the_real_languages_match_the_reference(shared_data):
    need = shared_data / "efficiency/need.csv"
    ours = compare("wcs", wcs=shared_data / "wcs", overrides=[f"space.need={need}"])
    theirs = pd.read_csv(shared_data / "efficiency/wcs_measures.csv")
    assert ours["system"].tolist() == theirs["language"].tolist() == list(range(1, 111))
    assert ours["nearest_language"].tolist() == theirs["nearest_language"].tolist()
    tolerances = {"complexity": 1e-4, "accuracy": 1e-4, "gnid": 1e-4, "inefficiency": 0.01}
    for measure, tolerance in tolerances.items():
        np.testing.assert_allclose(ours[measure], theirs[measure], rtol=0, atol=tolerance)
