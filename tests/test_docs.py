"""The manual's links, its reference and its site. `python docs/build.py` runs its examples."""

import os
import re
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from threading import Thread

import config_reference
import examples
import nbformat
import pytest
from browsers import DESKTOP, PHONE, browse, browser, chromium  # noqa: F401
from examples import ROOT

from huechain.experiments import plots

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


def test_the_manual_is_short():
    written = [page for page in ROOT.glob("docs/**/*.md") if page.stem not in ("api", "config")]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in written) < 31_000


def test_the_config_reference_is_up_to_date():
    stored = (ROOT / "docs/reference/config.md").read_text(encoding="utf-8")
    assert stored == config_reference.reference(), "run `python docs/config_reference.py`"


@pytest.mark.parametrize("package", ["experiments", "experiments.plots", "learners", "simulation"])
def test_every_public_name_has_a_docstring(package):
    module = import_module(f"huechain.{package}")
    assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []


def test_the_gallery_draws_every_public_plot():
    gallery = (ROOT / "docs/learn/gallery.md").read_text(encoding="utf-8")
    helpers = {"paper_style", "plot_results", "save_figure", "share_legend", "write_report"}
    assert (
        set(plots.__all__) - set(re.findall(r"^plots\.(\w+)\(", gallery, re.MULTILINE)) <= helpers
    )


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
@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("console\n$ huechain run nothing\n$ echo on", "line 1: Error: "),
        ("python\nno_plot = print\nno_plot()", "no figure appeared"),
    ],
)
def test_a_failed_command_or_a_missing_figure_fails_its_page(block, message, tmp_path):
    (page := tmp_path / "page.md").write_text(f"```{block}\n```")
    failed = check(page)
    assert failed.returncode == 1
    assert message in failed.stderr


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


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The site's address. It has the figures of whichever examples have been run."""
    from build import build_site

    out = tmp_path_factory.mktemp("docs") / "site"
    with pytest.MonkeyPatch.context() as patch:
        if data := os.environ.get("HUECHAIN_DATA"):
            patch.setenv("HUECHAIN_WCS", f"{data}/wcs")
        assert build_site(out) == 0
    handler = partial(SimpleHTTPRequestHandler, directory=out)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize("browser", [chromium], indirect=True)
def test_every_page_fits_a_phone_and_fetches_nothing_from_elsewhere(site, browse):  # noqa: F811
    for page in examples.pages():
        with browse(site, PHONE, page.relative_to(ROOT).with_suffix(".html").as_posix()) as opened:
            assert opened.text("article h1")


@pytest.mark.slow
def test_search_leads_to_a_functions_entry(site, browse):  # noqa: F811
    with browse(site, DESKTOP, "search.html?q=efficiency_frontier") as page:
        page.find("ul.search a[href*='api.html#huechain.experiments.efficiency_frontier']").click()
        assert "optima" in page.text("dt:target + dd")
