"""The commands that lead from a results folder to a paper."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from huechain.experiments.terminal import print_table, tell, write_out


class FigureFormat(StrEnum):
    pdf = "pdf"
    svg = "svg"
    png = "png"


class Columns(StrEnum):
    one = "one"
    two = "two"


class TableFormat(StrEnum):
    csv = "csv"
    latex = "latex"


Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")]
Survey = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="A local copy of the World Color Survey; or set HUECHAIN_WCS."
    ),
]
RunPlugins = Annotated[
    bool,
    typer.Option("--run-plugins", help="Also draw the figures that run a plug-in learner's code."),
]


def plot(
    folder: Folder,
    formats: Annotated[
        list[FigureFormat] | None,
        typer.Option("--format", help="Repeatable. Default: pdf and png."),
    ] = None,
    width: Annotated[Columns, typer.Option(help="In journal columns.")] = Columns.two,
    wcs: Survey = None,
    run_plugins: RunPlugins = False,
) -> None:
    """Draw the figures of a results folder, in DIR/figures."""
    from huechain.experiments.plots import plot_results

    paths = plot_results(
        folder,
        formats=[each.value for each in formats or (FigureFormat.pdf, FigureFormat.png)],
        width=width.value,
        wcs=wcs,
        run_plugins=run_plugins,
    )
    tell(f"Wrote {len(paths)} figure files and captions.txt in {folder / 'figures'}")


def report(folder: Folder, wcs: Survey = None, run_plugins: RunPlugins = False) -> None:
    """Write DIR/report.html: one file to explore offline, or to send."""
    from huechain.experiments.plots import write_report

    tell(f"The report is {write_report(folder, wcs=wcs, run_plugins=run_plugins)}")


def summary(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Results folders.")],
    burn_in: Annotated[
        int | None,
        typer.Option(metavar="N", help="Average from generation N on. Default: the second half."),
    ] = None,
    style: Annotated[
        TableFormat, typer.Option("--format", help="CSV is laid out for the eye on a terminal.")
    ] = TableFormat.csv,
) -> None:
    """Print each condition's means, with 95% intervals over its runs."""
    from huechain.experiments.files.latex import latex_table
    from huechain.experiments.summarising import summarise

    table = summarise(folders if len(folders) > 1 else folders[0], burn_in=burn_in)
    if style is TableFormat.latex:
        write_out(latex_table(table))
    else:
        print_table(table)


def export(
    folder: Folder,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: DIR/csv.")] = None,
) -> None:
    """Write the tables as CSV, for R and spreadsheets."""
    from huechain.experiments.exporting import export_results

    paths = export_results(folder, out)
    tell(f"Wrote {len(paths)} tables in {paths[0].parent}")
