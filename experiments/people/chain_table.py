"""A lab's table of chains: who gave which name to which colour, and what they had been shown."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from huechain.experiments.config.schema import MAX_GENERATIONS
from huechain.experiments.errors import InputError, InputWarning, how_to_name, listing, named, warn
from huechain.experiments.readers.answers import (
    LIKE_NO_ANSWER,
    Answers,
    is_answer,
    read_answers,
    words_or_null,
)
from huechain.experiments.readers.columns import (
    ANSWER,
    CHAIN,
    CHIP,
    CONDITION,
    GENERATION,
    RUN,
    Column,
    colour_column,
    has_layout,
    read_sheet,
    take_columns,
)
from huechain.experiments.readers.sheet import Sheet
from huechain.experiments.readers.table import Table, warn_of_twins
from huechain.experiments.readers.text import TextFile
from huechain.experiments.readers.trial_logs import PHASE, is_training
from huechain.learners.arrays import Ints
from huechain.learners.spaces.space import Space

CHAIN_KEY = ["condition", "chain"]
PERSON_KEY = [*CHAIN_KEY, "generation", "participant"]
_NAME_A_CHAIN = ("language", "run", "chain")
_MOST_SHOWINGS = 1000
_CHIP_RANKS = (0, 1)


def kind_of_space(file: TextFile) -> str:
    """Whether the table names hues or chips. Where that is in doubt, the user must say."""
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        table = take_columns(_sheet(file, CHIP), [CHIP])
    heading, cells = table.headings["chip"], set(filter(None, table["chip"]))
    said = [
        name for name, given in file.columns if given == heading and CHIP.rank(name) is not None
    ]
    name = said[0] if said else heading
    if any(cell.startswith(("#", "rgb(")) for cell in cells):
        raise InputError(
            f"{file.name}: `{heading}` holds colour codes. List them in a file with the column "
            "`hex`, and give that as --set space.palette=FILE."
        )
    if CHIP.rank(name) in _CHIP_RANKS or any(cell[0].isalpha() for cell in cells):
        return "chips"
    numbers = table.select([row for row, cell in enumerate(table["chip"]) if cell]).numbers("chip")
    if name.casefold() == "hue" or 0 in numbers:
        return "hue"
    if (numbers >= 100).any():
        return "chips"
    raise InputError(
        f"{file.name}: the numbers in `{heading}` could be hues or chips. Say which, with "
        "--set space.kind=hue or --set space.kind=chips."
    )


def read_chains(file: TextFile, space: Space, by: Sequence[str], fixed_terms: bool) -> pd.DataFrame:
    """A row for each answer, by chain and generation, and within those in the file's order.

    The columns are `condition`, `chain`, `generation`, `participant`, `place` in the space, `term`
    (null for no answer), `count` (null if the colour was only taught), `trained` (how often the
    colour's name was shown, if the file says) and `taught` (that name, where it is known).
    """
    has_conditions = has_layout(_sheet(file, colour_column(space)), [CONDITION])
    if has_conditions and all(CONDITION.rank(heading) is None for heading in by):
        by = [*by, "condition"]
    answers = read_answers(file, space, by, with_training=True)
    table = answers.table
    rows = _whose(answers).join(answers.rows)
    rows["term"] = rows["term"].where(is_answer(rows))
    rows["taught"] = _names_given(table, rows)
    typed = rows.assign(term=words_or_null(table["term"]))
    for _, chain in typed.groupby(CHAIN_KEY):
        where = f"{file.name}: in the chain {chain['chain'].iloc[0]},"
        warn_of_twins(where, pd.concat([chain["term"], chain["taught"]]).dropna(), "terms")
    if PHASE in table and not answers.exported:
        rows = _from_trials(table, rows)
    else:
        rows["trained"] = pd.array(_times_shown(table, rows), dtype="Int64")
        _refuse_contradictions(table, rows)
    _warn_of_repeats(table, rows)
    was_shown = rows["trained"].fillna(0) > 0
    inherited = _names_before(rows).where(was_shown & rows["taught"].isna())
    _refuse_own_labels(table, rows, inherited, fixed_terms)
    rows["taught"] = rows["taught"].astype(object).fillna(inherited).where(was_shown)
    return rows.sort_values([*CHAIN_KEY, "generation"], kind="stable", key=_in_natural_order)


def _sheet(file: TextFile, colour: Column) -> Sheet:
    return read_sheet(file, *([each, GENERATION, colour, ANSWER] for each in (CHAIN, RUN)))


def _whose(answers: Answers) -> pd.DataFrame:
    """The condition, chain, generation and participant of each row."""
    table, systems = answers.table, answers.systems
    generations = table.numbers("generation", 0, MAX_GENERATIONS)
    for row in np.flatnonzero(generations % 1).tolist():
        raise table.error(row, f"the generation {table['generation'][row]} is not a whole number.")
    table.filled("chain" if "chain" in table else "run")
    chain = [column for column in _NAME_A_CHAIN if column in systems]
    # An exported table numbers its replicates, and may have a row for each group.
    others = ["generation", "speaker", *(["replicate", "group"] if answers.exported else [])]
    conditions = list(systems.columns.drop([*chain, *others], errors="ignore"))
    texts = systems.fillna("").map(str)
    for column in conditions:
        if column != "condition":
            texts[column] = f"{column} " + texts[column]
    participant = next((table[name] for name in ("speaker", "group") if name in table), "")
    if "group" in conditions and "speaker" not in table:
        participant = ""
    return pd.DataFrame(
        {
            "condition": [", ".join(cells) for cells in texts[conditions].to_numpy().tolist()],
            "chain": ["/".join(cells) for cells in texts[chain].to_numpy().tolist()],
            "generation": generations.astype(np.int64),
            "participant": participant,
        }
    )


def _names_given(table: Table, rows: pd.DataFrame) -> pd.Series:
    """The column `taught`. `NA` and its like are words only in a chain that answers with them."""
    cells = table.columns.get("taught", [""] * len(rows))
    taught = pd.Series(words_or_null(cells), rows.index, dtype=object)
    for mark in dict.fromkeys(cells):
        if mark == "NA" or LIKE_NO_ANSWER.fullmatch(mark):
            says_it = rows.assign(says=rows["term"] == mark).groupby(CHAIN_KEY)["says"]
            taught = taught.mask((taught == mark) & ~says_it.transform("any"))
            if mark == "NA" and "" not in cells and not {"trained", PHASE} & table.columns.keys():
                for row in np.flatnonzero(taught == mark).tolist():
                    raise table.error(
                        row,
                        "NA is one of this chain's answers, so in `taught` it could be that word "
                        "or mean that none was shown. Leave the cell empty where none was (in R, "
                        'write with na = ""), or add a column `trained`.',
                    )
    return taught


def _from_trials(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """Turn a log's training trials into the columns `trained` and `taught` of its answers."""
    key, training = [*PERSON_KEY, "place"], is_training(table)
    tests, trials = rows[~training].drop(columns="taught"), rows[training]
    in_term = pd.Series(words_or_null(table["term"]), rows.index)[training]
    in_term = in_term.where(trials["taught"].isna())
    _refuse_guesses(table, rows.assign(shown=in_term, before=_names_before(rows)))
    trials = trials.assign(taught=trials["taught"].fillna(in_term), trained=1, row=trials.index)
    shown = trials.groupby([*key, "taught"], sort=False, dropna=False, as_index=False).agg(
        trained=("trained", "sum"), row=("row", "first")
    )
    tests = tests.assign(row=tests.index).merge(
        shown.drop_duplicates(key).drop(columns="row"), how="left", on=key
    )
    was_asked = pd.MultiIndex.from_frame(shown[key]).isin(pd.MultiIndex.from_frame(tests[key]))
    rows = pd.concat([tests, shown[shown.duplicated(key) | ~was_asked]]).set_index("row")
    return rows.assign(trained=rows["trained"].fillna(0).astype("Int64")).sort_index()


def _refuse_guesses(table: Table, rows: pd.DataFrame) -> None:
    """Names that were shown match the last generation's one to one, and guesses do not."""
    pairs = rows.dropna(subset=["shown", "before"])
    pairs = pairs.drop_duplicates([*PERSON_KEY, "shown", "before"])
    clash = pairs.duplicated([*PERSON_KEY, "shown"]) | pairs.duplicated([*PERSON_KEY, "before"])
    for row in pairs.index[clash].tolist():
        raise table.error(
            row,
            f"in training, `{table.headings['term']}` does not follow the names of the generation "
            "before, so it may hold the person's guesses. Put the names that were shown in a "
            f"column `taught`, or name that column with {how_to_name('taught')}.",
        )


def _refuse_contradictions(table: Table, rows: pd.DataFrame) -> None:
    """One person's answers for one colour are all marked as trained, or none is."""
    if "trained" not in table:
        return
    marked = rows.assign(trained=rows["trained"] > 0).dropna(subset="term")
    marked = marked.drop_duplicates([*PERSON_KEY, "place", "trained"])
    for row in marked.index[marked.duplicated([*PERSON_KEY, "place"])].tolist():
        raise table.error(
            row,
            "this person's colour is marked as trained on one row, and not on another. Mark both "
            "alike, or if they are two people's, add a column `participant`. If the rows are "
            f"training and test trials, use {how_to_name('phase', table.headings['trained'])}.",
        )


def _refuse_own_labels(
    table: Table, rows: pd.DataFrame, inherited: pd.Series, fixed_terms: bool
) -> None:
    """Someone who answers in words that are new to the chain was not taught the last person's."""
    said = rows.dropna(subset="term")
    first_said = said.groupby([*CHAIN_KEY, "term"])["generation"].transform("min")
    said = said.assign(new=first_said == said["generation"], inherited=inherited)
    for _, own in said.groupby(PERSON_KEY):
        on_trained = own.dropna(subset="inherited")["new"]
        # People who may type any word often misspell one, so they must keep none at all.
        if len(on_trained) > 1 and (on_trained.mean() > 0.5 if fixed_terms else own["new"].all()):
            raise table.error(
                own.index[0],
                f"generation {own['generation'].iloc[0]} of chain {own['chain'].iloc[0]} answers "
                f"with new words ({listing(own['term'][own['new']].unique(), 4)}), so each person "
                "may have had labels of their own. Put the names that each was shown in a column "
                "`taught`.",
            )


def _times_shown(table: Table, rows: pd.DataFrame) -> Ints | list[None]:
    """`trained` says yes or no, or counts the showings. Without it, `taught` marks the colours."""
    if "trained" not in table:
        return rows["taught"].notna().to_numpy(int) if "taught" in table else [None] * len(rows)
    # R writes NA for the start, which nobody was trained for.
    cells = ["" if cell == "NA" else cell for cell in table["trained"]]
    table = table.with_column("trained", cells)
    if not any(cell[:1].isdigit() and cell[0] != "0" and cell != "1" for cell in cells):
        return table.truths("trained", empty=False).astype(np.int64)
    times = table.numbers("trained", 0, _MOST_SHOWINGS, empty=0)
    for row in np.flatnonzero(times % 1).tolist():
        raise table.error(row, f"trained is {cells[row]}. Write yes or no, or a whole number.")
    return times.astype(np.int64)


def _names_before(rows: pd.DataFrame) -> pd.Series:
    """For each row, the name that the generation before gave its colour, if it gave just one."""
    key = [*CHAIN_KEY, "generation", "place"]
    said = rows.dropna(subset="term").drop_duplicates([*key, "term"])
    said = said.drop_duplicates(key, keep=False)[[*key, "term"]]
    before = rows[key].merge(said.assign(generation=said["generation"] + 1), how="left")
    return before["term"].astype(object).set_axis(rows.index)


def _warn_of_repeats(table: Table, rows: pd.DataFrame) -> None:
    """With a column of participants, the shared reader has warned already."""
    if "speaker" in table or "count" in table:
        return
    again = rows.dropna(subset="term").duplicated([*CHAIN_KEY, "generation", "place"])
    if again.any():
        lines = named("line", [table.lines[row] for row in again.index[again]])
        warn(
            f"{table.name}: a generation names a colour again on {lines}. All count as one "
            "participant's answers. If there were several, add a column `participant`."
        )


def _in_natural_order(column: pd.Series) -> pd.Series:
    """So that chain 2 comes before chain 10. The spelling itself then parts 007 from 7."""
    text = column.astype(str)
    return text.str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True) + " " + text
