"""The commands that set systems beside the World Color Survey."""

from typing import Annotated

import typer

from huechain import experiments
from huechain.experiments.cli.options import Columns, Overrides, Survey, column_headings
from huechain.experiments.cli.terminal import print_table, tell, write_out
from huechain.experiments.errors import InputError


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


COMMANDS = {"compare": compare, "fetch-wcs": fetch_wcs}
