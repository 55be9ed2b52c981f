"""The commands that draw a results folder or describe it, and the one for the live page."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from huechain import experiments
from huechain.experiments.cli.options import FolderArgument, RunPlugins, Survey
from huechain.experiments.cli.terminal import tell, write_out


class FigureFormat(StrEnum):
    """The choices of `--format`."""

    pdf = "pdf"
    svg = "svg"
    png = "png"


class Columns(StrEnum):
    """The choices of `--width`."""

    one = "one"
    two = "two"


def plot(
    folder: FolderArgument,
    formats: Annotated[
        list[FigureFormat] | None,
        typer.Option("--format", help="Repeatable. Default: pdf and png."),
    ] = None,
    width: Annotated[Columns, typer.Option(help="In journal columns.")] = Columns.two,
    out: Annotated[Path | None, typer.Option(help="The folder. Default: DIR/figures.")] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes to draw on. Default: one for each core.")
    ] = None,
    wcs: Survey = None,
    run_plugins: RunPlugins = False,
) -> None:
    """Draw the figures of a results folder, in DIR/figures."""
    from huechain.experiments.plots.folder import plot_results
    from huechain.experiments.pools import usable_cores

    paths = plot_results(
        folder,
        out=out,
        workers=workers or usable_cores(),
        formats=[each.value for each in formats or (FigureFormat.pdf, FigureFormat.png)],
        width=width.value,
        wcs=wcs,
        run_plugins=run_plugins,
    )
    tell(f"Wrote {len(paths)} figure files and captions.txt in {out or folder / 'figures'}")


def report(
    folder: FolderArgument,
    out: Annotated[Path | None, typer.Option(help="The file. Default: DIR/report.html.")] = None,
    wcs: Survey = None,
    run_plugins: RunPlugins = False,
) -> None:
    """Write DIR/report.html: one file to explore offline, or to send."""
    from huechain.experiments.pages.report import write_report

    tell(f"The report is {write_report(folder, out=out, wcs=wcs, run_plugins=run_plugins)}")


class TextFormat(StrEnum):
    """The values of `--format`."""

    text = "text"
    latex = "latex"


def methods(
    folder: FolderArgument,
    style: Annotated[
        TextFormat, typer.Option("--format", help="Plain, or to paste.")
    ] = TextFormat.text,
    odd: Annotated[
        bool, typer.Option("--odd", help="Describe the model in the ODD protocol instead.")
    ] = False,
) -> None:
    """Print a methods paragraph for a results folder, with its references."""
    describe = experiments.odd_description if odd else experiments.methods_paragraph
    write_out(describe(folder, latex=style is TextFormat.latex))


def serve(
    config: Annotated[
        str | None, typer.Argument(help="A TOML file, or a name from `huechain list`.")
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any free port.")] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    wcs: Survey = None,
) -> None:
    """Serve a live page, on which to try settings and to teach one learner."""
    experiments.serve(config, port=port, browser=browser, wcs=wcs)
