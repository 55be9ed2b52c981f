"""A small invented survey, in the format of the World Color Survey's archive."""

import zipfile
from pathlib import Path

import numpy as np

HUE_COLUMNS = 10
LIGHTNESS = {"A": 95.0, "B": 78.0, "C": 60.0, "D": 42.0, "E": 25.0, "F": 12.0}
CELLS = [(row, 0) for row in LIGHTNESS] + [
    (row, column) for row in "BCDE" for column in range(1, HUE_COLUMNS + 1)
]
CHIPS = len(CELLS)
SPEAKERS = 5
TERMS = {1: 2, 2: 3, 3: 3, 4: 4, 5: 4, 6: 5, 7: 6, 8: 6}
"""How many terms each language has."""
WORDS = ["NA", "LB", "7", "WK", "G", "F"]
"""The abbreviations, which every language uses for words of its own."""
UNNAMED = (4, 9)
"""A language, and a chip that none of its speakers named."""
MORE_FOCI = {
    ("J", 0): (5, 0, 0),
    ("G", 1): (40, 60, 20),
    ("F", 17): (50, -60, 30),
    ("F", 29): (50, 0, -50),
}


def write_survey(folder: Path, foci: bool = False) -> Path:
    """Write the zip and the CIELAB table into `folder`, and return it.

    With `foci` it also has those cells of the English foci that its small grid lacks.
    """
    rng = np.random.default_rng(0)
    cells = [CELLS[index] for index in rng.permutation(CHIPS)]
    lab = np.array([_position(row, column) for row, column in cells]).round(2)
    if foci:
        cells, lab = [*cells, *MORE_FOCI], np.vstack([lab, *MORE_FOCI.values()])
    chips = [
        f"{number}\t{row}\t{column}\t0\t10.00RP\t5\t" + "\t".join(map(str, lab[number - 1]))
        for number, (row, column) in enumerate(cells, 1)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    header = "#cnum\tV\tH\tC\tMunH\tMunV\tL*\ta*\tb*"
    (folder / "cnum-vhcm-lab-new.txt").write_text("\n".join([header, *chips[::-1], ""]))
    with zipfile.ZipFile(folder / "WCS-Data-20110316.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        answers = list(_answers(lab, rng))
        archive.writestr("WCS-Data-20110316/term.txt", "".join(answers))
        archive.writestr("WCS-Data-20110316/dict.txt", "".join(_dictionary()))
        archive.writestr("WCS-Data-20110316/foci-exp.txt", "".join(_best(answers, cells, lab)))
    return folder


def spelling(language, code):
    """How the dictionary spells a language's abbreviation."""
    return f"{code.lower()}ã{chr(ord('a') + language)}"


def _position(row, column):
    angle = 2 * np.pi * column / HUE_COLUMNS
    # Uneven chroma, as in the Munsell solid, so that turning the hues changes a system's fit.
    chroma = 24 + 12 * np.cos(angle - 1) + LIGHTNESS[row] / 10 * np.sin(angle) if column else 0
    return LIGHTNESS[row], chroma * np.cos(angle), chroma * np.sin(angle)


def _answers(lab, rng):
    """Each speaker names a chip, a little misperceived, after the nearest prototype."""
    for language, terms in TERMS.items():
        prototypes = lab[rng.choice(len(lab), terms, replace=False)]
        for speaker in range(1, SPEAKERS + 1):
            seen = lab + rng.normal(0, 4, lab.shape)
            nearest = np.linalg.norm(seen[:, None] - prototypes, axis=2).argmin(axis=1)
            for chip, term in enumerate(nearest, 1):
                silent = (language, chip) == UNNAMED or rng.random() < 0.01
                yield f"{language}\t{speaker}\t{chip}\t{'*' if silent else WORDS[term]}\n"


def _dictionary():
    yield "#LNUM\tTNUM\tTRAN\tWCSC\n"
    for language, terms in TERMS.items():
        for number, code in enumerate(WORDS[:terms], 1):
            yield f"{language}\t{number}\t{spelling(language, code)}\t{code}\n"


def _best(answers, cells, lab):
    """A speaker's best example is the chip nearest the middle of the term.

    As in the archive, lines end in a bare CR, and white is listed across the whole top row.
    """
    chips = {}
    for language, speaker, chip, code in map(str.split, answers):
        if code != "*":
            chips.setdefault((language, speaker, code), []).append(int(chip) - 1)
    for (language, speaker, code), own in chips.items():
        row, column = cells[own[np.linalg.norm(lab[own] - lab[own].mean(axis=0), axis=1).argmin()]]
        for each in range(HUE_COLUMNS + 1) if row == "A" else [column]:
            yield f"{language}\t{speaker}\t{WORDS.index(code) + 1}\t{code}\t{row}{each}\r"
