"""The ``irbl`` command."""

import sys

import typer

from irbl_lib.cli._audit import audit
from irbl_lib.cli._data import data
from irbl_lib.cli._studies import reproduce

app = typer.Typer(
    help="Learning from wrong labels: audit your own, or rerun the book's experiments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(audit)
app.command()(data)
app.command()(reproduce)


def main() -> None:
    """Run the command line. An error that the user can mend is a message, not a traceback."""
    try:
        app()
    except (ValueError, OSError, ModuleNotFoundError) as error:
        sys.exit(f"Error: {error}")
