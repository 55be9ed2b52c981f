"""Folders and configs as other shells, systems and tools leave them."""

import re
import sqlite3
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
from running import assert_same_tables, run
from typer.testing import CliRunner

from huechain.experiments import (
    InputError,
    InputWarning,
    export_results,
    load_results,
    run_experiment,
    show_experiment,
)
from huechain.experiments.cli.entry import app
from huechain.experiments.config.source import read_source
from huechain.experiments.store.journal import sqlite_uri

TINY = {"replicates": 1, "generations": 1, "population": {"size": 2}}
QUIETLY = {"workers": 1, "figures": False}


@pytest.mark.parametrize("name", ["~/exp", "pilot-09:30", "a b?c#d%20é", "~draft"])
def test_any_name_that_the_system_takes_will_do_for_out(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    run_experiment(TINY, name, **QUIETLY)
    results = run_experiment(TINY | {"replicates": 2}, name, **QUIETLY)
    export_results(results, f"{name}/text")
    folder = Path(name.replace("~/", "home/"))
    assert len(load_results(folder).generations) == 4
    assert (folder / "text/runs.csv").exists()
    assert not Path("~").exists()


def test_sqlite_takes_the_address_of_a_windows_network_path(tmp_path):
    assert sqlite_uri(PureWindowsPath(r"C:\a b\j")) == "file:///C:/a%20b/j?mode=rw"
    assert sqlite_uri(PureWindowsPath(r"\\server\share\j")) == "file:////server/share/j?mode=rw"
    # Linux reads two leading slashes as one, so such an address leads to a local file here.
    (tmp_path / "j").touch()
    address = sqlite_uri(PureWindowsPath(f"/{tmp_path / 'j'}"))
    assert address.startswith("file:////")
    sqlite3.connect(address, uri=True).close()


def test_what_a_file_browser_leaves_does_not_make_a_folder_foreign(tmp_path):
    (tmp_path / "out").mkdir()
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._x", ".gitkeep"):
        (tmp_path / "out" / name).write_text("theirs")
    assert run(TINY, tmp_path, out="out").finished
    assert (tmp_path / "out/.DS_Store").read_text() == "theirs"


@pytest.mark.parametrize(("was", "now"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_inputs_whose_line_endings_git_converted_are_the_same_inputs(was, now, tmp_path):
    plugin = b"from huechain.learners.rivals.word_learning import Hebb\nclass Mine(Hebb): ...\n"
    for name, content in {
        "need.csv": b"from,to,weight\n0,49,1\n50,99,2\n",
        "mine.py": plugin,
        "c.toml": b'replicates = 1\ngenerations = 1\nspace.need = "need.csv"\n'
        b'learner.kind = "mine:Mine"\n',
    }.items():
        (tmp_path / name).write_bytes(content.replace(b"\n", was))
    out = run(tmp_path / "c.toml", tmp_path, out="out").path
    whole = run(tmp_path / "c.toml", tmp_path, "replicates=3")
    assert "* -text" in (out / ".gitattributes").read_text()
    for path in tmp_path.glob("**/*"):
        if path.suffix in (".csv", ".py", ".toml", ".json"):
            path.write_bytes(path.read_bytes().replace(was, now))
    run(tmp_path / "c.toml", tmp_path, "replicates=2", out="out")
    results = run(out / "config.toml", tmp_path, "replicates=3", out="out")
    assert_same_tables(out, whole.path)
    assert results.model(results.runs["run"][0]).generation == 0
    (out / "inputs/need.csv").write_bytes(b"from,to,weight\n0,99,1\n")
    with pytest.raises(InputError, match=r"need\.csv is not as it was written"):
        load_results(out).need(results.runs["run"][0])


def test_show_writes_utf_8_into_a_new_file_only(tmp_path):
    arguments = ["show", "chain", "--out", str(tmp_path / "mine.toml")]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert (tmp_path / "mine.toml").read_bytes() == show_experiment("chain").encode()
    assert "is there already" in str(CliRunner().invoke(app, arguments).exception)


@pytest.mark.parametrize(("first", "then"), [(0.1 + 0.2, 0.3), (0.3, 0.1 + 0.2)])
def test_a_folder_extends_with_numbers_that_round_alike(first, then, tmp_path):
    def config(number, *more):
        return TINY | {
            "noise": {"word": number},
            "sweep": {"noise.colour": [*more, number]},
            "conditions": [{"name": "a", "learner.reliability": number}],
        }

    before = run(config(first), tmp_path, out="out")
    assert before.runs["seed"][0] != run(config(then), tmp_path).runs["seed"][0]
    after = run(config(then, 0.4), tmp_path, out="out")
    unbroken = run(config(first, 0.4), tmp_path)
    assert_same_tables(after.path, unbroken.path)
    assert after.config == unbroken.config
    with pytest.raises(InputError, match="another experiment"):
        run(config(0.3000001, 0.4), tmp_path, out="out")


def test_a_whole_number_may_be_given_as_a_float(tmp_path):
    sweep = {"transmission.bottleneck": np.linspace(8, 16, 2), "population.teachers": [1.0, "all"]}
    floats = run(TINY | {"sweep": sweep, "replicates": 1.0}, tmp_path)
    whole = run(
        TINY, tmp_path, "sweep={transmission.bottleneck=[8,16], population.teachers=[1,all]}"
    )
    assert floats.generations[["run", "complexity"]].equals(
        whole.generations[["run", "complexity"]]
    )
    nearly = run(TINY | {"sweep": {"transmission.bottleneck": [7.999999999999999]}}, tmp_path)
    assert nearly.settings(nearly.runs["run"][0])["transmission.bottleneck"] == 8
    with pytest.raises(InputError, match="whole number"):
        run(TINY, tmp_path, "transmission.bottleneck=8.5")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("[bayes,hebb]", ["bayes", "hebb"]),
        ("[ 1, all , 0.5, true ]", [1, "all", 0.5, True]),
        ("""["a,b", 'c', wcs:12, my\\file.csv]""", ["a,b", "c", "wcs:12", "my\\file.csv"]),
        ("[[1, 2], []]", [[1, 2], []]),
    ],
)
def test_a_list_in_set_needs_no_quotes(typed, meant):
    assert read_source({}, [f"sweep.a.b={typed}"]).document["sweep"] == {"a.b": meant}


def test_extending_says_that_the_report_is_out_of_date(tmp_path, recwarn):
    (run(TINY, tmp_path, out="out").path / "report.html").write_text("We made 1 run")
    run(TINY, tmp_path, out="out")
    assert not [each for each in recwarn if each.category is InputWarning]
    with pytest.warns(InputWarning, match=r"report\.html is out of date"):
        run(TINY, tmp_path, "replicates=2", out="out")


def test_an_input_with_a_very_long_name_is_stored(tmp_path):
    need = tmp_path / f"{'n' * 250}.csv"
    need.write_text("from,to,weight\n0,99,1\n")
    (copy,) = (run(TINY, tmp_path, f"space.need={need}").path / "inputs").iterdir()
    assert (copy.suffix, copy.read_bytes()) == (".csv", need.read_bytes())


def test_run_takes_the_users_own_headings(tmp_path):
    (tmp_path / "start.csv").write_text("from,to,2019\n0,49,warm\n50,99,cool\n")
    (tmp_path / "c.toml").write_text('replicates = 1\ngenerations = 0\nstart.system = "start.csv"')
    arguments = ["run", str(tmp_path / "c.toml"), "--out", str(tmp_path / "out"), "--no-figures"]
    assert CliRunner().invoke(app, [*arguments, "--column", "term=2019"]).exit_code == 0
    assert set(load_results(tmp_path / "out").terms["term"]) == {"warm", "cool"}


def test_the_manuals_commands_quote_what_zsh_would_take_for_a_pattern():
    root = Path(__file__).parents[3]
    text = "\n".join(
        page.read_text("utf-8") for page in [root / "README.md", *root.glob("docs/**/*.md")]
    )
    commands = re.findall(r"(?:--set|--column|pip install) [^`\n]*", text)
    assert len(commands) > 10
    unquoted = [re.sub(r"""".*?"|'.*?'|#.*""", "", command) for command in commands]
    assert [command for command in unquoted if re.search(r"[][*?]", command)] == []
