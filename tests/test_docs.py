"""The manual's links, its reference and its site. `python docs/build.py` runs its examples."""

import os
import re
import subprocess
import sys
from importlib import import_module

import config_reference
import examples
import nbformat
import pytest
from examples import ROOT

PAGE = """# A page

```toml tiny.toml
generations = 2
```

```console
$ huechain run tiny.toml --dry-run > plan.txt
$ echo saved  # A comment.
```

```text
saved
```

See [the tutorial](tutorial.md).

```python
import matplotlib.pyplot as plt

plt.plot([0, 1])
print(open("tiny.toml").read(), 2 / 3)
```

```text
generations = 2
0.67
```
"""


def check(page, *options):
    """Run the manual's command on one page, with no public data."""
    variables = os.environ | {"HUECHAIN_DATA": ""}
    command = [sys.executable, ROOT / "docs/build.py", page, *options]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=variables)


@pytest.mark.parametrize("page", examples.pages(), ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for link, anchor in links:
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in anchors, link


def test_the_config_reference_is_up_to_date():
    stored = (ROOT / "docs/reference/config.md").read_text(encoding="utf-8")
    assert stored == config_reference.reference(), "run `python docs/config_reference.py`"


@pytest.mark.parametrize("package", ["experiments", "experiments.plots", "learners", "simulation"])
def test_every_public_name_has_a_docstring(package):
    module = import_module(f"huechain.{package}")
    assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []


@pytest.mark.parametrize(
    ("shown", "printed", "is_true"),
    [
        ("mean 0.67", "mean   0.6667\n", True),
        ("mean 0.66", "mean 0.6667", False),
        ("mean 0.670", "mean 0.6667", False),
        ("mode 0.67", "mean 0.6667", False),
        ("-0.5", "0.5", False),
        ("12", "12.6", False),
        ("1.2e-05", "1.23e-05", True),
        ("1.2e-05", "1.3e-05", False),
        ("F17", "F17.2", False),
        ("a b\n1 2", " a  b\n─────\n\n 1  2", True),
        ("1", "1\n2", False),
        ("2", "1\n2", False),
        ("", "1", False),
        ("...\n2\n...\n4", "1\n2\n3\n4", True),
        ("...\n3\n...\n2\n...", "1\n2\n3\n4", False),
    ],
)
def test_a_page_may_round_and_shorten_an_output_but_not_change_it(shown, printed, is_true):
    assert examples.shows(shown, printed) == is_true


@pytest.mark.slow
def test_a_notebook_runs_as_it_is_downloaded(tmp_path):
    from nbclient import NotebookClient

    notebook = examples.notebook_of(PAGE)
    nbformat.validate(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert "runs" in (tmp_path / "plan.txt").read_text()
    assert notebook.cells[-2].source == "See the tutorial."
    printed, figure = notebook.cells[-1].outputs
    assert printed.text.startswith("generations = 2")
    assert "image/png" in figure.data


@pytest.mark.slow
def test_a_wrong_number_fails_and_is_mended_without_a_second_run(tmp_path):
    page, log = tmp_path / "page.md", tmp_path / "log"
    right = PAGE.replace("$ echo saved", f"$ echo saved | tee -a '{log}'")
    page.write_text(right.replace("0.67", "0.68"))
    failed = check(page)
    assert failed.returncode == 1
    assert "line 18: the page shows" in failed.stderr
    assert check(page, "--update").returncode == 0
    assert page.read_text() == right.replace("0.67", f" {2 / 3}")
    assert log.read_text() == "saved\n"


@pytest.mark.slow
def test_a_command_that_fails_fails_its_page(tmp_path):
    (page := tmp_path / "page.md").write_text("```console\n$ huechain run nothing\n$ echo on\n```")
    failed = check(page)
    assert failed.returncode == 1
    assert "line 1: Error: " in failed.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "data"),
    [("compare wcs:odd", examples.SURVEY), ("import carr2020", examples.CHAINS)],
)
def test_without_the_data_a_page_says_which_figures_need_them(command, data, tmp_path, monkeypatch):
    from conf import with_examples

    monkeypatch.delenv("HUECHAIN_DATA", raising=False)
    markdown = f"# Data\n```console\n$ huechain {command}\n```\n```python\nmode_map(1 / 0)\n```"
    (page := tmp_path / "page.md").write_text(markdown)
    assert check(page, "--again").returncode == 0
    assert f"This figure needs {data}" in with_examples(markdown)
    assert check(page, "--need-data").returncode == 1
