"""Descriptions of a grid's parts by which a changed setting or an edit to its code is noticed.

A result folder stores one for each part, such as ``GLC(estimator=Logistic(C=1.0, …), …)``. A user's
own function or class appears as its name and a hash of its code, such as ``my_noise#3fa0…``. So
the text of a description is a stored format: to change it is to orphan every result folder.
"""

import hashlib
import inspect
import logging
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from types import CodeType
from typing import Any

import joblib
import numpy as np

from irbl_lib.experiments.grid import _own_code
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.experiments.grid._owner import (
    is_definition,
    is_from_library,
    is_own_definition,
    module_of,
    package_of,
)
from irbl_lib.experiments.grid._stale import unnamed_settings
from irbl_lib.learners import TorchClassifier

CODE_HASH = re.compile(r"#[0-9a-f]+")  # in a description
_IN_EVERY_MANIFEST = ("irbl_lib", "numpy", "scipy", "pandas", "sklearn", "numba")
_DIGITS = 12  # of a hash: enough to tell edits apart, and few enough for a message


def describe(thing: Any) -> str:
    """The thing's settings, and for the user's own functions and classes a hash of their code."""
    return _Describer().describe(thing)


def has_own_code(description: str) -> bool:
    return CODE_HASH.search(description) is not None


def reached(thing: Any) -> list[Any]:
    """The classes, functions and modules that it is made of, or that its own code names."""
    describer = _Describer()
    describer.describe(thing)
    return describer.met


def packages(thing: Any) -> dict[str, str]:
    """The version of each installed package that it reaches."""
    met = reached(thing)
    names = {
        package_of(each.__name__ if inspect.ismodule(each) else module_of(each)) for each in met
    }
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in sorted(names)}
    if any(each is TorchClassifier for each in met):  # it imports PyTorch only when it is fitted
        found["torch"] = version("torch")
    return {
        name: str(number)
        for name, number in found.items()
        if number and name not in _IN_EVERY_MANIFEST and name not in sys.stdlib_module_names
    }


def fits(stored: str, thing: Any, *, follows_helpers: bool = True) -> bool:
    """Whether a stored description is of this thing.

    Another version may have written it, which lacked a parameter that is now at its default. So it
    must name every setting that is not a default, and no setting that the thing does not have.
    Nor could it name a newer setting that only keeps what that version did.
    Version 0.2.0 and earlier did not follow helpers into other modules.
    """
    describer = _Describer(follows_helpers)
    least = _words(replace(describer, names_defaults=False).describe(thing))
    least = [word for word in least if word not in unnamed_settings(stored)]
    most = _words(describer.describe(thing))
    # scikit-learn gives a parameter this value before it drops it.
    said = [word for word in _words(stored) if not word.endswith("='deprecated'")]
    return _is_within(least, said) and _is_within(said, most)


def _words(description: str) -> list[str]:
    """``IRBL(cv=5, tol=0)`` has the words ``IRBL``, ``(``, ``cv=5``, ``tol=0`` and ``)``."""
    return [word for word in re.split(r", |([()\[\]])", description) if word]


def _is_within(some: list[str], words: list[str]) -> bool:
    """Whether ``some`` are among ``words``, in the same order."""
    rest = iter(words)
    return all(word in rest for word in some)


@dataclass(frozen=True)
class _Describer:
    follows_helpers: bool = True
    names_defaults: bool = True
    inside: tuple[int, ...] = ()  # what is being described already, since a thing may hold itself
    # Shared by all that one outermost definition reaches, so that each helper is read only once.
    helpers_seen: set[int] | None = None
    met: list[Any] = field(default_factory=list)  # shared by all parts of one description

    def describe(self, thing: Any) -> str:
        if isinstance(thing, np.generic):
            thing = thing.item()
        if isinstance(thing, str | int | float | bool | None):
            return repr(thing)
        if isinstance(thing, Dataset) and not self.inside:
            return thing.digest
        if id(thing) in self.inside:
            return "…"
        return replace(self, inside=(*self.inside, id(thing)))._by_kind(thing)

    def _by_kind(self, thing: Any) -> str:
        if isinstance(thing, Mapping):
            return ", ".join(f"{key}={self.describe(thing[key])}" for key in sorted(thing, key=str))
        if isinstance(thing, list | tuple):
            return f"[{', '.join(map(self.describe, thing))}]"
        if isinstance(thing, set | frozenset):
            return self.describe(sorted(map(replace(self, names_defaults=True).describe, thing)))
        if isinstance(thing, partial):
            arguments = f"{self.describe(thing.args)}, {self.describe(thing.keywords)}"
            return f"{self.describe(thing.func)}({arguments})"
        if inspect.ismethod(thing):
            return f"{self.describe(thing.__self__)}.{thing.__name__}"
        if inspect.ismodule(thing):
            return thing.__name__
        if isinstance(thing, CodeType):
            return thing.co_code.hex() + self.describe([thing.co_consts, thing.co_names])
        if is_definition(thing):
            return replace(self, names_defaults=True)._definition(thing)
        if hasattr(thing, "get_params"):
            return self._estimator(thing)
        return self._other_object(thing)

    def _definition(self, definition: Any) -> str:
        self.met.append(definition)
        if is_from_library(definition):
            return definition.__name__
        if inspect.isfunction(definition) and is_own_definition(definition):
            used = _own_code.globals_used(definition).values()
            self.met.extend(each for each in used if is_definition(each) or inspect.ismodule(each))
        code = self.describe(_own_code.ingredients(definition))
        if self.follows_helpers:
            code += self._helpers(definition)
        return f"{definition.__name__}#{hashlib.sha256(code.encode()).hexdigest()[:_DIGITS]}"

    def _helpers(self, definition: Any) -> str:
        """The text that stands for its helpers. One that was met before is only named."""
        seen = {id(definition)} if self.helpers_seen is None else self.helpers_seen
        describer, texts = replace(self, helpers_seen=seen), []
        for name, helper in sorted(_own_code.helpers(definition).items()):
            is_repeated = is_definition(helper) and id(helper) in seen
            seen.add(id(helper))
            texts.append(name if is_repeated else f"{name}={describer.describe(helper)}")
        return ", ".join(texts)

    def _estimator(self, estimator: Any) -> str:
        declared = inspect.signature(type(estimator)).parameters
        settings = []
        for name, value in sorted(estimator.get_params(deep=False).items()):
            text = self.describe(value)
            is_default = name in declared and text == self.describe(declared[name].default)
            if self.names_defaults or not is_default:
                settings.append(f"{name}={text}")
        return f"{self.describe(type(estimator))}({', '.join(settings)})"

    def _other_object(self, thing: Any) -> str:
        if isinstance(thing, logging.Logger):  # it holds every other logger, and decides nothing
            return type(thing).__name__
        if hasattr(thing, "state_dict"):  # a PyTorch module, whose pickle holds addresses
            weights = {name: values.cpu().numpy() for name, values in thing.state_dict().items()}
            layers = re.sub(r"\s+", " ", f" {thing} {joblib.hash(weights)}")
            return self.describe(type(thing)) + layers
        if hasattr(thing, "__dict__") and not hasattr(thing, "shape"):
            return f"{self.describe(type(thing))}({self.describe(vars(thing))})"
        try:
            return joblib.hash(thing)
        except Exception:  # a lock or an open file: nothing that decides a result
            return type(thing).__name__
