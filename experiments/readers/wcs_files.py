"""Downloading the World Color Survey, and finding its files in a folder or a zip.

The survey may not be redistributed with the package.
"""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from huechain.experiments.errors import InputError
from huechain.experiments.readers.downloads import cache_folder, download
from huechain.experiments.readers.text import TextFile

CITATION = (
    "Cook, Kay & Regier, WCS Data Archives, https://linguistics.berkeley.edu/wcs/\n"
    "Kay, Berlin, Maffi, Merrifield & Cook (2009), The World Color Survey. Stanford: CSLI."
)
BASE_URL = "https://linguistics.berkeley.edu/wcs/data/"
HASHES = {
    "20041016/WCS-Data-20110316.zip": (
        "6708e7edf8ee7fa65977b545bc8cb28b0918e8ab235d21527f140e4d95aae19a"
    ),
    "cnum-maps/cnum-vhcm-lab-new.txt": (
        "82864ac378e051b6daa85e396f8e6f6d187c56d815938914b580e046dd95e3dc"
    ),
}
_BY_HAND = "Try again, or put both of the survey's files in a folder and pass it as `--wcs DIR`."


def download_folder() -> Path:
    """Where `fetch_wcs` puts the survey."""
    return cache_folder() / "wcs"


def fetch_wcs(*, base_url: str = BASE_URL, hashes: Mapping[str, str] = HASHES) -> Path:
    """Download the survey into the user's cache, unless it is there, and return its folder.

    `hashes` gives the SHA-256 of each file, by its address under `base_url`.
    """
    for address, sha256 in hashes.items():
        download(f"{base_url.rstrip('/')}/{address}", sha256, download_folder(), _BY_HAND)
    return download_folder()


class SurveyFile(NamedTuple):
    """A file on disk, or a `member` of a zip there. Two are equal until that file changes."""

    path: Path
    member: str
    size: int
    changed_at: int

    @classmethod
    def at(cls, path: Path, member: str = "") -> "SurveyFile":
        """The file as it is now."""
        status = path.stat()
        return cls(path.absolute(), member, status.st_size, status.st_mtime_ns)

    def beside(self, name: str) -> "SurveyFile | None":
        """The file of that name in the same folder, if there is one."""
        if self.member:
            wanted = str(PurePosixPath(self.member).with_name(name))
            return next((file for file in _members(name, self.path) if file.member == wanted), None)
        path = self.path.with_name(name)
        return SurveyFile.at(path) if path.is_file() else None

    def read(self) -> TextFile:
        """Its name and its bytes."""
        name = str(self.path / self.member)
        try:
            if not self.member:
                return TextFile(name, self.path.read_bytes())
            with zipfile.ZipFile(self.path) as zipped:
                return TextFile(name, zipped.read(self.member))
        except (OSError, zipfile.BadZipFile, zlib.error) as error:
            raise damaged(name, str(error)) from None


def copies(name: str, place: Path) -> Iterator[SurveyFile]:
    """The files called `name` in a zip or beside it, or in a folder, the least nested first."""
    if place.is_file():
        yield from _members(name, place)
        yield from map(SurveyFile.at, place.parent.glob(name))
        return
    for depth in ("", "*/", "*/*/"):
        yield from map(SurveyFile.at, sorted(place.glob(depth + name)))
        for archive in sorted(place.glob(depth + "[Ww][Cc][Ss]*.zip")):
            yield from _members(name, archive)


def _members(name: str, archive: Path) -> list[SurveyFile]:
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = [member for member in zipped.namelist() if Path(member).name == name]
    except (OSError, zipfile.BadZipFile) as error:
        raise damaged(str(archive), str(error)) from None
    return [SurveyFile.at(archive, member) for member in members]


def damaged(name: str, problem: str) -> InputError:
    """The error for a file of the survey that cannot be used."""
    return InputError(
        f"{name}: is damaged, or is not the survey's file ({problem}). "
        "Replace it, or run `huechain fetch-wcs` for a fresh copy."
    )
