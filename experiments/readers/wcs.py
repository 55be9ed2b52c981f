"""A local copy of the World Color Survey: its chips, languages, answers and best examples."""

import csv
import difflib
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from huechain.experiments.analysis.efficiency import capacity_achieving_need
from huechain.experiments.analysis.systems import naming_shares
from huechain.experiments.errors import InputError, alternatives, listing
from huechain.experiments.readers.answers import NO_ANSWER
from huechain.experiments.readers.downloads import DataMissingError
from huechain.experiments.readers.text import SURVEY, TextFile
from huechain.experiments.readers.wcs_files import (
    SurveyFile,
    copies,
    damaged,
    download_folder,
)
from huechain.learners.arrays import Floats
from huechain.learners.spaces.palette import Palette

_ANSWERS = "term.txt"
_NAMES = "lang.txt"
_SPELLINGS = "dict.txt"
_BEST_EXAMPLES = "foci-exp.txt"
_CHIPS = "cnum-vhcm-lab-new.txt"
_ROWS = {letter: row for row, letter in enumerate("ABCDEFGHIJ")}


class SurveyMissingError(DataMissingError):
    """The survey's files are not where they were looked for."""


class Survey:
    """The survey, as `load_survey` finds it. Each part is parsed when it is first used."""

    def __init__(self, files: Mapping[str, TextFile]) -> None:
        self._files = files
        self._chips, self._answers = files[_CHIPS], files[_ANSWERS]
        self._needs: dict[int, Floats] = {}

    @cached_property
    def palette(self) -> Palette:
        """The chips in order of their numbers, with their CIELAB positions and grid cells."""
        types = {"#cnum": int, "V": str, "H": int, "L*": float, "a*": float, "b*": float}
        chips = _read(self._chips, usecols=list(types), dtype=types)
        chips = chips.sort_values("#cnum")
        numbers = chips["#cnum"].tolist()
        lab = np.ascontiguousarray(chips[["L*", "a*", "b*"]], dtype=float)
        if not numbers or numbers != list(range(1, len(numbers) + 1)):
            raise damaged(self._chips.name, "chips are missing or repeated")
        if not (np.isfinite(lab).all() and chips["V"].isin(_ROWS).all()):
            raise damaged(self._chips.name, "a chip has no position")
        return Palette(numbers, lab, np.column_stack([chips["V"].map(_ROWS), chips["H"]]))

    @cached_property
    def answers(self) -> pd.DataFrame:
        """`language`, `speaker`, `chip` and `term`, which is null where no answer was given.

        A term is a word of one language: no two languages have the same.
        """
        types = {"language": int, "speaker": int, "chip": int, "term": "category"}
        answers = _read(self._answers, names=list(types), dtype=types)
        chips = answers.groupby(["language", "speaker"])["chip"].agg(["size", "nunique"])
        if answers.empty or not answers["chip"].isin(self.palette.labels).all():
            raise damaged(self._answers.name, f"its chips are not those of {_CHIPS}")
        if len(partial := chips[(chips != self.palette.size).any(axis=1)]):
            language, speaker = partial.index[0]
            problem = (
                f"speaker {speaker} of language {language} does not have one row for each chip"
            )
            raise damaged(self._answers.name, problem)
        if "" in answers["term"].cat.categories:
            raise damaged(self._answers.name, "a row has no term")
        return answers.assign(term=self._words(answers))

    @cached_property
    def best_examples(self) -> pd.DataFrame:
        """`language`, `speaker`, `term` and `chip`: each chip chosen as a term's best example.

        A chip counts once for a speaker and term. A few terms are in none of the `answers`.
        """
        if _BEST_EXAMPLES not in self._files:
            raise SurveyMissingError(
                f"This copy of the survey lacks {_BEST_EXAMPLES}, which holds the best examples. "
                f"Put it beside {_ANSWERS}, or run `huechain fetch-wcs` for a whole copy."
            )
        file = self._files[_BEST_EXAMPLES]
        types = {"language": int, "speaker": int, "n": int, "term": "category", "cell": "category"}
        chosen = _read(file, names=list(types), dtype=types)
        chips = dict(zip(self.palette.cells, self.palette.labels, strict=True))
        # The survey's chart draws its white and its black right across the top and bottom rows.
        for cell in chosen["cell"].cat.categories:
            chips.setdefault(cell, chips.get(f"{cell[0]}0", 0) if cell[:1] in ("A", "J") else 0)
        chosen = chosen.assign(term=self._words(chosen), chip=chosen["cell"].map(chips).astype(int))
        if not chosen["chip"].all():
            raise damaged(file.name, f"its cells are not those of {_CHIPS}")
        chosen = chosen[["language", "speaker", "term", "chip"]]
        return chosen.dropna().drop_duplicates(ignore_index=True)

    def _words(self, rows: pd.DataFrame) -> pd.Categorical:
        """The word for each row's abbreviation. They sort by language, and then by abbreviation."""
        by_word = rows.groupby(["language", "term"], observed=True)
        words = [
            None if code in NO_ANSWER else self._spellings.get((number, code), f"{code} ({number})")
            for number, code in by_word.size().index
        ]
        codes, distinct = pd.factorize(pd.Series(words, dtype=object))
        return pd.Categorical.from_codes(codes[by_word.ngroup()], list(distinct))

    @cached_property
    def _spellings(self) -> dict[tuple[int, str], str]:
        """By language and abbreviation, the first spelling that the dictionary gives.

        Words are told apart by their spellings. So one that two languages have is followed by its
        language's number, and one that a language has twice by its abbreviation too.
        """
        if _SPELLINGS not in self._files:
            return {}
        types = {"language": int, "number": int, "spelling": str, "code": str}
        listed = _read(self._files[_SPELLINGS], names=list(types), dtype=types, comment="#")
        spellings: dict[tuple[int, str], str] = {}
        for language, _, spelling, code in listed.itertuples(index=False):
            # The dictionary has `??` for a word that it cannot spell.
            if spelling.strip("? "):
                spellings.setdefault((language, code), _unescaped(spelling).strip())
        in_survey = Counter(spellings.values())
        in_language = Counter((key[0], spelling) for key, spelling in spellings.items())
        for (language, code), spelling in spellings.items():
            if in_language[language, spelling] > 1:
                spellings[language, code] = f"{spelling} ({language}, {code})"
            elif in_survey[spelling] > 1:
                spellings[language, code] = f"{spelling} ({language})"
        return spellings

    @cached_property
    def languages(self) -> dict[int, pd.DataFrame]:
        """Each language by its number: the share of answers for each chip (row) and term."""
        return {
            int(number): naming_shares(answers["chip"], answers["term"])
            for number, answers in self.answers.groupby("language")
        }

    @cached_property
    def names(self) -> dict[int, str]:
        """Each language's name by its number. It is empty if this copy lacks the list of names."""
        if _NAMES not in self._files:
            return {}
        file, types = self._files[_NAMES], {"number": int, "name": str}
        listed = _read(file, names=list(types), usecols=[0, 1], dtype=types, encoding="mac_roman")
        return dict(zip(listed["number"].tolist(), map(_unescaped, listed["name"]), strict=True))

    def choose(self, languages: str | Sequence[int | str]) -> list[int]:
        """The numbers that `wcs`, `wcs:odd`, `wcs:even` or a list such as `wcs:1,5,Berik` means."""
        text = languages if isinstance(languages, str) else ",".join(map(str, languages))
        text = text.strip().removeprefix(SURVEY).strip()
        if text == "wcs":
            return list(self.languages)
        if text in ("odd", "even"):
            return [number for number in self.languages if number % 2 == (text == "odd")]
        numbers = [self._number(part.strip()) for part in text.split(",")]
        if twice := sorted({number for number in numbers if numbers.count(number) > 1}):
            raise InputError(f"{SURVEY}{text} lists language {listing(twice)} twice. Keep one.")
        return sorted(numbers)

    def _number(self, language: str) -> int:
        by_name = {_unaccented(name): number for number, name in self.names.items()}
        number = int(language) if language.isdecimal() else by_name.get(_unaccented(language))
        if number is None or number not in self.languages:
            typed = _unaccented(language)
            in_part = [name for name in by_name if typed in name.split()]
            near = dict.fromkeys(in_part + difflib.get_close_matches(typed, by_name))
            names = [f"{self.names[by_name[name]]} ({by_name[name]})" for name in near]
            raise InputError(
                f"The survey has no language {language if language.isdecimal() else repr(language)}"
                + (f". Did you mean {alternatives(names)}? " if names else ". ")
                + f"Its languages are numbered {min(self.languages)} to {max(self.languages)}. "
                "Choose them by number or name, as in wcs:1,5,9, or as wcs:odd or wcs:even."
            )
        return number

    @cached_property
    def need(self) -> Floats:
        """The need of all the languages."""
        return self.need_of(list(self.languages))

    def need_of(self, numbers: Sequence[int]) -> Floats:
        """The mean, over these languages, of each one's capacity-achieving need."""
        for number in set(numbers) - self._needs.keys():
            self._needs[number] = capacity_achieving_need(self.languages[number].to_numpy())
        return np.asarray(np.mean([self._needs[number] for number in numbers], axis=0))

    def palette_csv(self) -> bytes:
        """The chips as a palette file: `chip,l,a,b,cell`."""
        chips = self.palette
        lab = dict(zip("lab", chips.lab.T, strict=True))
        return _csv(pd.DataFrame({"chip": chips.labels, **lab, "cell": chips.cells}))

    def need_csv(self, languages: str = "wcs") -> bytes:
        """The need of the chosen languages as a need file: `colour,weight`."""
        need = self.need_of(self.choose(languages))
        return _csv(pd.DataFrame({"colour": self.palette.labels, "weight": need}))

    def language_csv(self, number: int) -> bytes:
        """One language as a start file: `colour,term,share`."""
        shares = self.languages[self._number(str(number))].stack()
        return _csv(shares[shares > 0].rename("share").reset_index())


