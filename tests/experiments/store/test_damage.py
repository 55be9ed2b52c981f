"""A folder that is damaged, or cut short at any step, loses no finished run and alters none."""

import errno
import itertools
import shutil
import sqlite3
import warnings
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from running import assert_same_tables, run

from huechain.experiments import InputError, InputWarning, RunError, load_results
from huechain.experiments.store import journal as journal_module
from huechain.experiments.store import tables
from huechain.experiments.store.folder import FORMAT_VERSION
from huechain.experiments.store.journal import Journal
from huechain.experiments.store.writer import Writer

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")

DATA = Path(__file__).parents[2] / "data"
TINY = {
    "replicates": 2,
    "generations": 2,
    "space": {"hues": 12},
    "population": {"size": 2},
    "start": {"system": "random", "n_terms": 3},
    "record": {"tables": ["generations", "naming"]},
    "sweep": {"transmission.bottleneck": [6, 9]},
}
MORE = ("replicates=3", "sweep.transmission.bottleneck=[9, 4, 6]")


class Killed(BaseException):
    """Stands for a kill, since nothing in the package catches it."""


def kill(*_):
    raise Killed


@contextmanager
def killed_before_the_tables():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Writer, "finish", kill)
        with pytest.raises(Killed):
            yield


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return run(TINY, tmp_path_factory.mktemp("unbroken"))


@pytest.fixture(scope="module")
def unfinished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unfinished")
    with killed_before_the_tables():
        run(TINY, folder, out="out")
    return folder / "out"


def flipped(folder, copy, byte, bit):
    shutil.rmtree(copy, ignore_errors=True)
    journal = shutil.copytree(folder, copy) / "journal.sqlite"
    content = bytearray(journal.read_bytes())
    content[byte] ^= 1 << bit
    journal.write_bytes(content)
    return bytes(content)


def assert_rows_are_among(results, whole):
    for name in results.tables:
        expected = whole.read(name, runs=results.runs["run"])
        found = results.read(name)
        found, expected = (
            table.sort_values("run", kind="stable", ignore_index=True)
            for table in (found, expected)
        )
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize("trials", [15, pytest.param(120, marks=pytest.mark.slow)])
def test_a_flipped_bit_in_the_journal_alters_no_table(trials, unbroken, unfinished, tmp_path):
    content = np.frombuffer((unfinished / "journal.sqlite").read_bytes(), np.uint8)
    rng = np.random.default_rng(trials)
    # Most of a small journal is empty, so aim also at the pages' headers and at the bytes in use.
    anywhere = np.arange(len(content))
    places = [anywhere, anywhere[anywhere % 16384 < 100], np.flatnonzero(content)]
    noticed = 0
    for trial in range(trials):
        out = tmp_path / "out"
        damaged = flipped(unfinished, out, rng.choice(places[trial % 3]), rng.integers(8))
        try:
            readable = load_results(out)
        except InputError as error:
            assert "journal.sqlite is damaged" in str(error)  # noqa: PT017
        else:
            assert_rows_are_among(readable, unbroken)
        with warnings.catch_warnings(record=True, action="always") as said:
            run(TINY, tmp_path, out="out")
        assert_same_tables(out, unbroken.path)
        set_aside = [path.read_bytes() for path in out.glob("damaged-*")]
        assert set_aside == [damaged for each in said if "set aside" in str(each.message)]
        noticed += len(set_aside)
    assert noticed >= trials / 5


def test_only_the_damaged_run_is_done_again(unbroken, unfinished, tmp_path, monkeypatch):
    out, victim = shutil.copytree(unfinished, tmp_path / "out"), unbroken.runs["run"][1]
    database = sqlite3.connect(out / "journal.sqlite")
    with database:
        database.execute("DELETE FROM pieces WHERE run = ? AND name = 'naming'", [victim])
    database.close()
    with pytest.warns(InputWarning, match="only sound runs are read"):
        assert victim not in set(load_results(out).runs["run"])
    with pytest.raises(InputError, match="another experiment"):
        run(TINY, tmp_path, "seed=1", out="out")
    added, add = [], Writer.add
    monkeypatch.setattr(Writer, "add", lambda self, runs: (added.extend(runs), add(self, runs)))
    with pytest.warns(InputWarning, match="set aside as damaged-1-journal.sqlite.*3 sound runs"):
        run(TINY, tmp_path, out="out")
    assert added == [victim]
    assert_same_tables(out, unbroken.path)


