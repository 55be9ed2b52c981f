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
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.mark.slow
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
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for link, anchor in links:
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in anchors, link


@pytest.mark.parametrize("page", ["config", "api"])
def test_a_generated_page_is_up_to_date(page):
    reference = runpy.run_path(str(ROOT / f"docs/{page}_reference.py"))["reference"]()
    stored = (ROOT / f"docs/reference/{page}.md").read_text(encoding="utf-8")
    assert stored == reference, f"run `python docs/{page}_reference.py`"
