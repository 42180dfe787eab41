"""Run one benchmark. In the folder ``notebooks``: ``python -m benchmarks NAME --out DIR``."""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

import benchmarks
from irbl_lib.experiments import Options

NAMES = [
    module.name.replace("_", "-")
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if not module.name.startswith("_")
]


def main(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(NAMES)}.")],
    out: Annotated[Path, typer.Option(help="Results go to a folder of their own under this one.")],
    datasets: Annotated[str | None, typer.Option(help="A,B,…; by default, those at hand.")] = None,
    seeds: Annotated[int | None, typer.Option(min=1, help="By default, the book's.")] = None,
    jobs: Annotated[int, typer.Option(min=-1, help="How many processes.")] = 1,
) -> None:
    """Measure speed, memory or quality against other tools, side by side in one run."""
    if name not in NAMES:
        raise typer.BadParameter(f"{name!r} is not one of {', '.join(NAMES)}.")
    options = Options(tuple(datasets.split(",")) if datasets else None, seeds, jobs)
    folder = out / f"benchmark-{name}"
    import_module(f"benchmarks.{name.replace('-', '_')}").run(folder, options)
    typer.echo(f"Wrote {folder}")


if __name__ == "__main__":
    typer.run(main)
