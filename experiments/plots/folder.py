"""The folder `figures/`: drawing into it, and reusing what it holds while that is current.

Only what huechain itself wrote there is ever removed. Matplotlib is loaded only to draw.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd
from pydantic import BaseModel, ValidationError

from huechain.experiments.errors import InputError
from huechain.experiments.plots.experiment import StoredExperiment
from huechain.experiments.plots.rendering import helpers, only_figures_collected, rendered
from huechain.experiments.pools import count_workers
from huechain.experiments.readers.wcs import Survey, SurveyMissingError
from huechain.experiments.store.files import sha256_of, user_path, writing
from huechain.experiments.store.results import Results, opened

if TYPE_CHECKING:
    from huechain.experiments.plots.style import Width

_LEDGER = ".written.json"


def plot_results(
    results: Results | str | Path,
    *,
    out: str | Path | None = None,
    formats: Sequence[str] = ("pdf", "png"),
    width: "Width" = "two",
    wcs: str | Path | None = None,
    run_plugins: bool = False,
    workers: int = 1,
) -> list[Path]:
    """Draw every figure that the results have the data for, and give the files' paths.

    They go, with `captions.txt`, into the folder `out`: by default the results' own `figures/`.
    `width` is in journal columns. The files are the same with any number of `workers`.

    The figure `membership` replays a run, and so would run the code of any plug-in that is stored
    in the folder. It is then left out, unless `run_plugins` is set.
    """
    with helpers(count_workers(workers)) as pool:
        # The helpers load Matplotlib while this process does.
        from huechain.experiments.plots.gallery import gallery
        from huechain.experiments.plots.lettering import warn_of_glyphs
        from huechain.experiments.plots.style import check_formats, check_width, paper_style

        results = opened(results)
        check_formats(formats)
        check_width(width)
        path = destination(results, out, "figures")
        experiment = StoredExperiment(results, wcs)
        names, paths, lacking = [], [], set()
        with writing(path):
            folder = _FigureFolder(path, _state(results, width))
        with paper_style(), only_figures_collected():
            for figure in rendered(gallery(experiment, width, run_plugins), formats, pool):
                names.append(figure.name)
                lacking |= figure.lacking
                with writing(path):
                    paths += folder.put(figure.name, figure.caption, figure.contents)
        # A PNG shows a box for a letter that no font has, so a report must draw its own.
        if "png" in formats and not lacking:
            sources = _sources(experiment, run_plugins)
            with writing(path):
                folder.finish(_WholeSet(sources=sources, names=names, skipped=experiment.skipped))
        warn_of_glyphs(lacking, formats)
        return paths


def destination(results: Results, out: str | Path | None, name: str) -> Path:
    """Where to write: at `out`, or else under `name` in the results' folder."""
    if out is not None:
        return user_path(out)
    if not results.on_disk:
        raise InputError(f'these results have no folder. Say where to write, as in out="{name}".')
    return results.path / name


class Image(NamedTuple):
    """A figure for a page. `suffix` is `png` or `svg`."""

    name: str
    caption: str
    suffix: str
    content: bytes


def figure_images(experiment: StoredExperiment, run_plugins: bool, most_bytes: int) -> list[Image]:
    """Every figure of a folder, two columns wide. Nothing is written.

    They are the PNGs in `figures/` if those are current, unedited, and together at most
    `most_bytes`. Otherwise they are drawn afresh, in the smaller files that SVG allows.
    """
    stored = _current_images(experiment, run_plugins)
    if stored is not None and sum(len(image.content) for image in stored) <= most_bytes:
        return stored

    from huechain.experiments.plots.gallery import gallery
    from huechain.experiments.plots.style import encoded_for_a_page, paper_style

    with paper_style():
        return [
            Image(name, caption, *encoded_for_a_page(figure))
            for name, figure, caption in gallery(experiment, "two", run_plugins)
        ]


