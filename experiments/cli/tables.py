"""The commands that lead from a results folder to tables, and that set it beside the survey."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from huechain import experiments
from huechain.experiments.cli.options import (
    Columns,
    FolderArgument,
    Overrides,
    Survey,
    column_headings,
)
from huechain.experiments.cli.terminal import print_table, tell, write_out
from huechain.experiments.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


class TableFormat(StrEnum):
    """How a table is printed."""

    csv = "csv"
    latex = "latex"


BurnIn = Annotated[
    int | None,
    typer.Option(metavar="N", help="Average from generation N on. Default: the second half."),
]
By = Annotated[str, typer.Option(metavar="COLUMN", help="A swept key, `condition` or `group`.")]
Baseline = Annotated[
    str | None,
    typer.Option(metavar="VALUE", help="What to subtract from the rest. Default: the first."),
]
Format = Annotated[
    TableFormat, typer.Option("--format", help="CSV is laid out for the eye on a terminal.")
]


def summary(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Results folders, or a CSV from `compare`."),
    ],
    burn_in: BurnIn = None,
    by: Annotated[
        str | None, typer.Option(metavar="group", help="Give each group's own measures.")
    ] = None,
    wide: Annotated[
        bool, typer.Option("--wide", help="One row for each condition, as mean [low, high].")
    ] = False,
    style: Format = TableFormat.csv,
) -> None:
    """Print each condition's means, with 95% intervals over its runs."""
    results = folders if len(folders) > 1 else _source(folders[0])
    _print(experiments.summarise(results, burn_in=burn_in, by=by, wide=wide), style)


def contrast(
    folder: FolderArgument,
    by: By,
    baseline: Baseline = None,
    burn_in: BurnIn = None,
    style: Format = TableFormat.csv,
) -> None:
    """Print the differences between conditions, with 95% intervals over the runs."""
    _print(experiments.contrast(_source(folder), by, baseline=baseline, burn_in=burn_in), style)


def power(
    folder: FolderArgument,
    by: By,
    runs: Annotated[
        str, typer.Option(metavar="N,N,...", help="The numbers of chains in each condition.")
    ] = "5,10,20",
    baseline: Baseline = None,
    burn_in: BurnIn = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the figure. Default: DIR/power.")
    ] = None,
    figures: Annotated[bool, typer.Option(help="Draw the figure.")] = True,
    style: Format = TableFormat.csv,
) -> None:
    """Print the chance that `contrast` finds each difference, with so many chains."""
    try:
        sizes = [int(size) for size in runs.split(",")]
    except ValueError:
        raise InputError(f"--runs takes whole numbers, as in 5,10,20, not {runs!r}.") from None
    out = out or (folder.parent if folder.is_file() else folder) / "power"
    table = experiments.power(
        _source(folder), by, sizes, baseline=baseline, burn_in=burn_in, out=out if figures else None
    )
    _print(table, style)


def _source(path: Path) -> "Path | pd.DataFrame":
    """A results folder, or else the table that `compare` printed into this file."""
    import pandas as pd

    if not path.is_file():
        return path
    labels = dict.fromkeys(["system", "run", "chain", "language", "condition", "group"], str)
    try:
        return pd.read_csv(path, dtype=labels, keep_default_na=False, na_values=[""])
    except ValueError as error:
        raise InputError(f"{path}: is not a table that `compare` printed ({error}).") from None


def _print(table: "pd.DataFrame", style: TableFormat) -> None:
    if style is TableFormat.latex:
        write_out(experiments.latex_table(table))
    else:
        print_table(table)


def export(
    folder: FolderArgument,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: DIR/csv.")] = None,
) -> None:
    """Write the tables as CSV, for R and spreadsheets."""
    paths = experiments.export_results(folder, out)
    tell(f"Wrote {len(paths)} tables in {paths[0].parent}")


def compare(
    source: Annotated[
        str,
        typer.Argument(
            help="A results folder, a naming table, `wcs`, or a part such as `wcs:odd`."
        ),
    ],
    overrides: Overrides = None,
    generations: Annotated[
        list[str] | None,
        typer.Option(metavar="N,N", help="Default: a run's last, or all of a table's."),
    ] = None,
    speakers: Annotated[
        int | None, typer.Option(metavar="N", help="Adults to interview in each run. Default: 25.")
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Take a run's own shares, in place of interviews.")
    ] = False,
    pairs: Annotated[
        bool, typer.Option("--pairs", help="A row for each system and language.")
    ] = False,
    rotations: Annotated[bool, typer.Option("--rotations", help="Add the rotation test.")] = False,
    wcs: Survey = None,
    overall: Annotated[
        bool, typer.Option("--overall", help="Score each condition's systems as a set.")
    ] = False,
    scorecard: Annotated[
        bool, typer.Option("--scorecard", help="Set each measure beside the languages'.")
    ] = False,
    pool: Annotated[bool, typer.Option("--pool", help="Make one set of all conditions.")] = False,
    types: Annotated[
        bool,
        typer.Option("--types", help="Count each type, beside the survey's. Needs space.foci."),
    ] = False,
    languages: Annotated[
        str | None,
        typer.Option(metavar="SET", help="Against these only: wcs:odd, wcs:even or wcs:1,5,9."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Keep its values apart, as in --by speaker. Repeatable."
        ),
    ] = None,
    columns: Columns = None,
) -> None:
    """Measure systems against the World Color Survey."""
    chosen = [part for text in generations or () for part in text.replace(",", " ").split()]
    if not all(part.isdecimal() for part in chosen):
        raise InputError("--generations takes whole numbers, as in --generations 0,10,20.")
    print_table(
        experiments.compare(
            source,
            overrides=overrides or (),
            wcs=wcs,
            generations=[int(part) for part in chosen] or None,
            speakers=speakers,
            exact=exact,
            pairs=pairs,
            rotations=rotations,
            overall=overall,
            scorecard=scorecard,
            types=types,
            pool=pool,
            languages=languages,
            columns=column_headings(columns),
            by=[name.strip() for text in by or () for name in text.split(",")],
        )
    )


def fetch_wcs() -> None:
    """Download the World Color Survey into your cache."""
    from huechain.experiments.readers.wcs_files import CITATION

    tell(f"The survey is in {experiments.fetch_wcs()}")
    write_out(f"{CITATION}\n")
