"""What the chapters need beside the library: displays, settings, exercises and a reader's file.

A notebook runs in its own folder, and so finds this package with nothing installed.
"""

from helpers._display import expect, say, show, show_moving, show_table
from helpers._dots import mean_cells
from helpers._download import download_button
from helpers._exercises import Answer, solution, working
from helpers._own_data import audit_own
from helpers._panels import curve_panels
from helpers._settings import (
    ANY_SEED,
    Folder,
    ListOf,
    Name,
    Number,
    OneOf,
    Rates,
    SomeOf,
    Whole,
    check_settings,
)
from helpers._stop import StopError
from helpers._warnings import say_cautions

__all__ = [
    "ANY_SEED",
    "Answer",
    "Folder",
    "ListOf",
    "Name",
    "Number",
    "OneOf",
    "Rates",
    "SomeOf",
    "StopError",
    "Whole",
    "audit_own",
    "check_settings",
    "curve_panels",
    "download_button",
    "expect",
    "mean_cells",
    "say",
    "say_cautions",
    "show",
    "show_moving",
    "show_table",
    "solution",
    "working",
]
