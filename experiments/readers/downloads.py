"""Downloading public data into the user's cache, since the package may not redistribute it."""

import os
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from huechain.experiments.errors import InputError


class DataMissingError(InputError):
    """Public data is not where it was looked for. The message says how to get it."""


def cache_folder() -> Path:
    """`HUECHAIN_CACHE`, or else the user's cache. The folder may not exist yet."""
    return Path(os.environ.get("HUECHAIN_CACHE") or user_cache_path("huechain")).expanduser()


def download(url: str, sha256: str, folder: Path, by_hand: str) -> Path:
    """The file at `url`, fetched into `folder` unless it is there. Only a true copy is kept.

    `by_hand` ends any error, and says how else to get the file.
    """
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", PurePosixPath(url).name, folder))
    except ValueError:
        raise InputError(
            f"{url}: what arrived does not have the published file's hash, and was not kept. It "
            f"was cut short, is an error page, or has changed at the archive. {by_hand}"
        ) from None
    except OSError as error:
        raise InputError(f"{url}: {_failure(error, folder)}. {by_hand}") from None


def _failure(error: OSError, folder: Path) -> str:
    # The errors of the HTTP library are `OSError`s too, and only they carry a response.
    if not hasattr(error, "response"):
        return f"cannot be saved in {folder} ({error.strerror}; HUECHAIN_CACHE moves the cache)"
    if error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    return "the server could not be reached, or the connection broke before the file was whole"
