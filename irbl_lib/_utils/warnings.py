"""The warnings of the estimators that need no trusted label, and the line that they point at."""

import inspect
import warnings


class IdentifiabilityWarning(UserWarning):
    """The data do not determine the model."""


class IndependenceWarning(IdentifiabilityWarning):
    """Attributes depend on each other within a class, which the model mistakes for noise."""


def warn_user(message: str, category: type[Warning]) -> None:
    """Warn at the line that called into the library, however deep the check lies."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("irbl_lib."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
