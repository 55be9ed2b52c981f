"""A user's file as a name and its bytes, so that it can be hashed, stored and sent to a worker."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from huechain.experiments.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MAX_FILE_BYTES = 100_000_000
SURVEY = "wcs:"
"""What starts the name of a part of the survey, as in `wcs:12` or `wcs:odd`."""


@dataclass(frozen=True)
class TextFile:
    """An input file. `name` is what messages call it."""

    name: str
    content: bytes
    columns: tuple[tuple[str, str], ...] = ()
    """The user's own headings, as pairs such as `("term", "label")`."""
    columns_used: set[str] = field(default_factory=set, compare=False, repr=False)
    """Readers note here each of `columns` that they found a use for."""
    notes: set[str] = field(default_factory=set, compare=False, repr=False)
    """What has been logged about it."""

    @classmethod
    def read(cls, path: str | Path, columns: Mapping[str, str] | None = None) -> "TextFile":
        try:
            with Path(path).open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(
                f"{path}: cannot be read ({error.strerror}). Check the path."
            ) from None
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"{path}: is over the limit of {MAX_FILE_BYTES // 10**6} MB a file.")
        return cls(str(path), content, tuple((columns or {}).items()))

    @classmethod
    def of_table(
        cls, table: "str | Path | pd.DataFrame", name: str, columns: Mapping[str, str] | None
    ) -> "TextFile":
        """Read a path, or write a DataFrame as CSV, which messages then call `name`."""
        if isinstance(table, str | Path):
            return cls.read(table, columns)
        # A named level of the index, as `groupby` leaves, is data unless a column repeats it.
        repeated = [level for level in table.index.names if level and level in table.columns]
        if repeated:
            table = table.reset_index(repeated, drop=True)
        content = table.to_csv(index=any(table.index.names)).encode()
        return cls(name, content, tuple((columns or {}).items()))

    def note(self, message: str) -> None:
        """Log something about the file, once however often it is read."""
        if message not in self.notes:
            self.notes.add(message)
            logging.getLogger("huechain").info("%s: %s", self.name, message)

    @property
    def suffix(self) -> str:
        """The end of the name in lower case, such as `.xlsx`, which tells the format."""
        return PurePath(self.name).suffix.casefold()

    @property
    def text(self) -> str:
        try:
            return self.content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(
                f"{self.name}: is not UTF-8 text. Save it as UTF-8 "
                '(in Excel: Save As, "CSV UTF-8").'
            ) from None

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()
