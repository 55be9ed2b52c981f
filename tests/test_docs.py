"""The manual's examples run, and its reference is the schema's."""

import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from running import command

from huechain.experiments.config.experiment import load_experiment

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_a_pages_examples_run_in_order(page, tmp_path, made_up_survey, monkeypatch):
    """A block that names a file is saved as it. One marked `untested` needs a cluster or the net.

    Commands run from `console` blocks, and not from `sh` ones, which install or take minutes.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HUECHAIN_WCS", str(made_up_survey))
    script = []
    for language, label, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if label == "untested":
            continue
        if label:
            Path(label).write_text(text, encoding="utf-8")
        elif language == "toml":
            assert load_experiment(tomllib.loads(text)).design.n_runs
        elif language == "python":
            script.append(text)
        elif language == "console":
            for line in re.findall(r"^\$ huechain (.*)", text, re.MULTILINE):
                done = command(*shlex.split(line, comments=True))
                assert done.returncode == 0, done.stderr
    if script:
        Path("page.py").write_text("\n".join(script), encoding="utf-8")
        done = subprocess.run([sys.executable, "page.py"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_config_reference_is_up_to_date():
    reference = runpy.run_path(str(ROOT / "docs/config_reference.py"))["reference"]()
    stored = (ROOT / "docs/config.md").read_text(encoding="utf-8")
    assert stored == reference, "run `python docs/config_reference.py`"
