"""The library's cautions, where a reader's settings may well call for one."""

import warnings
from typing import Any

from helpers._display import say
from irbl_lib.biquality import BiqualityWarning
from irbl_lib.naive_bayes import IdentifiabilityWarning


def say_cautions() -> None:
    """From now on, each is a paragraph of the page, and no red text that names a line of code."""
    show_otherwise = warnings.showwarning

    def show(message: Any, category: type[Warning], *more: Any, **options: Any) -> None:
        if issubclass(category, BiqualityWarning | IdentifiabilityWarning):
            say(f"> With these settings, the library cautions: {message}")
        else:
            show_otherwise(message, category, *more, **options)

    warnings.showwarning = show
