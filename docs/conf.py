"""Sphinx's settings, and the hook that turns plain Markdown into the site's pages.

`python docs/build.py` builds the site. The pages hold no directives, so the hook adds them: menus
from the lists on index pages, and the figures and notebooks that `examples.py` made.
"""

import base64
import hashlib
import io
import re
import sys
import tomllib
from pathlib import Path

import nbformat
from PIL import Image

sys.path.insert(0, str(Path(__file__).parent))
import examples

project = "huechain"
release = tomllib.loads((examples.ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
extensions = ["myst_parser", "sphinx.ext.autodoc"]
root_doc = "docs/index"
include_patterns = ["*.md", "docs/**", "results/README.md"]
exclude_patterns = [".*", "build"]
myst_heading_anchors = 4
smartquotes = False  # It would turn `--set` into a dash.

default_role = "code"  # Docstrings put code in single backticks, as Markdown does.
add_module_names = False
autodoc_default_options = {"members": True, "imported-members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
toc_object_entries_show_parents = "hide"

html_theme = "pydata_sphinx_theme"
html_title = project
html_favicon = "static/icon.svg"
html_context = {"default_mode": "auto"}
html_static_path = ["static"]
html_css_files = ["site.css"]
html_extra_path = ["static/index.html"]
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_sidebars = {name: [] for name in ("docs/index", "[A-Z]*", "results/*")}
html_theme_options = {
    "navbar_align": "left",
    "footer_start": [],
    "footer_end": [],
    "secondary_sidebar_items": ["page-toc"],
}

PIXELS_PER_INCH = 120
"""At this size a journal's 7-point text can be read on a screen."""
_LISTED = re.compile(r"^## (.*)|^- \[[^]]*\]\(([^)#]*\.md)\)", re.MULTILINE)


def menus(index: str) -> str:
    """A menu for each list of links on an index page, named after the list's heading."""
    lists: dict[str, list[str]] = {}
    caption = "Pages"
    for heading, page in _LISTED.findall(index):
        caption = heading or caption
        if page:
            lists.setdefault(caption, []).append(page)
    return "".join(
        f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n" + "\n".join(pages) + "\n```\n"
        for caption, pages in lists.items()
    )


def figure(png: str, heading: str) -> str:
    content = base64.b64decode(png)
    name = f"{hashlib.sha256(content).hexdigest()[:16]}.png"
    (examples.BUILD / "examples" / name).write_bytes(content)
    picture = Image.open(io.BytesIO(content))
    width = picture.width / picture.info.get("dpi", [PIXELS_PER_INCH])[0] * PIXELS_PER_INCH
    alt = re.sub(r"[^\w ,?-]", "", heading)
    return (
        f"\n\n```{{figure}} /build/examples/{name}\n:width: {width:.0f}px\n"
        f":alt: The figure that this example draws. {alt}\n```"
    )


def code(block: examples.Block) -> str:
    """A block under the name of the file that it is saved as, and then what it prints."""
    language = "text" if block.language == "csv" else block.language
    caption = "" if block.file in (None, "untested") else f":caption: {block.file}\n"
    fenced = f"```{{code-block}} {language}\n{caption}\n{block.text}```"
    if block.shown is None:
        return fenced
    return f"{fenced}\n\n```{{code-block}} text\n:class: output\n\n{block.shown}```"


def note(text: str) -> str:
    return f"\n\n```{{note}}\n{text}\n```"


def with_examples(markdown: str) -> str:
    """Put each block's figures after it, or a note if they need data that is missing."""
    blocks = examples.blocks_of(markdown)
    outcomes = examples.stored_outcomes(blocks) or [examples.Outcome() for _ in blocks]
    first_skipped = next((each for each in outcomes if each.needs), None)
    page, done, heading = "", 0, ""
    for block, outcome in zip(blocks, outcomes, strict=True):
        prose, done = markdown[done : block.match.start()], block.match.end()
        heading = [heading, *re.findall(r"^#+ (.*)", prose, re.MULTILINE)][-1]
        page += prose + code(block) + "".join(figure(png, heading) for png in outcome.figures)
        needs = f"{outcome.needs}, which this build of the site lacked"
        if outcome.needs and block.draws:
            page += note(f"This figure needs {needs}.")
        elif outcome is first_skipped:
            page += note(f"The examples from here on were not run. They need {needs}.")
    return page + markdown[done:]


def notebook_link(name: str, markdown: str) -> str:
    file = examples.BUILD / "notebooks" / f"{name}.ipynb"
    file.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(examples.notebook_of(markdown), file)
    return f"{{download}}`Download this page as a notebook </build/notebooks/{file.name}>`"


def prepare(app, docname, source):
    markdown = source[0]
    folder, _, name = docname.rpartition("/")
    page = with_examples(markdown)
    if name == "index":
        page += menus(markdown)
    elif not docname.startswith("docs/"):
        page = f"---\norphan: true\n---\n{page}"
    elif folder == "docs/learn" and name != "gallery" and "```python" in markdown:
        page = page.replace("\n", f"\n\n{notebook_link(name, markdown)}\n", 1)
    source[0] = page


def shorten_packages(app, what, name, thing, options, lines):
    """After its first line, a package's docstring is for maintainers."""
    if what == "module":
        del lines[1:]


def setup(app):
    app.connect("autodoc-process-docstring", shorten_packages)
    app.connect("source-read", prepare)
