"""Descriptions of a grid's parts that change when, and only when, their results might."""

import hashlib
import inspect
import re
import sys
from collections.abc import Mapping
from functools import partial
from types import CodeType
from typing import Any

import joblib
import numpy as np

from irbl_lib.experiments.grid._dataset import Dataset

# Their code is covered by the package versions in the manifest.
_LIBRARIES = ("irbl_lib", "sklearn", "numpy", "scipy", "pandas", "torch", "builtins")
_PLAIN = str | int | float | bool | None


# Marks in a draft: around a parameter at its default, after each, and around a private name.
_DEFAULT, _END_DEFAULT, _NEXT, _PRIVATE = "\x01", "\x02", "\x03", "\x04"


def describe(thing: Any) -> str:
    """The thing's settings, and for the user's own functions and classes a hash of their code."""
    return _plain(_draft(thing))


def fits(stored: str, thing: Any) -> bool:
    """Whether a stored description is of this thing.

    It may come from another version, which lacked a parameter that is now at its default, had one
    that scikit-learn has since dropped, or gave another name to something private.
    """
    pattern = re.sub(rf"{_PRIVATE}\w+", r"\\w+", re.escape(_draft(thing)))
    for mark, meaning in {_DEFAULT: "(?:", _END_DEFAULT: ")?", _NEXT: r"(?:, |(?=\)))"}.items():
        pattern = pattern.replace(mark, meaning)
    without_dropped = re.sub(r"\w+='deprecated'(, )?", "", stored)
    return any(re.fullmatch(pattern, text) for text in (stored, without_dropped))


def _plain(draft: str) -> str:
    text = re.sub(f"[{_DEFAULT}{_END_DEFAULT}{_PRIVATE}]", "", draft)
    return text.replace(f"{_NEXT})", ")").replace(_NEXT, ", ")


def _draft(thing: Any, _within: tuple[int, ...] = ()) -> str:
    if isinstance(thing, np.generic):
        thing = thing.item()
    if isinstance(thing, _PLAIN):
        return repr(thing)
    if isinstance(thing, Dataset) and not _within:
        return thing.digest
    if id(thing) in _within:
        return "…"
    inner = partial(_draft, _within=(*_within, id(thing)))
    if isinstance(thing, Mapping):
        return ", ".join(f"{key}={inner(thing[key])}" for key in sorted(thing, key=str))
    if isinstance(thing, list | tuple):
        return f"[{', '.join(map(inner, thing))}]"
    if isinstance(thing, set | frozenset):
        return inner(sorted(map(inner, thing)))
    if isinstance(thing, partial):
        return f"{inner(thing.func)}({inner(thing.args)}, {inner(thing.keywords)})"
    if inspect.ismethod(thing):
        return f"{inner(thing.__self__)}.{thing.__name__}"
    if inspect.ismodule(thing):
        return thing.__name__
    if isinstance(thing, CodeType):
        return thing.co_code.hex() + inner([thing.co_consts, thing.co_names])
    if _is_definition(thing):
        if _is_library(thing):
            return _PRIVATE * _is_private(thing) + thing.__name__
        code = _plain(inner(_code(thing)))
        return f"{thing.__name__}#{hashlib.sha256(code.encode()).hexdigest()[:12]}"
    if hasattr(thing, "get_params"):
        declared, settings = inspect.signature(type(thing)).parameters, ""
        for name, value in sorted(thing.get_params(deep=False).items()):
            text = f"{name}={inner(value)}{_NEXT}"
            is_default = name in declared and inner(value) == inner(declared[name].default)
            settings += f"{_DEFAULT}{text}{_END_DEFAULT}" if is_default else text
        return f"{inner(type(thing))}({settings})"
    if hasattr(thing, "state_dict"):  # a PyTorch module, whose pickle holds addresses
        weights = {name: values.cpu().numpy() for name, values in thing.state_dict().items()}
        return re.sub(r"\s+", " ", f"{inner(type(thing))} {thing} {joblib.hash(weights)}")
    if hasattr(thing, "__dict__") and not hasattr(thing, "shape"):
        return f"{inner(type(thing))}({inner(vars(thing))})"
    try:
        return joblib.hash(thing)
    except Exception:  # a lock or an open file: nothing that decides a result
        return type(thing).__name__


def _is_definition(thing: Any) -> bool:
    """A class or a function. Python 3.14 takes a ``partial`` for one, but that holds settings."""
    return inspect.isclass(thing) or (inspect.isroutine(thing) and not isinstance(thing, partial))


def _is_library(thing: Any) -> bool:
    return (getattr(thing, "__module__", None) or "builtins").partition(".")[0] in _LIBRARIES


def _is_private(thing: Any) -> bool:
    """One of ours that no public module offers. Only our studies use it, under a fixed name."""
    module = str(getattr(thing, "__module__", ""))
    if not module.startswith("irbl_lib"):
        return False
    path = module.partition("._")[0].split(".")
    homes = (sys.modules[".".join(path[: end + 1])] for end in range(len(path)))
    return thing.__name__[0] == "_" or not any(hasattr(home, thing.__name__) for home in homes)


def _code(thing: Any) -> list[Any]:
    if inspect.isclass(thing):
        # scikit-learn and Python hang names of their own on a class; some change as it is used.
        own = {
            name: getattr(value, "__func__", getattr(value, "fget", value))
            for name, value in vars(thing).items()
            if inspect.isfunction(value) or not re.match(r"__|_abc_|_sklearn|set_\w+_request", name)
        }
        return [thing.__bases__, own]
    if not inspect.isfunction(thing):
        return []
    closure = [cell.cell_contents for cell in thing.__closure__ or ()]
    # A notebook's settings are globals, and so are the helper functions beside this one.
    named = {name: thing.__globals__.get(name) for name in _names(thing.__code__)}
    used = {
        name: value
        for name, value in named.items()
        if not (_is_definition(value) or value is None)
        or getattr(value, "__module__", None) == thing.__module__
    }
    return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, closure, used]


def _names(code: CodeType) -> set[str]:
    nested = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*nested)