def load_survey(wcs: str | Path | None = None) -> Survey:
    """Find the survey in `wcs`, or else in `HUECHAIN_WCS`, or else where `fetch_wcs` put it.

    The place is a folder that holds the archive's files, zipped or not, or the zip itself. It is
    read again only if a file has changed.
    """
    given = wcs or os.environ.get("HUECHAIN_WCS")
    place = Path(given).expanduser() if given else download_folder()
    found = {name: next(copies(name, place), None) for name in (_CHIPS, _ANSWERS)}
    chips, answers = found.values()
    if chips is None or answers is None:
        missing = listing(name for name, file in found.items() if file is None)
        problem = (
            f"{place}: lacks the survey's {missing}" if given else "The survey is not here yet"
        )
        raise SurveyMissingError(
            f"{problem}. Run `huechain fetch-wcs` to download the World Color Survey, or give a "
            f"folder that holds WCS-Data-20110316.zip and {_CHIPS} as `--wcs DIR` or HUECHAIN_WCS."
        )
    others = map(answers.beside, (_NAMES, _SPELLINGS, _BEST_EXAMPLES))
    return _survey_in(chips, answers, *filter(None, others))


@lru_cache(2)
def _survey_in(*files: SurveyFile) -> Survey:
    """Reading the survey and finding its need take far longer than a run, so a process keeps it."""
    return Survey({(file.path / file.member).name: file.read() for file in files})


def _read(file: TextFile, **options: object) -> pd.DataFrame:
    try:
        # `NA` is a term in 16 languages, so nothing may be read as missing.
        return pd.read_csv(
            io.BytesIO(file.content), sep="\t", na_filter=False, quoting=csv.QUOTE_NONE, **options
        )
    except (ValueError, OverflowError) as error:
        raise damaged(file.name, str(error).strip()) from None


def _unescaped(name: str) -> str:
    r"""The archive writes an accented letter as its Mac Roman code, as in `Cof{\x87}n`."""
    letters = re.sub(
        r"\{\\x([0-9A-Fa-f]{2})\}", lambda code: bytes.fromhex(code[1]).decode("mac_roman"), name
    )
    return unicodedata.normalize("NFC", letters)


def _unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _csv(table: pd.DataFrame) -> bytes:
    return str(table.to_csv(index=False, lineterminator="\n")).encode()
