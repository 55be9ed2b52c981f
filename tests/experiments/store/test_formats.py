"""A folder of each released format, finished or killed, opens whole in every later release.

`tests/data/originals/store_samples.py` makes those of a new format. The older ones are never made
again, and lack any key or column that came later, as a user's old folder does.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from running import INPUTS, run, stored_tables

from huechain.experiments import InputError, compare, load_results, summarise
from huechain.experiments.config.design import Design
from huechain.experiments.plots import plot_results, write_report
from huechain.experiments.runner import recorder
from huechain.experiments.store.files import sha256_of
from huechain.experiments.store.folder import FORMAT_VERSION
from huechain.experiments.store.older import OlderDesign, in_todays_words
from huechain.experiments.store.results import ReplayError

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")

DATA = Path(__file__).parents[2] / "data"
ORIGINALS = {
    "format-1": "groups.toml",
    "format-1-unfinished": "groups.toml",
    "format-2": "groups.toml",
    "format-2-unfinished": "groups.toml",
    "format-2-games": "games.toml",
    "format-3": "groups.toml",
    "format-3-unfinished": "groups.toml",
}
MISREAD = INPUTS / "first-release/changed"
"""The first release wrote it from files that it misread."""


def assert_holds_the_stored_rows(results, stored):
    for name in stored.tables:
        then = stored.read(name)
        now = results.read(name, runs=stored.runs["run"])
        pd.testing.assert_frame_equal(then, now[then.columns], rtol=1e-9, obj=name)


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != ".lock"]
    return {path: path.read_bytes() for path in files}


def edit_provenance(folder, **changes):
    file = folder / "provenance.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def as_of_an_earlier_release(folder):
    (environment,) = load_results(folder).provenance["environments"]
    edit_provenance(folder, environments=[environment | {"huechain": "0.0.1"}])


def change_a_number(folder):
    """Stands for a release that gave another run from the same seed."""
    file = folder / "generations.parquet"
    table = pd.read_parquet(file)
    table.loc[table["generation"] == 2, "complexity"] += 0.001
    table.to_parquet(file, index=False)
    tables = json.loads((folder / "provenance.json").read_text())["tables"]
    edit_provenance(folder, tables=tables | {"generations": sha256_of(file)})


def test_each_format_has_a_folder():
    versions = {load_results(DATA / name).provenance["format_version"] for name in ORIGINALS}
    assert versions == set(range(1, FORMAT_VERSION + 1))


@pytest.mark.parametrize("name", ORIGINALS)
def test_it_opens_whole(name):
    stored = load_results(DATA / name)
    assert set(summarise(stored)["measure"]) >= set(stored.measures)
    if "unfinished" not in name:
        for table, rows in stored_tables(DATA / name).items():
            pd.testing.assert_frame_equal(stored.read(table), rows)
    first = stored.runs["run"][0]
    assert stored.need(first).shape == (stored.space(first).size,)
    assert stored.settings(first)["generations"] == stored.generations["generation"].max()


@pytest.mark.parametrize("name", ORIGINALS)
def test_it_extends_and_replays_if_and_only_if_its_config_still_gives_its_rows(name, tmp_path):
    stored, original = load_results(DATA / name), DATA / "originals" / ORIGINALS[name]
    copy = shutil.copytree(DATA / name, tmp_path / "copy")
    try:
        assert_holds_the_stored_rows(run(copy / "config.toml", tmp_path), stored)
    except AssertionError:
        if stored.provenance["format_version"] == FORMAT_VERSION:
            raise
        with pytest.raises(InputError, match="made by other code"):
            run(original, tmp_path, "replicates=3", out="copy")
        return
    assert stored.replay(stored.runs["run"][0]).as_stored
    extended = run(original, tmp_path, "replicates=3", out="copy")
    assert (extended.finished, extended.runs["replicate"].max()) == (True, 2)
    assert extended.provenance["format_version"] == FORMAT_VERSION
    assert_holds_the_stored_rows(extended, stored)


@pytest.fixture
def unrepeatable(tmp_path):
    folder = shutil.copytree(DATA / "format-2", tmp_path / "old")
    change_a_number(folder)
    return folder


@pytest.mark.parametrize("replicates", [2, 3])
def test_older_runs_that_come_out_otherwise_are_not_reused(replicates, unrepeatable, tmp_path):
    before = contents(unrepeatable)
    with pytest.raises(InputError, match=r"made by other code.*Use another --out"):
        run(DATA / "originals/groups.toml", tmp_path, f"replicates={replicates}", out="old")
    assert contents(unrepeatable) == before


def test_an_older_run_that_cannot_be_replayed_says_so(unrepeatable):
    results = load_results(unrepeatable)
    for replay in (results.model, results.replay):
        with pytest.raises(ReplayError, match="cannot be replayed: it differs from the stored run"):
            replay(results.runs["run"][0])


@pytest.mark.slow
def test_its_figures_and_its_report_do_without_the_replay(unrepeatable):
    drawn = {path.stem for path in plot_results(unrepeatable, formats=["png"])}
    assert drawn
    assert "membership" not in drawn
    assert "cannot be replayed" in write_report(unrepeatable).read_text("utf-8")


def test_an_older_folder_gains_no_table_that_its_first_runs_lack(tmp_path, monkeypatch):
    config = {"replicates": 1, "generations": 1, "population.size": 2}
    before = run(config, tmp_path, out="old")
    as_of_an_earlier_release(before.path)
    record_run, more = recorder.record_run, {"later": pa.table({"answer": [1]})}
    monkeypatch.setattr(recorder, "record_run", lambda *run: record_run(*run) | more)
    assert "later" in run(config, tmp_path).tables
    for replicates in (2, 3):
        assert run(config, tmp_path, f"replicates={replicates}", out="old").tables == before.tables


def test_english_foci_in_an_older_folder_are_those_of_the_survey(tmp_path):
    stored = load_results(DATA / "format-2-survey")
    assert stored.config["space"]["foci"] == "wcs"
    assert stored.settings(stored.runs["run"][0])["space.foci"] == "wcs"
    assert run(stored.path / "config.toml", tmp_path).config["space"]["foci"] == "wcs"


def test_foci_that_an_older_condition_set_change_their_name_but_not_the_runs_ids():
    stored = {"conditions": [{"name": "a", "space.foci": "english"}]}
    design = OlderDesign(in_todays_words(stored))
    assert design.settings_at(design.points[0]) == {"space": {"foci": "wcs"}}
    assert list(design.runs()) == list(Design(stored).runs())


def test_an_older_folder_keeps_the_surveys_abbreviations(survey_with_foci, tmp_path):
    stored = load_results(DATA / "format-2-survey")
    words = set(pd.read_csv(stored.path / "inputs/wcs-2.csv", na_filter=False)["term"])
    assert set(stored.terms.query("generation == 0")["term"]) == words
    again = run(stored.path / "config.toml", tmp_path)
    assert set(again.terms.query("generation == 0")["term"]) == words
    assert compare(stored, wcs=survey_with_foci)["n_terms"].notna().all()


def test_files_that_the_first_release_misread_open_as_they_were_read():
    results = load_results(MISREAD)
    chips, tree = results.runs.set_index("condition")["run"][["chips", "tree"]]
    assert results.space(chips).lab[0].tolist() == [50, 60, 40]
    assert results.need(chips) * 4.75 == pytest.approx([0.5, 1.25, 1, 2])
    assert {"siamese", "cat"} < set(results.space(tree).labels)
    assert results.settings(chips)["start.system"] == "start.csv"
    stored = results.generations.query("run == @chips")["complexity"]
    compared = compare(results, generations=range(3), exact=True, overrides=["space.need=own"])
    assert compared["complexity"].tolist() == pytest.approx(stored.tolist())


def test_a_folder_of_misread_files_is_not_extended(tmp_path):
    folder = shutil.copytree(MISREAD, tmp_path / "changed")
    before = contents(folder)
    with pytest.raises(InputError, match="Use another --out"):
        run(folder / "config.toml", tmp_path, "replicates=2", out="changed")
    assert contents(folder) == before


def with_palette(text, version, tmp_path):
    """The space of an older folder whose stored palette has this text."""
    (tmp_path / "pal.csv").write_text("chip,hex\n1,#ffffff\n2,#000000\n")
    space = {"kind": "chips", "palette": str(tmp_path / "pal.csv")}
    made = run({"replicates": 1, "generations": 0, "space": space}, tmp_path)
    (copy := made.path / "inputs/pal.csv").write_text(text)
    inputs = {space["palette"]: {"file": "inputs/pal.csv", "sha256": sha256_of(copy)}}
    edit_provenance(made.path, format_version=version, inputs=inputs)
    return load_results(made.path).space(made.runs["run"][0])


def test_the_first_releases_chips_keep_their_floats_as_names(tmp_path):
    assert with_palette("chip,hex\n10.0,#ffffff\n2.0,#000000\n", 1, tmp_path).labels == [
        "10.0",
        "2.0",
    ]


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_palette_with_several_codings_keeps_the_colours_of_its_runs(version, tmp_path):
    text = "chip,r,g,b,h,s,l,a\n1,255,0,0,0,100,50,1\n2,0,0,90,240,100,18,1\n"
    assert with_palette(text, version, tmp_path).lab.tolist() == [[50, 1, 0], [18, 1, 90]]
