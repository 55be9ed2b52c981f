"""Fixtures that every part of the suite shares."""

import logging
import os
import signal
import warnings
from pathlib import Path
from subprocess import CompletedProcess

import pytest
from made_up_survey import write_survey


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keep the tests away from the user's cache and their copy of the survey."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HUECHAIN_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("HUECHAIN_WCS", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c():
    """A job in a shell's background ignores Ctrl-C, so the tests that send one would never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """The public data that may not be redistributed: `wcs/` and `efficiency/`."""
    if not os.environ.get("HUECHAIN_DATA"):
        pytest.skip("needs the public data: set HUECHAIN_DATA to the folder that holds wcs/")
    return Path(os.environ["HUECHAIN_DATA"])


@pytest.fixture(scope="session")
def made_up_survey(tmp_path_factory) -> Path:
    """A folder to pass as `wcs`, with 46 chips and 8 languages."""
    return write_survey(tmp_path_factory.mktemp("made-up-survey"))


@pytest.fixture(scope="session")
def survey_with_foci(tmp_path_factory) -> Path:
    """As `made_up_survey`, with four more chips, so that the fitted models run on it."""
    return write_survey(tmp_path_factory.mktemp("survey-with-foci"), foci=True)


@pytest.fixture
def survey_for_name(name, request) -> Path:
    """The survey for the shipped experiment `name`. `loanword` needs a real language's chips."""
    if name == "loanword":
        return request.getfixturevalue("shared_data") / "wcs"
    return request.getfixturevalue("survey_with_foci")


@pytest.fixture
def command_here(capsys, monkeypatch):
    """Run the command as `running.command` does, but in this process, which is far quicker."""
    from huechain.experiments.cli import main

    log = logging.getLogger("huechain")
    for name in ("handlers", "propagate"):
        monkeypatch.setattr(log, name, getattr(log, name))

    def command(*arguments):
        monkeypatch.setattr("sys.argv", ["huechain", *map(str, arguments)])
        capsys.readouterr()
        with warnings.catch_warnings(), pytest.raises(SystemExit) as ended:
            main()
        return CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    level = log.level
    yield command
    log.setLevel(level)