def _current_images(experiment: StoredExperiment, run_plugins: bool) -> list[Image] | None:
    """The folder's own PNGs, if drawing now would give the same figures."""
    results = experiment.results
    if not results.on_disk:
        return None
    folder = results.path / "figures"
    ledger = _read_ledger(folder)
    whole = ledger.whole_set
    if whole is None or ledger.state != _state(results, "two"):
        return None
    # To show a figure that a plug-in's code once made runs none of that code.
    if whole.sources not in (_sources(experiment, run_plugins), _sources(experiment, True)):
        return None
    files, images = {file.name: file for file in folder.iterdir()}, []
    for name in whole.names:
        file = files.get(f"{name}.png")
        if file is None or _sha256(content := file.read_bytes()) != ledger.files.get(file.name):
            return None
        images.append(Image(name, ledger.captions[name], "png", content))
    for sentence in whole.skipped:
        experiment.skip(sentence)
    return images


def _state(results: Results, width: str) -> str:
    """A hash of the results, whose provenance has their tables' hashes, and of a width."""
    state = [width, results.provenance, list(results.runs["run"])]
    return _sha256(json.dumps(state, sort_keys=True).encode())


def _sources(experiment: StoredExperiment, run_plugins: bool) -> str:
    """A hash of all else that the figures depend on: our code, the survey, and plug-ins."""
    package = Path(__file__).parents[1]
    code = [_sha256(file.read_bytes()) for file in sorted(package.rglob("*.py"))]
    survey = _survey_content(experiment.survey) if experiment.survey else None
    plugins_ran = run_plugins and bool(experiment.results.provenance["plugins"])
    return _sha256(json.dumps([code, survey, plugins_ran]).encode())


def _survey_content(survey: Survey) -> list[object]:
    languages = survey.languages.values()
    try:
        chosen = int(pd.util.hash_pandas_object(survey.best_examples).sum())
    except SurveyMissingError:
        chosen = None
    return [
        survey.names,
        chosen,
        *([*each, _sha256(each.to_numpy().tobytes())] for each in languages),
    ]


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class _WholeSet(BaseModel):
    """What a drawing that ran to its end, with PNGs, consisted of."""

    sources: str
    names: list[str]
    skipped: list[str]


class _Ledger(BaseModel):
    """What was written: each file's hash, and each figure's caption."""

    state: str = ""
    files: dict[str, str] = {}
    captions: dict[str, str] = {}
    whole_set: _WholeSet | None = None


def _read_ledger(folder: Path) -> _Ledger:
    try:
        return _Ledger.model_validate_json((folder / _LEDGER).read_bytes())
    except (OSError, ValidationError):
        return _Ledger()


class _FigureFolder:
    """Where figures are put. It first clears away those of another `state`."""

    def __init__(self, path: Path, state: str) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self._path, self._ledger = path, _read_ledger(path)
        self._ledger.whole_set = None
        if self._ledger.state != state:
            for file in path.iterdir():
                # A file that has been edited since is the user's.
                written = self._ledger.files.get(file.name)
                if written is not None and written == sha256_of(file):
                    file.unlink()
            self._ledger = _Ledger(state=state)

    def put(self, name: str, caption: str, contents: Mapping[str, bytes]) -> list[Path]:
        """Write a figure's file for each suffix, and add it to `captions.txt`."""
        self._ledger.captions[name] = caption
        paths = [self._write(f"{name}.{suffix}", content) for suffix, content in contents.items()]
        captions = (f"{name}\n{text}\n" for name, text in self._ledger.captions.items())
        self._write("captions.txt", "\n".join(captions).encode())
        self._save_ledger()
        return paths

    def finish(self, whole_set: _WholeSet) -> None:
        """Note that every figure is there, for a report to reuse."""
        self._ledger.whole_set = whole_set
        self._save_ledger()

    def _write(self, name: str, content: bytes) -> Path:
        (self._path / name).write_bytes(content)
        self._ledger.files[name] = _sha256(content)
        return self._path / name

    def _save_ledger(self) -> None:
        (self._path / _LEDGER).write_bytes(self._ledger.model_dump_json(indent=1).encode())
