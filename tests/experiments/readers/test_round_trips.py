"""A table that pandas has written, in any of its ways, reads back as what was written."""

import csv
import io
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from huechain.experiments.people.chain_table import read_chains
from huechain.experiments.readers.networks import read_edges
from huechain.experiments.readers.spaces import read_palette
from huechain.experiments.readers.systems import read_need, read_start
from huechain.experiments.readers.text import TextFile
from huechain.learners.spaces.hue_circle import HueCircle

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")
quickly = settings(derandomize=True, deadline=None, database=None, max_examples=30)

WORDS = st.one_of(
    st.sampled_from(["NA", "None", "007", "7", "7.0", "1e5", "true", "#1", "a, b c", 'a "b"', "'"]),
    st.text(st.characters(categories=["Ll", "Lu", "Lo", "Nd"]), min_size=1, max_size=5).map(
        lambda word: unicodedata.normalize("NFC", word)
    ),
)
SAVED_AS = st.one_of(
    st.just("xlsx"),
    st.fixed_dictionaries(
        {
            "sep": st.sampled_from(",;\t|"),
            "decimal": st.sampled_from(".,"),
            "index": st.booleans(),
            "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
            "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
            "encoding": st.sampled_from(["utf-8", "utf-8-sig"]),
        }
    ),
)


def numbers(low, high):
    """With three decimals a number could be taken for thousands, which is rightly refused."""
    return st.floats(low, high).filter(lambda x: len(str(x).partition(".")[2]) != 3)


def written(table, how):
    content = io.BytesIO()
    if how == "xlsx":
        table.to_excel(content, index=False)
    else:
        table.to_csv(content, **how)
    return TextFile("t.xlsx" if how == "xlsx" else "t.csv", content.getvalue())


@quickly
@given(st.lists(numbers(0, 1e9), min_size=2, max_size=6), SAVED_AS, st.randoms())
def test_a_need(weights, how, random):
    table = pd.DataFrame({"hue": range(len(weights)), "weight": weights})
    shuffled = table.sample(frac=1, random_state=random.randrange(100), ignore_index=True)
    read = read_need(written(shuffled, how), HueCircle(len(weights)))
    np.testing.assert_allclose(read, weights, rtol=1e-14)


@quickly
@given(
    st.lists(st.tuples(numbers(0, 100), numbers(-99, 99), numbers(-99, 99)), min_size=2), SAVED_AS
)
def test_a_palette(lab, how):
    palette = read_palette(written(pd.DataFrame(lab, columns=["L", "a", "b"]), how))
    np.testing.assert_allclose(palette.lab, lab, rtol=1e-14)


@quickly
@given(st.lists(WORDS, min_size=2, max_size=6), SAVED_AS)
def test_a_start(terms, how):
    table = pd.DataFrame({"term": terms, "hue": range(len(terms))})
    system = read_start(written(table, how), HueCircle(len(terms)))
    assert list(system) == list(dict.fromkeys(terms))
    assert all(system[term][hue] == 1 for hue, term in enumerate(terms))


@quickly
@given(st.lists(st.integers(0, 999), min_size=3, max_size=8, unique=True), SAVED_AS)
def test_a_network(agents, how):
    table = pd.DataFrame({"source": agents[:-1], "target": agents[1:]})
    edges = np.sort(agents)[read_edges(written(table, how), len(agents))]
    assert sorted(edges.tolist()) == sorted(map(sorted, table.to_numpy().tolist()))


@quickly
@given(
    st.dictionaries(
        st.tuples(WORDS, st.integers(0, 3), WORDS, st.integers(0, 7)),
        st.tuples(WORDS, st.integers(1, 12), WORDS),
        min_size=1,
        max_size=8,
    ),
    SAVED_AS,
)
def test_a_labs_chains(answers, how):
    columns = ["chain", "generation", "participant", "place", "term", "trained", "taught"]
    rows = [(*who, term, times, f"{taught}x") for who, (term, times, taught) in answers.items()]
    table = pd.DataFrame(rows, columns=columns).rename(columns={"place": "hue"})
    read = read_chains(written(table, how), HueCircle(8), by=[], fixed_terms=False)
    assert sorted(read[columns].itertuples(index=False, name=None)) == sorted(rows)
