"""The values that a chapter's settings may have. The tests draw their settings from these too."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from IPython import get_ipython

from helpers._gate import gate_of
from helpers._stop import StopError


class _NotAllowedError(Exception):
    pass


@dataclass(frozen=True)
class Number:
    low: float
    high: float

    def __str__(self) -> str:
        return f"a number from {self.low:g} to {self.high:g}"

    def read(self, value: Any) -> Any:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        _require(is_number and self.low <= value <= self.high)
        return float(value)


class Whole(Number):
    def __str__(self) -> str:
        return f"a whole number from {self.low:_} to {self.high:_}"

    def read(self, value: Any) -> int:
        _require(super().read(value).is_integer())
        return int(value)


@dataclass(frozen=True)
class OneOf:
    choices: Sequence[Any]

    def __str__(self) -> str:
        return f"one of {', '.join(map(repr, self.choices))}"

    def read(self, value: Any) -> Any:
        plain = value.strip().lower() if isinstance(value, str) else value
        _require(np.isscalar(plain) and plain in self.choices)
        return self.choices[self.choices.index(plain)]


class SomeOf(OneOf):
    def __str__(self) -> str:
        return f"a list of one or more of {', '.join(map(repr, self.choices))}"

    def read(self, value: Any) -> list[Any]:
        return ListOf(OneOf(self.choices), len(self.choices)).read(value)


@dataclass(frozen=True)
class ListOf:
    """A lone value is a list of one, and a repeated one counts once."""

    each: Any
    most: int

    def __str__(self) -> str:
        return f"a list of 1 to {self.most} values, each {self.each}"

    def read(self, value: Any) -> list[Any]:
        values = value if isinstance(value, list | tuple | range) else [value]
        found = list(dict.fromkeys(map(self.each.read, values)))
        _require(1 <= len(found) <= self.most)
        return found


@dataclass(frozen=True)
class Rates:
    each: float
    total: float

    def __str__(self) -> str:
        return (
            f"two numbers, such as (0.2, 0.5), each from 0 to {self.each:g} and with a sum up to "
            f"{self.total:g}"
        )

    def read(self, value: Any) -> tuple[float, ...]:
        _require(isinstance(value, list | tuple) and len(value) == 2)
        rates = tuple(map(Number(0, self.each).read, value))
        _require(round(sum(rates), 9) <= self.total)
        return rates


@dataclass(frozen=True)
class Name:
    """Of a file, a folder or a column."""

    may_be_none: bool = False

    def __str__(self) -> str:
        return "a name in quotation marks" + ", or None" * self.may_be_none

    def read(self, value: Any) -> str | None:
        if value is None and self.may_be_none:
            return None
        _require(isinstance(value, str | Path) and str(value).strip())
        return str(value)


class Folder(Name):
    """One that a chapter writes to."""

    def __str__(self) -> str:
        return f"{super().__str__()}, and outside results, which holds the book's stored runs"

    def read(self, value: Any) -> str | None:
        name = super().read(value)
        stored = Path("results").resolve()
        _require(name is None or not Path(name).expanduser().resolve().is_relative_to(stored))
        return name


ANY_SEED = Whole(0, 1_000_000)


def check_settings(notebook: dict[str, Any], **rules: Any) -> None:
    """Stop at a setting that its rule refuses. Each other one is put in its plain form."""
    gate = gate_of(get_ipython())
    gate.names, gate.is_shut = list(rules), True
    for name, rule in rules.items():
        if name not in notebook:
            raise StopError(
                f"{name} is not set. Run the cell of settings above, and then this one."
            )
        value = notebook[name]
        try:
            notebook[name] = rule.read(value)
        except _NotAllowedError:
            raise StopError(
                f"{name} must be {rule}; it is {value!r}.{_on_commas(value)} "
                "Change it in the cell above, and run all cells again."
            ) from None
    gate.is_shut = False


def _require(condition: Any) -> None:
    if not condition:
        raise _NotAllowedError


def _on_commas(value: Any) -> str:
    """Python reads 0,8 as two numbers."""
    if isinstance(value, tuple) and all(isinstance(each, int) for each in value):
        return " In a number, write a point for decimals, and no comma."
    return ""
