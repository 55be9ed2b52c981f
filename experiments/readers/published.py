"""Published chains of people: whose they are, where they are, and their files as a lab's table."""

import io
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import pandas as pd

from huechain.experiments.errors import InputError
from huechain.experiments.readers.downloads import DataMissingError, cache_folder, download
from huechain.experiments.readers.text import TextFile

BASE_URL = "https://raw.githubusercontent.com/"
_Generations = Iterator[pd.DataFrame]


class PublishedChains(NamedTuple):
    """One experiment. Its people chose among given words, for items on a grid."""

    authors: str
    """As the text of a paper names them."""
    citation: str
    procedure: str
    """What the participants did, as a sentence of the methods paragraph."""
    address: str
    """Under `BASE_URL`."""
    sha256: str
    shape: list[int]
    n_words: int
    generations: Callable[[TextFile], _Generations]
    """From the authors' file, a table for each generation of each chain, with a row an item."""


def _carr(file: TextFile) -> _Generations:
    """A person was trained on the `data_out` of the generation before."""
    experiment = json.loads(file.text)
    for chain in experiment["chains"]:
        shown: list[tuple[list[int], int]] = []
        for generation in chain["generations"]:
            taught = {int(np.ravel_multi_index(place, (8, 8))): word for place, word in shown}
            yield _generation(
                generation["productions"],
                taught,
                list(taught) * experiment["exposures"],
                chain=chain["chain_id"],
                generation=generation["generation_number"],
            )
            shown = generation["data_out"]


def _ferdinand(file: TextFile) -> _Generations:
    """The rows of `condition` C are chains. The rest are single people who learned from themselves.

    Each person had labels of their own, so words go by their numbers.
    """
    people = pd.read_csv(io.StringIO(file.text), dtype=str, na_filter=False)
    for _, person in people[people["condition"] == "C"].iterrows():
        taught, said, shown = (
            [int(number) for number in person[column].split(",")]
            for column in ("correct_mapping", "produced_mapping", "trainset")
        )
        chain = {"condition": person["distribution"], "chain": person["trajectory"]}
        if (generation := int(person["iteration"])) == 1:
            yield _generation(taught, {}, [], **chain, generation=0)
        yield _generation(said, dict(enumerate(taught)), shown, **chain, generation=generation)


def _generation(
    said: list[int], taught: dict[int, int], shown: list[int], **who: object
) -> pd.DataFrame:
    times = np.bincount(np.array(shown, dtype=np.int64), minlength=len(said))
    names = [str(taught[item]) if count else "" for item, count in enumerate(times)]
    answers = {"colour": range(len(said)), "term": list(map(str, said))}
    return pd.DataFrame(who | answers | {"trained": times, "taught": names})


PUBLISHED = {
    "carr2020": PublishedChains(
        authors="Carr, Smith, Culbertson & Kirby (2020)",
        citation="Carr, J. W., Smith, K., Culbertson, J. & Kirby, S. (2020). Simplicity and "
        "informativeness in semantic category systems. Cognition. Data of Experiment 2, "
        "CC BY 4.0: https://github.com/jwcarr/shepard",
        procedure="the items were shapes that varied in angle and size. Each participant chose "
        "among 4 words, having seen the names that the last one gave to 32 shapes, 4 times each. "
        "Generation 0 was a random start. A chain ran for 10 generations, and on until some "
        "participant had repeated the last one's system",
        address="jwcarr/shepard/6a3dc0970bd0b90744e566eda98fa7d16158471f/"
        "data/experiments/exp2_chains.json",
        sha256="cf21e46449be5b174d0d45b0d0980e309af557d4802bd910d921951b42807eda",
        shape=[8, 8],
        n_words=4,
        generations=_carr,
    ),
    "ferdinand2020": PublishedChains(
        authors="Ferdinand (category_change)",
        citation="Ferdinand, V. category_change, Experiment 2 [Data set]. "
        "https://github.com/vanferdi/category_change",
        procedure="the items were colours in even steps from purple to blue. Each participant "
        "chose between 2 words, having seen the last one's names in 30 trials. These showed the "
        "colours equally often in condition U, and favoured one end of the line in L and the "
        "other in R. Generation 0 was what the first participant was taught. A chain stopped once "
        "a participant repeated the last one's system",
        address="vanferdi/category_change/fdec9f7d74af4d637edd65de3121351448081957/"
        "Data/experiment2_FINAL.csv",
        sha256="5e6535b21a77f38a8776140fd917aecaa1439b9b80574638851f8295501233fa",
        shape=[10],
        n_words=2,
        generations=_ferdinand,
    ),
}


def source_of(imported: str) -> PublishedChains | None:
    """Whose chains a folder holds, from the name of its table. A lab's own is called `chains`."""
    return PUBLISHED.get(imported.removesuffix(".csv"))


def find_published(name: str, may_download: bool = True) -> Path:
    """The user's own copy in `HUECHAIN_DATA`, or else a download, which is checked for its hash."""
    source, folder = PUBLISHED[name], cache_folder() / "chains"
    url, file_name = BASE_URL + source.address, PurePosixPath(source.address).name
    if data := os.environ.get("HUECHAIN_DATA"):
        for copy in (Path(data, "chains", file_name), Path(data, file_name)):
            if copy.expanduser().is_file():
                return copy.expanduser()
    by_hand = f"save {file_name} in a folder, and set HUECHAIN_DATA to that folder."
    if not (may_download or (folder / file_name).is_file()):
        raise DataMissingError(
            f"The chains of {source.authors} are not here yet. Run `huechain import {name}` to "
            f"download them. Or, from {url}, {by_hand}"
        )
    return download(url, source.sha256, folder, f"Try again, or {by_hand}")


def read_published(name: str) -> TextFile:
    """The chains as a table that `import` reads. Any copy is checked for its form."""
    source, file = PUBLISHED[name], TextFile.read(find_published(name))
    words = {"", *map(str, range(source.n_words))}
    try:
        generations = list(source.generations(file))
        table = pd.concat(generations)
        if any(len(each) != np.prod(source.shape) for each in generations):
            raise ValueError(f"a person does not have {np.prod(source.shape)} answers")
        if not words.issuperset([*table["term"], *table["taught"]]):
            raise ValueError(f"a word is not one of the {source.n_words}")
        if table.duplicated(["chain", "generation", "colour"]).any():
            raise ValueError("a person is there twice")
    except (ValueError, LookupError, TypeError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{file.name}: is damaged, or is not the file of {source.authors} ({problem}). "
            "Replace it, or remove it so that a fresh copy is downloaded."
        ) from None
    return TextFile(f"{name}.csv", table.to_csv(index=False, lineterminator="\n").encode())
