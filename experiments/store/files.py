"""Files and folders on disk: safe names, hashes, locks, and writing in one step."""

import errno
import hashlib
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PureWindowsPath

from huechain.experiments.errors import InputError

TEMPORARY = ".partial"
"""Ends the name of a file that is still being written."""
_LOCK = ".lock"
_LONGEST_STEM, _LONGEST_SUFFIX = 50, 10
# What file browsers, notebooks and git leave in a folder that its owner thinks is empty.
_LITTER = (
    *(".ds_store", "._*", ".localized", "icon\r", "thumbs.db", "desktop.ini", ".directory"),
    *(".ipynb_checkpoints", ".gitkeep", ".keep", ".gitignore", ".gitattributes"),
)


def user_path(path: str | Path) -> Path:
    """Expand a leading `~`, which a shell leaves alone in `--out=~/exp` and Python always does."""
    # `Path.expanduser` would raise on a name such as `~draft`.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def safe_name(name: str) -> str:
    """The last part of a path, as a short name that any file system takes."""
    safe = Path(re.sub(r"[^\w.-]", "_", PureWindowsPath(name).name))
    return safe.stem[:_LONGEST_STEM] + safe.suffix[:_LONGEST_SUFFIX]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def as_hashed(content: bytes, sha256: str) -> bytes | None:
    """Give `content` with the line endings that it had when hashed, or None if it differs.

    Git converts line endings if `core.autocrlf` is set.
    """
    unix = content.replace(b"\r\n", b"\n")
    for candidate in (content, unix, unix.replace(b"\n", b"\r\n")):
        if hashlib.sha256(candidate).hexdigest() == sha256:
            return candidate
    return None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which then takes the place of `path` in one step."""
    partial = path.with_name(path.name + TEMPORARY)
    partial.unlink(missing_ok=True)
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save(path: Path, content: bytes | None) -> None:
    """Replace a file in one step, or with no content remove it."""
    if content is None:
        path.unlink(missing_ok=True)
        return
    with replacing(path) as file:
        file.write_bytes(content)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write at `path` into an `InputError`."""
    try:
        yield
    except OSError as error:
        remedy = "Check that its folder exists and is writable."
        if is_disk_full(error):
            remedy = "The disk is full: make room."
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}). {remedy}"
        ) from None


def is_disk_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL


@contextmanager
def locked(folder: Path, marker: str, noun: str) -> Iterator[None]:
    """Lock a folder that is new, or empty, or that has the file `marker` of a run or a search.

    `noun` says which of those it is for. The lock is the system's, and ends with the process.
    """
    from filelock import FileLock, Timeout

    try:
        if folder.exists() and not (folder / marker).exists():
            names = {file.name for file in folder.iterdir()} - {_LOCK, marker + TEMPORARY}
            if theirs := sorted(name for name in names if not _is_litter(name)):
                raise InputError(
                    f"{folder}: holds files that no {noun} of huechain made, such as {theirs[0]}. "
                    "Use another --out."
                )
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK, timeout=0)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{folder}: another {noun} is writing here. Wait, or use another --out."
        ) from None
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be written ({error.strerror}). Use another --out."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _is_litter(name: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in _LITTER)
