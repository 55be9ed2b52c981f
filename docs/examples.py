"""Runs a page's examples, and checks the output that the page shows beside them.

A page becomes a notebook, which runs from top to bottom in an empty folder. So the notebooks that
the site offers are the code that was tested. A fence says what its block is:

    ```python             runs, and its pyplot figures are shown
    ```console            its `$ ` lines run in a shell, on a terminal 100 columns wide
    ```toml noise.toml    is saved as that file, in any language
    ```toml               must be a valid config
    ```text               right after a block that runs, must be what that block printed
    ```console show=a.png shows a picture that the block wrote

Any other block, such as `sh` or `python untested`, is only shown.
"""

import hashlib
import json
import os
import re
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from pathlib import Path

from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from huechain.experiments.readers.downloads import DataMissingError
from huechain.experiments.readers.published import PUBLISHED, find_published
from huechain.experiments.readers.wcs_files import download_folder

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "build"
SURVEY, CHAINS = "the World Color Survey", "the published chains"

_FENCE = re.compile(
    r"^```(?P<language>\w+)(?P<options>.*)\n(?P<text>(?s:.*?))^```$"
    r"(?:\n+```text\n(?P<shown>(?s:.*?))^```$)?",
    re.MULTILINE,
)
_NUMBER = re.compile(r"((?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]\d+)?(?!\w))")
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]|\r")
_TABLE_RULES = re.compile("[\u2500-\u257f]")
_PLOTTING = re.compile(r"(plt\.subplots|_plot|mode_map|heat_map)\(")
_SECONDS_FOR_A_BLOCK = 900

_FIRST_CELL = """import os
import sys

from IPython.display import Image, display

# Lines that start with ! are commands. They should find this Python's huechain.
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
os.environ["COLUMNS"] = "100"
%config InlineBackend.figure_format = "retina\""""

# A notebook goes on after a failed command, and mixes its progress with its output.
_STRICT_COMMANDS = """def _system(line, shell=get_ipython()):
    shell.system_piped(f"exec 2>.stderr; {line}")
    if shell.user_ns["_exit_code"]:
        raise RuntimeError(open(".stderr").read())
get_ipython().system = _system"""


class ExampleError(Exception):
    """An example failed, or printed something other than its page shows."""


@dataclass
class Block:
    """A fenced block, with the `text` block after it."""

    match: re.Match[str]
    language: str
    text: str
    file: str | None
    pictures: list[str]
    shown: str | None

    @property
    def line(self) -> int:
        return self.match.string.count("\n", 0, self.match.start()) + 1

    @property
    def runs(self) -> bool:
        return self.language in ("python", "console") and not self.file

    @property
    def draws(self) -> bool:
        return self.runs and bool(self.pictures or _PLOTTING.search(self.text))

    @property
    def cell(self) -> str | None:
        """The block as a notebook's code, if it does anything."""
        if self.file and self.file != "untested":
            return f"%%writefile {self.file}\n{self.text}"
        if not self.runs:
            return None
        lines = [self.text.rstrip()]
        if self.language == "console":
            typed = self.text.replace("\\\n", "").splitlines()
            if not all(line.startswith(("$ ", "#")) for line in typed if line):
                raise ExampleError(f"line {self.line}: put a command's output in a `text` block.")
            lines = [re.sub(r"^\$ ", "!", line) for line in typed]
        return "\n".join([*lines, *(f'display(Image("{path}"))' for path in self.pictures)])

    @property
    def tested_cell(self) -> str | None:
        if self.language == "toml" and not self.file:
            return (
                "import tomllib\n"
                "from huechain.experiments.config.experiment import load_experiment\n"
                f"assert load_experiment(tomllib.loads({self.text!r})).design.n_runs"
            )
        return self.cell


@dataclass
class Outcome:
    """What one block gave. `needs` names the missing data if the block could not run."""

    printed: str = ""
    figures: list[str] = field(default_factory=list)
    seconds: float = 0
    needs: str | None = None


