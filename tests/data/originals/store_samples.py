"""Write the stored folders of the installed release's format into `tests/data`.

    python tests/data/originals/store_samples.py

Run it last thing before a release that has a new format. A released format's are never made again.
"""

import shutil
from pathlib import Path
from unittest.mock import patch

from huechain.experiments import fit, run_experiment, sensitivity, simulate
from huechain.experiments.store.writer import Writer

HERE = Path(__file__).parent
QUIETLY = {"workers": 1, "figures": False, "progress": False}


def main():
    version = simulate({"replicates": 1, "generations": 0}).provenance["format_version"]
    folders = [
        HERE.parent / f"format-{version}{end}"
        for end in ("", "-unfinished", "-fit", "-sensitivity")
    ]
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    finished, unfinished, fitted, analysed = folders
    run_experiment(HERE / "groups.toml", finished, **QUIETLY)
    # This leaves the folder as a kill would, with its runs in the journal.
    with patch.object(Writer, "finish"):
        run_experiment(HERE / "groups.toml", unfinished, **QUIETLY)
    fit(HERE / "search.toml", fitted, **QUIETLY)
    sensitivity(HERE / "search.toml", analysed, samples=8, **QUIETLY)
    for folder in folders:
        (folder / ".lock").unlink(missing_ok=True)


if __name__ == "__main__":
    main()
