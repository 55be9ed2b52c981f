"""The commands that fit a model, and that take in a lab's chains."""

from pathlib import Path
from typing import Annotated

import typer

from huechain import experiments
from huechain.experiments.cli.options import (
    Columns,
    Figures,
    Overrides,
    Survey,
    Workers,
    column_headings,
    column_overrides,
)
from huechain.experiments.cli.terminal import print_table, tell
from huechain.experiments.errors import InputError

Config = Annotated[str, typer.Argument(help="A TOML file with [ranges], or a shipped name.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send the trials to this Dask scheduler.")
]


def fit(
    config: Config,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Default: results/NAME-fit, or results/NAME-posterior."),
    ] = None,
    posterior: Annotated[
        bool, typer.Option("--posterior", help="Cover the ranges evenly, and give intervals.")
    ] = False,
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    figures: Figures = True,
    wcs: Survey = None,
    columns: Columns = None,
) -> None:
    """Find the settings that come nearest to a target, or resume that search."""
    found = experiments.fit(
        config,
        out,
        posterior=posterior,
        overrides=[*(overrides or ()), *column_overrides(columns)],
        workers=workers,
        scheduler=scheduler,
        figures=figures,
        wcs=wcs,
    )
    tell(found.estimates.to_string(index=False, float_format="{:.4g}".format))
    tell("\nThe best settings, on fresh seeds:")
    print_table(found.scores)
    tell(f"Wrote {found.path}. To run the best settings: huechain run {found.path / 'best.toml'}")


def rank(
    configs: Annotated[
        list[str], typer.Argument(help="A TOML file for each model, or one with [[conditions]].")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: results/NAME-rank.")
    ] = None,
    recover: Annotated[
        int,
        typer.Option(metavar="N", help="Also rank on N data sets made by each fitted model."),
    ] = 0,
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    figures: Figures = True,
    wcs: Survey = None,
    columns: Columns = None,
) -> None:
    """Fit rival models alike, and rank them on data that they were not fitted to."""
    found = experiments.rank(
        configs,
        out,
        recover=recover,
        overrides=[*(overrides or ()), *column_overrides(columns)],
        workers=workers,
        scheduler=scheduler,
        figures=figures,
        wcs=wcs,
    )
    print_table(found.scores)
    if found.confusion is not None:
        tell("\nThe share of each model's simulated data sets on which a model came first:")
        tell(found.confusion.to_string(float_format="{:.0%}".format))
    tell(f"Wrote {found.path}.")


def sensitivity(
    config: Config,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: results/NAME-sensitivity.")
    ] = None,
    samples: Annotated[
        int, typer.Option(help="Each costs a trial for every range, and three more.")
    ] = 128,
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    figures: Figures = True,
    wcs: Survey = None,
    columns: Columns = None,
) -> None:
    """Print how much of each final measure's variance is owed to each key, and to chance."""
    found = experiments.sensitivity(
        config,
        out,
        samples=samples,
        overrides=[*(overrides or ()), *column_overrides(columns)],
        workers=workers,
        scheduler=scheduler,
        figures=figures,
        wcs=wcs,
    )
    print_table(found.indices)
    tell(f"Wrote {found.path}.")


def import_chains(
    chains: Annotated[
        str,
        typer.Argument(
            help="A table of `chain`, `generation`, `hue` or `chip`, and `term`. Or published "
            "chains: carr2020 or ferdinand2020."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The results folder to make. Default: results/NAME."),
    ] = None,
    overrides: Overrides = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADING", help="A column that tells conditions apart. Repeatable."),
    ] = None,
    wcs: Survey = None,
    columns: Columns = None,
) -> None:
    """Make a results folder of a lab's own chains, or of published ones."""
    results = experiments.import_chains(
        chains,
        out,
        overrides=overrides or (),
        by=by or (),
        columns=column_headings(columns),
        wcs=wcs,
    )
    tell(f"Wrote {results.path}, for `summary`, `plot`, `report`, `compare` and `likelihood`.")


def likelihood(
    people: Annotated[
        str,
        typer.Argument(
            metavar="DIR", help="A folder from `huechain import`, or survey languages: wcs:odd."
        ),
    ],
    config: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A config with the learner and speaker, as best.toml."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A row for each chain, condition or language."),
    ] = None,
    total: Annotated[bool, typer.Option("--total", help="One row for all the people.")] = False,
    examples: Annotated[
        str | None,
        typer.Option(metavar="N,N", help="A survey speaker's answers that are heard. Default: 40."),
    ] = None,
    speakers: Annotated[
        int | None, typer.Option(metavar="N", help="Speakers of each language. Default: all.")
    ] = None,
    turned: Annotated[
        bool, typer.Option("--turned", help="Add their systems, turned around the hue columns.")
    ] = False,
    figure: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the learning curve, as .pdf, .svg or .png."),
    ] = None,
    overrides: Overrides = None,
    wcs: Survey = None,
) -> None:
    """Print how well a learner and speaker predict each participant, in bits for an answer."""
    numbers = [] if examples is None else examples.replace(",", " ").split() or [""]
    if not all(number.isdecimal() and len(number) < 10 for number in numbers):
        raise InputError("--examples takes whole numbers, as in --examples 5,10,20,40.")
    if figure:
        from huechain.experiments.plots import learning_curve_plot, style

        if len(numbers) < 2:
            raise InputError("--figure draws a learning curve. Add --examples 5,10,20,40.")
        style.check_formats([figure.suffix[1:]])
    table = experiments.likelihood(
        people,
        config,
        overrides=overrides or (),
        by=[name.strip() for text in by or () for name in text.split(",")],
        total=total,
        examples=[int(number) for number in numbers] or None,
        speakers=speakers,
        turned=turned,
        wcs=wcs,
    )
    print_table(table)
    if figure:
        with style.paper_style():
            drawn, ((ax,),) = style.new_figure()
            learning_curve_plot(table, ax=ax)
            style.save_figure(drawn, figure.with_suffix(""), [figure.suffix[1:]])
        tell(f"Wrote {figure}.")
