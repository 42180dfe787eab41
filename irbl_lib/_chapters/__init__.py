"""What the book's notebooks need to work for a student: settings, exercises, and their own file."""

from irbl_lib._chapters._exercises import Answer, solution, working
from irbl_lib._chapters._own_data import audit_own, download_button
from irbl_lib._chapters._settings import (
    ANY_SEED,
    ListOf,
    Name,
    Number,
    OneOf,
    Rates,
    SomeOf,
    Whole,
    check_settings,
)
from irbl_lib._chapters._stop import StopError
from irbl_lib._chapters._warnings import say_cautions

__all__ = [
    "ANY_SEED",
    "Answer",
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
    "download_button",
    "say_cautions",
    "solution",
    "working",
]