@pytest.mark.parametrize("content", [b"", b"x" * 5000], ids=["emptied", "overwritten"])
@pytest.mark.parametrize("folder", ["format-1-unfinished", "format-2-unfinished"])
def test_a_ruined_journal_is_set_aside(folder, content, tmp_path):
    out = shutil.copytree(DATA / folder, tmp_path / "out")
    (out / "journal.sqlite").write_bytes(content)
    with pytest.warns(InputWarning, match="set aside"):
        assert run(out / "config.toml", tmp_path, out="out").finished


def test_a_killed_format_1_folder_keeps_its_runs(tmp_path, monkeypatch):
    out = shutil.copytree(DATA / "format-1-unfinished", tmp_path / "out")
    before = load_results(DATA / "format-1-unfinished")
    added, add = [], Writer.add
    monkeypatch.setattr(Writer, "add", lambda self, runs: (added.extend(runs), add(self, runs)))
    after = run(out / "config.toml", tmp_path, out="out")
    assert set(added) == set(after.runs["run"]) - set(before.runs["run"])
    assert after.provenance["format_version"] == FORMAT_VERSION
    assert_rows_are_among(before, after)


def cut_at(step, patch):
    """Kill just before the nth change to the folder, and let no clean-up follow."""
    steps = itertools.count()

    def counting(function):
        def counted(*arguments, **options):
            if next(steps) >= step:
                raise Killed
            return function(*arguments, **options)

        return counted

    for owner, name in [(Path, "replace"), (Path, "unlink"), (Journal, "add")]:
        original = getattr(owner, name)
        patch.setattr(owner, name, counting(original))
    # Removing a file that is not there changes nothing, so it is no step.
    unlink = Path.unlink
    patch.setattr(Path, "unlink", lambda path, **_: path.exists() and unlink(path))


@pytest.mark.parametrize("journal", ["kept", pytest.param("lost", marks=pytest.mark.slow)])
def test_an_extension_cut_at_any_step_loses_no_run(journal, unbroken, tmp_path):
    whole, out = run(TINY, tmp_path, *MORE), tmp_path / "out"
    for step in itertools.count():
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(unbroken.path, out)
        with pytest.MonkeyPatch.context() as patch:
            cut_at(step, patch)
            try:
                run(TINY, tmp_path, *MORE, out="out")
                break
            except Killed:
                pass
        if journal == "lost":
            (out / "journal.sqlite").unlink(missing_ok=True)
        readable = load_results(out)
        assert set(readable.runs["run"]) >= set(unbroken.runs["run"])
        assert_rows_are_among(readable, whole)
        with pytest.raises(InputError, match="another experiment"):
            run(TINY, tmp_path, *MORE, "noise.colour=0.3", out="out")
        run(TINY, tmp_path, *MORE, out="out")
        assert_same_tables(out, whole.path)
        assert {path.name for path in out.iterdir()} == {path.name for path in whole.path.iterdir()}
    assert step > 12


def test_tables_that_format_1_left_unlisted_are_protected(tmp_path):
    out = shutil.copytree(DATA / "format-1-unfinished", tmp_path / "out")
    (out / "journal.sqlite").unlink()
    shutil.copy(DATA / "format-1/runs.parquet", out)
    with pytest.raises(InputError, match="another experiment"):
        run(TINY, tmp_path, out="out")


@pytest.mark.parametrize(("number", "full"), [(errno.ENOSPC, True), (errno.EIO, False)])
def test_the_disk_is_called_full_only_when_it_is(number, full, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(number, "it went wrong")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(RunError, match="it went wrong") as raised:
        run(TINY, tmp_path)
    assert ("disk is full" in str(raised.value)) == full


def test_a_long_run_is_stored_in_pieces_and_read_whole(unbroken, tmp_path, monkeypatch):
    whole = run(TINY, tmp_path, *MORE)
    monkeypatch.setattr(journal_module, "_ROWS_A_PIECE", 10)
    monkeypatch.setattr(tables, "_ROWS_A_BLOCK", 10)

    def assert_chunks_are_whole_runs(results):
        runs = [each for chunk in results.chunks("naming") for each in chunk["run"].unique()]
        assert runs == results.runs["run"].tolist()
        assert_rows_are_among(results, whole)

    assert_chunks_are_whole_runs(run(TINY, tmp_path, out="out"))
    with killed_before_the_tables():
        run(TINY, tmp_path, *MORE, out="out")
    assert_chunks_are_whole_runs(load_results(tmp_path / "out"))
    assert_same_tables(run(TINY, tmp_path, *MORE, out="out").path, whole.path)
    stored = pq.read_metadata(tmp_path / "out/naming.parquet")
    assert max(stored.row_group(n).num_rows for n in range(stored.num_row_groups)) < 40
    assert unbroken.naming.groupby("run").size().min() >= 36
