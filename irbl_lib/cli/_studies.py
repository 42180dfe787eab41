"""``irbl reproduce``."""

from pathlib import Path
from typing import Annotated

import typer

from irbl_lib.datasets import DataUnavailableError, at_hand
from irbl_lib.experiments import (
    STUDIES,
    GridError,
    NoDataError,
    Options,
    beside_published,
    load_study,
)

Out = Annotated[Path, typer.Option(help="Results go to a folder of their own under this one.")]
Datasets = Annotated[str | None, typer.Option(help="A,B,…; by default, those at hand.")]
Seeds = Annotated[int | None, typer.Option(min=1, help="By default, as many as in the book.")]
Jobs = Annotated[int, typer.Option(min=-1, help="How many processes; -1 for one a core.")]
Scheduler = Annotated[str | None, typer.Option(help="The address of a Dask scheduler.")]


def reproduce(
    study: Annotated[str, typer.Argument(help=f"{', '.join(STUDIES)} or all.")],
    out: Out,
    datasets: Datasets = None,
    seeds: Seeds = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Rerun a study of the book. An interrupted one goes on when the command is repeated."""
    if study not in (*STUDIES, "all"):
        raise typer.BadParameter(f"{study!r} is not one of {', '.join(STUDIES)} or all.")
    options = Options(_names(datasets), seeds, jobs, scheduler)
    failed = False
    for name in STUDIES if study == "all" else [study]:
        typer.echo(f"{name}:", err=True)
        try:
            load_study(name).reproduce(out / name, options)
            typer.echo(f"{beside_published(name, out / name)}Wrote {out / name}")
        except (NoDataError, DataUnavailableError, ModuleNotFoundError) as error:
            if study != "all":
                raise
            typer.echo(f"Skipped {name}. {error}", err=True)
        except GridError as error:
            typer.echo(f"Error: {error}", err=True)
            failed = True
        except KeyboardInterrupt:
            typer.echo(
                "Interrupted. Finished cells are kept: repeat the command to go on.", err=True
            )
            raise typer.Exit(130) from None
    raise typer.Exit(int(failed))


def _names(text: str | None) -> tuple[str, ...] | None:
    if text is None:
        return None
    names = tuple(dict.fromkeys(name.strip() for name in text.split(",") if name.strip()))
    for name in names:
        at_hand(name)  # refuses an unknown name before any work is done
    return names
