"""The same config and seed keep giving the same tables.

Where a change is meant to move a seed, say so in the changelog, and pin the tables anew with
`python tests/test_pinned.py`.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from running import run, stored_tables

PINNED = Path(__file__).parent / "data/pinned"
CONFIGS = ["schemes", "long"]


@pytest.mark.parametrize("plain", ["0", pytest.param("1", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", CONFIGS)
def test_runs_give_the_pinned_tables(name, plain, tmp_path, monkeypatch):
    """Words and counts must be equal. A sum may differ by rounding, if its order changes."""
    monkeypatch.setenv("HUECHAIN_PLAIN", plain)
    expected = stored_tables(PINNED / name)
    found = stored_tables(run(PINNED / f"{name}.toml", tmp_path).path)
    assert found.keys() >= expected.keys() >= {"runs", "generations", "terms"}
    for table in expected:
        pd.testing.assert_frame_equal(
            found[table], expected[table], rtol=1e-9, atol=1e-12, obj=table
        )


if __name__ == "__main__":
    for name in CONFIGS:
        with TemporaryDirectory() as folder:
            results = run(PINNED / f"{name}.toml", Path(folder))
            for table in (PINNED / name).glob("*.parquet"):
                shutil.copy(results.path / table.name, table)
