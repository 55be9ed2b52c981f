"""Tables as CSV and as LaTeX."""

import csv
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import InputError
from huechain.experiments.analysis.latex import latex_table
from huechain.experiments.analysis.summaries import summarise
from huechain.experiments.store.export import export_results


def test_exported_tables_read_back_exactly(run, tmp_path):
    # More runs than one chunk of a table holds.
    results = run(replicates=105, generations=1, space={"hues": 12})
    assert len(list(results.chunks("generations"))) > 1
    paths = export_results(results, tmp_path)
    assert [path.stem for path in paths] == results.tables
    for path in paths:
        exported = pd.read_csv(path, engine="pyarrow")
        stored = results.read(path.stem)
        if "chances" in stored:
            exported["chances"] = [np.float32(cell.split()) for cell in exported["chances"]]
        pd.testing.assert_frame_equal(exported, stored, check_dtype=False, check_exact=True)


def test_no_exported_cell_is_a_formula(awkward, awkward_terms, tmp_path):
    cells = set()
    for path in export_results(awkward, tmp_path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells |= {cell for row in csv.reader(file) for cell in row}
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert set(awkward_terms) - cells == {"=1+1"}
    assert "'=1+1" in cells


def test_only_text_that_could_be_a_formula_is_marked(run, tmp_path):
    marked, plain = (
        ["-1+1", "+x", "@SUM(A1)", " =1", "\tx", "\uff1d1"],
        ["-1.5", "a=b", 'say "a,b"'],
    )
    results = run(replicates=1, generations=0, conditions=[{"name": n} for n in marked + plain])
    export_results(results, tmp_path)
    names = pd.read_csv(tmp_path / "runs.csv")["condition"].tolist()
    assert names == [f"'{name}" for name in marked] + plain


def test_export_replaces_its_own_files_only(swept, tmp_path):
    export_results(swept, tmp_path)
    export_results(swept, tmp_path)
    (tmp_path / "terms.csv").write_text("colour,term\n")
    with pytest.raises(InputError, match=r"terms\.csv: is not a file that export wrote"):
        export_results(swept, tmp_path)
    assert (tmp_path / "terms.csv").read_text() == "colour,term\n"
    with pytest.raises(InputError, match="cannot be written"):
        export_results(swept, tmp_path / "terms.csv" / "inside")


def test_latex_rounds_measures_and_not_swept_values():
    summary = pd.DataFrame(
        {"noise_word": [0.00125], "measure": "n_terms", "mean": 2 / 3, "low": 0.00002, "high": None}
    )
    header, row = (line for line in latex_table(summary).splitlines() if line.endswith(r"\\"))
    assert header == r"Word noise (probability) & Measure & Mean & 95\% from & to \\"
    assert row == r"0.00125 & Number of terms & 0.667 & 2.0e-05 &  \\"


def test_latex_escapes_terms(awkward):
    terms = awkward.terms.query("generation == 0")[["term"]].drop_duplicates()
    assert latex_table(terms).splitlines()[4:-2] == [
        r"\$x\textasciicircum{}\$ \\",
        r"\textless{}b\textgreater{}red\textless{}/b\textgreater{} \\",
        r"=1+1 \\",
        r"\_pale \\",
        r"红 \\",
        r"007 \\",
    ]


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext",
)
def test_latex_typesets_text_as_typed(awkward, tmp_path):
    names = ["[a]", "*b", "a--b", "50%&#{}", "a|b", "a\\b", "$x$", "<b>"]
    tables = [latex_table(pd.DataFrame({"name": names})), latex_table(summarise(awkward)[:6])]
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text("\n\n".join([preamble, *tables, r"\end{document}"]))
    for command in ("pdflatex -halt-on-error t.tex", "pdftotext t.pdf"):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    assert set(names) <= set((tmp_path / "t.txt").read_text().split())


def test_no_printed_cell_is_a_formula(run, command_here):
    results = run(conditions=[{"name": name} for name in ("=1+1", "@x", "-2")])
    for arguments in (["summary"], ["contrast", "--by", "condition"]):
        printed = command_here(*arguments, results.path).stdout.splitlines()
        cells = {cell for row in csv.reader(printed) for cell in row}
        assert {"'=1+1", "'@x", "-2"} <= cells
        assert not {"=1+1", "@x"} & cells
