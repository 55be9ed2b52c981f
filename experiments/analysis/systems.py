"""Naming systems: q(term | colour), with a row for each colour and a column for each term."""

import numpy as np
import pandas as pd


def naming_shares(colours: pd.Series, terms: pd.Series) -> pd.DataFrame:
    """Turn answers into a system on the colours that were shown. A null term is no answer.

    A colour that was shown but never named gets a uniform row.
    """
    rows, shown = pd.factorize(colours, sort=True)
    columns, said = pd.factorize(terms, sort=True)
    counts = np.zeros((len(shown), len(said)))
    np.add.at(counts, (rows[columns >= 0], columns[columns >= 0]), 1)
    counts[~counts.any(axis=1)] = 1
    return pd.DataFrame(
        counts / counts.sum(axis=1, keepdims=True),
        index=pd.Index(shown, name="colour"),
        columns=pd.Index(list(said), name="term"),
    )
