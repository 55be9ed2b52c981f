"""The files that a config names. Each is read once, so every run sees the bytes that are stored."""

import logging
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from huechain.experiments.errors import InputError, InputWarning
from huechain.experiments.readers.columns import check_columns_used
from huechain.experiments.readers.text import SURVEY, TextFile
from huechain.learners.spaces.palette import Palette

if TYPE_CHECKING:
    from huechain.experiments.readers.wcs import Survey
    from huechain.learners.spaces.space import Space

__all__ = ["SURVEY", "Inputs"]

Parsed = TypeVar("Parsed")


@contextmanager
def _quietly() -> Iterator[None]:
    """Hold back what a reader has to say."""

    def nothing(record: logging.LogRecord) -> bool:
        return False

    log = logging.getLogger("huechain")
    log.addFilter(nothing)
    try:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            yield
    finally:
        log.removeFilter(nothing)


class Inputs:
    """The files of one experiment, by the names that its config gives them.

    With no `folder`, only the files already held can be had: so it is on a worker, or in replay.
    What a config takes from the survey becomes a file too, named `wcs:palette`, `wcs:need`,
    `wcs:need:odd` or `wcs:12`, so that neither workers nor a replay need the survey.
    """

    def __init__(
        self,
        folder: Path | None = None,
        redirects: Mapping[str, str] | None = None,
        from_shell: frozenset[str] = frozenset(),
        wcs: str | Path | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        self.columns = dict(columns or {})
        """The user's own headings, which serve all the files."""
        self._folder, self._redirects = folder, redirects or {}
        self._from_shell, self._wcs = from_shell, wcs
        self.files: dict[str, TextFile] = {}
        self.plugins: dict[str, str] = {}
        """The hash of the source of each plug-in."""
        self.components: dict[str, dict[str, Any]] = {}
        """What each plug-in says of itself, so that results can repeat it without running it."""
        self.spaces: dict[tuple[type, str], Space] = {}
        """The last few that were built from these files."""
        self._parsed: dict[tuple[Hashable, TextFile, tuple[Hashable, ...]], Any] = {}
        self._read_before = False

    @classmethod
    def holding(cls, files: Mapping[str, TextFile], plugins: Mapping[str, str]) -> "Inputs":
        """The inputs of an experiment that was checked before, and so need no second warning."""
        inputs = cls()
        inputs._read_before = True
        inputs.files, inputs.plugins = dict(files), dict(plugins)
        return inputs

    def has(self, name: str) -> bool:
        """Whether a name is that of a file, held already or on disk."""
        return name in self.files or self._path(name) is not None

    def file(self, name: str, expected: str = "a file") -> TextFile:
        """The file of that name. If there is none, the error says that it must be `expected`."""
        if name not in self.files:
            if path := self._path(name):
                self.files[name] = TextFile.read(path, self.columns)
            elif name.startswith(SURVEY) and self._folder is not None:
                self.files[name] = TextFile(name, self._from_survey(name.removeprefix(SURVEY)))
            else:
                looked = (self._folder or Path()) / self._redirects.get(name, name)
                raise InputError(f"{name!r} must be {expected}, and there is no file {looked}.")
        return self.files[name]

    def parsed(self, read: Callable[..., Parsed], file: TextFile, *context: Hashable) -> Parsed:
        """Call `read` once for each file, however many runs name it."""
        key = (read, file, context)
        if key not in self._parsed:
            with _quietly() if self._read_before else nullcontext():
                self._parsed[key] = read(file, *context)
        result: Parsed = self._parsed[key]
        return result

    def parsed_on(self, read: Callable[..., Parsed], file: TextFile, space: "Space") -> Parsed:
        """As `parsed`, for a file that names colours. How agents see them changes no name."""
        return self.parsed(read, file, space.plain if isinstance(space, Palette) else space)

    def forget_oldest_space(self) -> None:
        """Free a space and what was parsed on it, since every run may build its own."""
        space = self.spaces.pop(next(iter(self.spaces)))
        self._parsed = {key: value for key, value in self._parsed.items() if space not in key[2]}

    def check_columns(self, *others: TextFile) -> None:
        """Once every file has been parsed, refuse any of the user's headings that none used."""
        check_columns_used(self.columns, [*self.files.values(), *others])

    def _path(self, name: str) -> Path | None:
        if self._folder is None:
            return None
        places = [self._folder / self._redirects.get(name, name)]
        if name in self._from_shell:
            places.append(Path(name))
        found = [place for place in places if place.is_file()]
        if len(found) > 1 and not found[0].samefile(found[1]):
            raise InputError(f"{name} is both here and beside the config. Give its full path.")
        return found[0] if found else None

    @cached_property
    def survey(self) -> "Survey":
        from huechain.experiments.readers.wcs import load_survey

        return load_survey(self._wcs)

    def _from_survey(self, part: str) -> bytes:
        if part == "palette":
            return self.survey.palette_csv()
        if part == "need":
            return self.survey.need_csv()
        if part.startswith("need:"):
            return self.survey.need_csv(part.removeprefix("need:"))
        numbers = self.survey.choose(part)
        if len(numbers) > 1:
            raise InputError(f"{SURVEY}{part} is several languages. Choose one, as in wcs:12.")
        return self.survey.language_csv(numbers[0])
