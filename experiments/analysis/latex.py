"""A table as LaTeX."""

import re

import pandas as pd

from huechain.experiments.analysis.wording import heading, round_for_display, rounded, value_text

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    # After the end of a row, a bare [ or * would be read as its option.
    | {sign: "{" + sign + "}" for sign in "[*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        "“": "``",
        "”": "''",
        "−": "$-$",
        "×": r"$\times$",
        "σ": r"$\sigma$",
        "–": r"\textendash{}",
        "\n": " ",
        "\r": " ",
    }
)
_HEADINGS = {"low": "95% from", "high": "to"}


def latex_table(table: pd.DataFrame) -> str:
    """A summary, or any other table, as a `tabular` for the booktabs package.

    Text appears as typed. Numbers are rounded, except for a summary's swept values.
    """
    names = [str(name) for name in table]
    swept = _swept_columns(table)
    columns = [_cells(table[name], exact=name in swept) for name in table]
    alignment = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    header, *rows = (
        " & ".join(map(escaped, row)) + r" \\"
        for row in [[_HEADINGS.get(n, heading(n)) for n in names], *zip(*columns, strict=True)]
    )
    opening, closing = rf"\begin{{tabular}}{{{alignment}}}", r"\end{tabular}"
    return "\n".join(
        [opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", closing, ""]
    )


def _swept_columns(table: pd.DataFrame) -> list[str]:
    """Those before `measure`, or in a wide summary those before `runs`, which only text follows."""
    names = list(table)
    if "measure" in names:
        return names[: names.index("measure")]
    if "runs" in names:
        place = names.index("runs")
        if table.iloc[:, place + 1 :].select_dtypes("number").empty:
            return names[:place]
    return []


def _cells(column: pd.Series, exact: bool) -> list[str]:
    def cell(value: object) -> str:
        if column.name == "measure":
            return heading(str(value))
        if isinstance(value, float) and not exact:
            return rounded(value)
        return value_text(round_for_display(value))

    return ["" if pd.isna(value) else cell(value) for value in column]


def escaped(text: str) -> str:
    """Text that LaTeX prints as it was typed."""
    # Doubled, these would join into a dash or a quotation mark.
    return re.sub(r"([-,])(?=\1)", r"\1{}", text.translate(_ESCAPES))
