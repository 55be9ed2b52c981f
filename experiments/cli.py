"""The `huechain` command. Each subcommand is a thin call of a public function."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from huechain import experiments
from huechain.experiments import paper_commands
from huechain.experiments.errors import InputError, RunError
from huechain.experiments.paper_commands import Survey
from huechain.experiments.terminal import print_table, route_messages, tell, write_out

app = typer.Typer(
    help="Iterated-learning experiments on colour terms.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Set a key, as in noise.colour=0.2. Repeatable."
    ),
]
Workers = Annotated[int | None, typer.Option(help="Processes to use. Default: the usable cores.")]


@app.command()
def run(
    config: Annotated[str, typer.Argument(help="A TOML file, or a name from `huechain list`.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: results/NAME.")] = None,
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
    ] = None,
    figures: Annotated[bool, typer.Option(help="Draw the figures at the end.")] = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the config, and estimate time and disk.")
    ] = False,
    wcs: Survey = None,
) -> None:
    """Run an experiment, or resume or extend one."""
    if dry_run:
        cost = experiments.estimate_experiment(
            config, overrides=overrides or (), workers=workers, wcs=wcs
        )
        write_out(f"{cost}\n")
        return
    results = experiments.run_experiment(
        config,
        out,
        overrides=overrides or (),
        workers=workers,
        scheduler=scheduler,
        figures=figures,
        wcs=wcs,
    )

    from huechain.experiments.runner.closing import closing_summary, final_means

    if "generations" in results.tables:
        tell("Means in the last generation:")
        print_table(final_means(results))
    tell(closing_summary(results, drawn=figures))


@app.command("list")
def list_() -> None:
    """List the shipped experiments."""
    shipped = experiments.list_experiments()
    width = max(map(len, shipped))
    write_out("".join(f"{name:{width}}  {line}\n" for name, line in shipped.items()))


@app.command()
def show(name: str) -> None:
    """Print a shipped experiment as TOML to start from."""
    write_out(experiments.show_experiment(name))


@app.command()
def learn(
    examples: Annotated[Path, typer.Argument(help="A table of `term` and `hue` (or `chip`).")],
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the curves here.")] = None,
    overrides: Overrides = None,
    wcs: Survey = None,
) -> None:
    """Train one learner, and print its memberships."""
    print_table(experiments.learn(examples, overrides=overrides or (), plot=plot, wcs=wcs))


app.command()(paper_commands.plot)
app.command()(paper_commands.report)
app.command()(paper_commands.summary)
app.command()(paper_commands.export)


@app.command()
def replicate(
    study: Annotated[str | None, typer.Argument(help="Default: every study.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: results/studies.")
    ] = None,
    workers: Workers = None,
    wcs: Survey = None,
) -> None:
    """Check the engine against published and reference results."""
    table = experiments.replicate(study, out, workers=workers, wcs=wcs)
    print_table(table)
    if not table["holds"].all():
        raise typer.Exit(1)


@app.command()
def compare(
    source: Annotated[str, typer.Argument(help="A results folder, a naming table, or `wcs`.")],
    overrides: Overrides = None,
    generations: Annotated[
        list[str] | None,
        typer.Option(metavar="N,N", help="Of a results folder. Default: the last."),
    ] = None,
    pairs: Annotated[
        bool, typer.Option("--pairs", help="A row for each system and language.")
    ] = False,
    rotations: Annotated[bool, typer.Option("--rotations", help="Add the rotation test.")] = False,
    wcs: Survey = None,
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
            pairs=pairs,
            rotations=rotations,
        )
    )


@app.command()
def fetch_wcs() -> None:
    """Download the World Color Survey into your cache."""
    from huechain.experiments.files.wcs_download import CITATION

    tell(f"The survey is in {experiments.fetch_wcs()}")
    write_out(f"{CITATION}\n")


def main() -> None:
    # BLAS threads would only fight with the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    route_messages()
    try:
        app()
    except InputError as error:
        tell(f"Error: {error}")
        sys.exit(2)
    except (RunError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(1)
