"""The folder of a search: a fit, a posterior, a ranking or a sensitivity analysis.

Its trials are kept as an experiment's runs are, in a journal with checksums.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import tomli_w
from pydantic import BaseModel, ValidationError

from huechain.experiments.config.design import Design, canonical
from huechain.experiments.config.keys import Document, dotted, flatten, shown
from huechain.experiments.config.objects import is_code
from huechain.experiments.errors import InputError, warn
from huechain.experiments.fitting.plan import Plan
from huechain.experiments.readers.text import SURVEY
from huechain.experiments.store import older
from huechain.experiments.store.differences import (
    alike,
    content_of,
    may_have_other_code,
    what_changed,
)
from huechain.experiments.store.export import as_csv
from huechain.experiments.store.files import locked, safe_name, save
from huechain.experiments.store.folder import FORMAT_VERSION, environment
from huechain.experiments.store.journal import Inspection, Journal, pack
from huechain.experiments.store.writer import storing, writable_journal

DESCRIPTION, JOURNAL = "search.json", "trials.sqlite"
_LONGEST_SHOWN = 80


class _Search(BaseModel):
    """The contents of `search.json`."""

    format_version: int = older.UNNUMBERED_SEARCH
    description: dict[str, Any]
    environments: list[dict[str, str]]


def describe(plan: Plan, method: str, target: Any = "") -> Document:
    """All that decides the scores of a trial, by dotted key.

    `target` is anything that JSON can hold, and changes if the target does. Floats in it are
    compared with a tolerance, so give computed numbers themselves, and never their hash.
    """
    settings = {key: value for key, value in plan.document.items() if key != "inputs"}
    design, inputs = Design(plan.document), plan.inputs
    return {
        "the method": method,
        **flatten(settings | {"seed": design.seed, "replicates": design.replicates}),
        **dotted({"ranges": plan.source.document.get("ranges", {})}),
        "the order of [ranges]": [one.name for one in plan.ranges.each],
        **({"fit.by": plan.settings.by, "the target's content": target} if target else {}),
        **{
            f"the content of {name}": content_of(name, file)
            for name, file in inputs.files.items()
            if not is_code(name)
        },
        **{
            f"the source of {name}": digest
            for name, digest in inputs.plugins.items()
            if not is_code(name)
        },
    }


@contextmanager
def open_folder(path: Path, description: Document) -> Iterator["TrialFolder"]:
    """Lock a folder that is new, or that holds trials of this same description."""
    with locked(path, DESCRIPTION, "search"), storing(path, "trials"), ExitStack() as open_files:
        yield TrialFolder(path, json.loads(json.dumps(description, default=str)), open_files)


class TrialFolder:
    """A locked folder, with the scores that have been computed for it."""

    def __init__(self, path: Path, description: Document, open_files: ExitStack) -> None:
        self.path, self._description, self._open_files = path, description, open_files
        if not (path / DESCRIPTION).exists():
            self._save_description([_environment()])
        self._stored = self._read_description()
        self._found = Inspection(set(), damaged=False)
        self._scores: dict[str, dict[str, float]] = {}
        if (path / JOURNAL).exists():
            with older.open_journal(path / JOURNAL) as journal:
                self._found = journal.inspect(planned=())
                for trial in self._found.runs:
                    columns = next(journal.pieces("scores", trial)).to_pydict()
                    self._scores[trial] = {name: score for name, (score,) in columns.items()}

    def recall(self, trial: Any) -> dict[str, float] | None:
        """The scores that were stored for a trial, which is anything that JSON can hold."""
        scores = self._scores.get(canonical(trial))
        return None if scores is None else dict(scores)

    def remember(self, trial: Any, scores: dict[str, float]) -> None:
        self._journal.add({canonical(trial): {"scores": pack(pa.Table.from_pylist([scores]))}})
        self._scores[canonical(trial)] = dict(scores)

    def may_have_other_code(self, plugins: Collection[str]) -> bool:
        """Whether a few stored trials should be done again before any is used."""
        is_older = self._stored.format_version < FORMAT_VERSION
        return is_older or may_have_other_code(plugins, self._stored.environments)

    def refusal(self, difference: str, plugins: Collection[str]) -> InputError:
        """The error for a stored trial that did not come out the same again."""
        return InputError(
            f"{self.path}: its trials were scored by other code. Done again, the {difference}. "
            f"{what_changed(plugins, self._stored.environments)} Use another --out. "
            "This folder's tables and figures are left as they are."
        )

    def save(self, name: str, content: bytes | None) -> None:
        """Replace a file in one step, or with no content remove it."""
        save(self.path / name, content)

    def save_table(self, name: str, table: pd.DataFrame) -> None:
        """As Parquet or CSV, by the end of the name."""
        if name.endswith(".parquet"):
            self.save(name, table.to_parquet(index=False))
        else:
            self.save(name, as_csv(table).encode())

    def warn_of_old_figures(self) -> None:
        """For a call that writes the tables and draws nothing."""
        if (self.path / "figures").is_dir():
            warn(f"{self.path / 'figures'} was not drawn again, and may be out of date.")

    def save_config(self, name: str, plan: Plan, document: Document, comment: str) -> None:
        """Write a config with copies of the files that it names, so that it runs from here."""
        copies = {}
        for original, file in plan.inputs.files.items():
            # The survey's parts are not copied, so that the config can be passed on.
            if not original.startswith(SURVEY):
                copies[original] = f"inputs/{file.sha256[:8]}-{safe_name(original)}"
                (self.path / "inputs").mkdir(exist_ok=True)
                self.save(copies[original], file.content)
        document = {key: value for key, value in document.items() if key != "inputs"}
        if copies:
            document["inputs"] = copies
        # TOML allows no line break or other control character in a comment.
        line = "".join(letter if letter.isprintable() else " " for letter in comment)
        self.save(name, f"# {line}\n{tomli_w.dumps(document)}".encode())
        if self._stored.format_version < FORMAT_VERSION:
            self._bring_up_to_date()

    @cached_property
    def _journal(self) -> Journal:
        """Opened for the first new trial, so that a folder that is refused stays as it was."""
        self._bring_up_to_date()
        journal = writable_journal(self.path / JOURNAL, self._found, "trial")
        return self._open_files.enter_context(journal)

    def _bring_up_to_date(self) -> None:
        environments = self._stored.environments
        if _environment() not in environments:
            warn(f"the stored trials came from other package versions. {DESCRIPTION} lists both.")
            environments.append(_environment())
        self._save_description(environments)

    def _save_description(self, environments: list[dict[str, str]]) -> None:
        contents = {
            "format_version": FORMAT_VERSION,
            "description": self._description,
            "environments": environments,
        }
        self.save(DESCRIPTION, json.dumps(contents, indent=2).encode())

    def _read_description(self) -> _Search:
        """Raises `InputError` unless the folder is that of this search."""
        file, here = self.path / DESCRIPTION, self._description
        try:
            stored = _Search.model_validate_json(file.read_bytes())
        except ValidationError:
            raise InputError(f"{file}: is damaged. Use another --out.") from None
        there = stored.description
        if stored.format_version > FORMAT_VERSION:
            raise InputError(f"{self.path}: is in a newer format. Upgrade huechain.")
        if stored.format_version < FORMAT_VERSION:
            there = older.search_in_todays_words(there, here)
        changed = [key for key in there | here if not alike(there.get(key), here.get(key))]
        if changed:
            listed = "".join(f"\n  {key}: {_change(there, here, key)}" for key in changed[:10])
            raise InputError(f"{self.path}: holds another search:{listed}\nUse another --out.")
        return stored


def _environment() -> dict[str, str]:
    """With the versions of the packages that choose a fit's points, if they are installed."""
    versions = dict(environment())
    for name in ("optuna", "cmaes"):
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def _change(there: Document, here: Document, key: str) -> str:
    old, new = (shown(each[key]) if key in each else "not set" for each in (there, here))
    if max(len(old), len(new)) > _LONGEST_SHOWN:
        return "has changed"
    return f"{old} there, and {new} here"
