"""The switch by which a notebook knows that it runs for the book's pages, and for no reader."""

import os


def is_building_book() -> bool:
    return os.environ.get("IRBL_BOOK") == "1"
