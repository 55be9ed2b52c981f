"""The commands that run experiments and studies, and that train one learner."""

import sys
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
from huechain.experiments.cli.terminal import fitted_to, print_table, tell, write_out
from huechain.experiments.errors import InputError
from huechain.experiments.store.files import user_path, writing


def run(
    config: Annotated[str, typer.Argument(help="A TOML file, or a name from `huechain list`.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: results/NAME.")] = None,
    overrides: Overrides = None,
    columns: Columns = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
    ] = None,
    figures: Figures = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the config, and estimate time and disk.")
    ] = False,
    wcs: Survey = None,
) -> None:
    """Run an experiment, or resume or extend one."""
    changes = [*(overrides or ()), *column_overrides(columns)]
    if dry_run:
        cost = experiments.estimate_experiment(config, overrides=changes, workers=workers, wcs=wcs)
        write_out(f"{cost}\n")
        return
    results = experiments.run_experiment(
        config,
        out,
        overrides=changes,
        workers=workers,
        scheduler=scheduler,
        figures=figures,
        wcs=wcs,
    )

    from huechain.experiments.runner.closing import closing_summary, final_means

    if "generations" in results.tables:
        tell("Means in the last generation:")
        print_table(final_means(results))
    tell(fitted_to(sys.stderr, closing_summary(results, drawn=figures)))


def list_() -> None:
    """List the shipped experiments."""
    shipped = experiments.list_experiments()
    width = max(map(len, shipped))
    lines = "".join(f"{name:{width}}  {line}\n" for name, line in shipped.items())
    write_out(fitted_to(sys.stdout, lines, indent=width + 2))


def show(
    name: str,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save it in this new file instead.")
    ] = None,
) -> None:
    """Print a shipped experiment as TOML to start from."""
    text = experiments.show_experiment(name)
    if out is None:
        write_out(text)
        return
    out = user_path(out)
    if out.exists():
        raise InputError(f"{out}: is there already. Remove it, or use another --out.")
    with writing(out):
        out.write_bytes(text.encode())
    tell(f"Wrote {out}")


def replicate(
    study: Annotated[str | None, typer.Argument(help="Default: every study.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: results/studies.")
    ] = None,
    workers: Workers = None,
    wcs: Survey = None,
) -> None:
    """Check the engine against published and reference results."""
    table = experiments.replicate(study, user_path(out) if out else None, workers=workers, wcs=wcs)
    print_table(table)
    if not table["holds"].all():
        raise typer.Exit(1)


def learn(
    examples: Annotated[Path, typer.Argument(help="A table of `term` and `hue` (or `chip`).")],
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the curves here.")] = None,
    overrides: Overrides = None,
    wcs: Survey = None,
    columns: Columns = None,
) -> None:
    """Train one learner, and print its memberships."""
    headings = column_headings(columns)
    print_table(
        experiments.learn(examples, overrides=overrides or (), plot=plot, wcs=wcs, columns=headings)
    )