def pages() -> list[Path]:
    return [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def blocks_of(markdown: str) -> list[Block]:
    blocks = []
    for match in _FENCE.finditer(markdown):
        options = match["options"].split()
        pictures = [each.removeprefix("show=") for each in options if each.startswith("show=")]
        file = next((each for each in options if not each.startswith("show=")), None)
        blocks.append(
            Block(match, match["language"], match["text"], file, pictures, match["shown"])
        )
    return blocks


def notebook_of(markdown: str) -> NotebookNode:
    """A page as a notebook that has not run. Links into the manual keep only their text."""
    cells, done = [], 0

    def add_prose(prose: str) -> None:
        if prose := re.sub(r"!?\[([^]]*)\]\((?!http)[^)]*\)", r"\1", prose).strip():
            cells.append(new_markdown_cell(prose))

    for block in blocks_of(markdown):
        if block.cell:
            add_prose(markdown[done : block.match.start()])
            cells.append(new_code_cell(block.cell))
            done = block.match.end()
    add_prose(markdown[done:])
    first_code = next(i for i, cell in enumerate(cells) if cell.cell_type == "code")
    cells.insert(first_code, new_code_cell(_FIRST_CELL))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def run(blocks: list[Block]) -> list[Outcome]:
    """Run blocks in order. The first that needs missing data is skipped, with all after it."""
    if not any(block.tested_cell for block in blocks):
        return [Outcome() for _ in blocks]
    sources = [f"{_FIRST_CELL}\n{_STRICT_COMMANDS}", *(each.tested_cell or "" for each in blocks)]
    notebook = new_notebook(cells=list(map(new_code_cell, sources)))
    kernel = AsyncKernelManager()
    kernel.kernel_spec.argv[0] = sys.executable
    client = NotebookClient(notebook, km=kernel, timeout=_SECONDS_FOR_A_BLOCK)
    client.reset_execution_trackers()
    outcomes: list[Outcome] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        open(os.devnull, "w") as nowhere,  # noqa: PTH123
        client.setup_kernel(cwd=folder, stdout=nowhere, stderr=nowhere, cleanup_kc=True),
    ):
        client.execute_cell(notebook.cells[0], 0)
        for index, block in enumerate(blocks, 1):
            needs = outcomes[-1].needs if outcomes else None
            outcomes.append(Outcome(needs=needs) if needs else _run_block(client, index, block))
    return outcomes


def _run_block(client: NotebookClient, index: int, block: Block) -> Outcome:
    cell, began = client.nb.cells[index], time.monotonic()
    # These would be downloaded, so it is too late to wait for an error.
    if any(name in cell.source for name in _missing_chains()):
        return Outcome(needs=CHAINS)
    try:
        client.execute_cell(cell, index)
    except CellExecutionError as error:
        if "not here yet" in error.evalue:
            return Outcome(needs=SURVEY if "fetch-wcs" in error.evalue else CHAINS)
        problem = error.evalue if block.language == "console" else error.traceback
        raise ExampleError(f"line {block.line}: {_TERMINAL_CODES.sub('', problem)}") from None
    printed = "".join(each.text for each in cell.outputs if each.get("name") == "stdout")
    figures = [png for each in cell.outputs if (png := each.get("data", {}).get("image/png"))]
    if block.draws and not figures:
        raise ExampleError(f"line {block.line}: the block plots, but no figure appeared.")
    return Outcome(
        printed=_TERMINAL_CODES.sub("", printed),
        figures=list(dict.fromkeys(figures)),
        seconds=time.monotonic() - began,
    )


def _missing_chains() -> list[str]:
    missing = []
    for name in PUBLISHED:
        try:
            find_published(name, may_download=False)
        except DataMissingError:
            missing.append(name)
    return missing


def _cache_file(blocks: list[Block]) -> Path:
    """Outcomes are kept for as long as the page's code and the data at hand are the same."""
    data = [os.environ.get("HUECHAIN_WCS"), download_folder().exists(), _missing_chains()]
    key = json.dumps([_FIRST_CELL, [block.tested_cell for block in blocks], data])
    return BUILD / "examples" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"


def stored_outcomes(blocks: list[Block]) -> list[Outcome] | None:
    file = _cache_file(blocks)
    return [Outcome(**each) for each in json.loads(file.read_bytes())] if file.exists() else None


def store_outcomes(blocks: list[Block], outcomes: list[Outcome]) -> None:
    file = _cache_file(blocks)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(list(map(asdict, outcomes))), encoding="utf-8")


def shows(shown: str, printed: str) -> bool:
    """Whether a `text` block is true of the output, spacing and table rules aside.

    A line `...` stands for any lines. A number may be rounded to fewer digits than were printed.
    """
    real = _lines(printed)
    reached = {0}  # The numbers of printed lines that the shown ones so far can account for.
    for line in _lines(shown):
        if line == "...":
            reached = set(range(min(reached), len(real) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(real) and _same_line(line, real[n])}
        if not reached:
            return False
    return len(real) in reached


def _lines(text: str) -> list[str]:
    lines = (" ".join(line.split()) for line in _TABLE_RULES.sub(" ", text).splitlines())
    return [line for line in lines if line]


def _same_line(shown: str, real: str) -> bool:
    ours, theirs = _NUMBER.split(shown), _NUMBER.split(real)
    return ours[::2] == theirs[::2] and all(
        abs(rounded - number) <= Decimal("0.5").scaleb(int(rounded.as_tuple().exponent))
        for rounded, number in zip(
            map(Decimal, ours[1::2]), map(Decimal, theirs[1::2]), strict=True
        )
    )


def misquoted(blocks: list[Block], outcomes: list[Outcome]) -> list[tuple[Block, str]]:
    """The blocks whose output the page gives wrongly, each with what it printed."""
    return [
        (block, "".join(f"{line.rstrip()}\n" for line in outcome.printed.strip("\n").splitlines()))
        for block, outcome in zip(blocks, outcomes, strict=True)
        if block.runs and block.shown is not None and not outcome.needs
        if not shows(block.shown, outcome.printed)
    ]


def corrected(markdown: str, mistakes: list[tuple[Block, str]]) -> str:
    for block, printed in reversed(mistakes):
        start, end = block.match.span("shown")
        markdown = markdown[:start] + printed + markdown[end:]
    return markdown
