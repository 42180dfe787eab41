"""What a user's own function or class is made of: its code, and the values that it reaches."""

import dis
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

from irbl_lib.experiments.grid._owner import (
    is_definition,
    is_own_definition,
    is_own_module,
    is_own_name,
    name_with_package,
)

# scikit-learn and Python hang names of their own on a class, and some change as it is used.
_BOOKKEEPING = re.compile(r"__|_abc_|_sklearn|set_\w+_request")


def ingredients(definition: Any) -> list[Any]:
    """Its code, and the values that it uses from its own module."""
    if inspect.isclass(definition):
        return [definition.__bases__, _members(definition)]
    if not inspect.isfunction(definition):
        return []
    # Every global value, such as a notebook's settings; and the functions and classes that are
    # defined beside this one. Those from elsewhere are left to `helpers`.
    own_globals = {
        name: value
        for name, value in globals_used(definition).items()
        if not is_definition(value) or _is_beside(value, definition)
    }
    defaults = [definition.__defaults__, definition.__kwdefaults__]
    return [definition.__code__, *defaults, _closure(definition), own_globals]


def helpers(definition: Any) -> dict[str, Any]:
    """By name, what it uses from the user's other modules.

    Installed packages are not followed. But ``MODEL = SVC`` is a setting, so that name is kept.
    """
    if not inspect.isfunction(definition):
        # Such as a function under lru_cache, or one that Numba compiles.
        wrapped = getattr(definition, "__wrapped__", None)
        return {"wrapped": wrapped} if is_own_definition(wrapped) else {}
    used = globals_used(definition)
    found = {
        name: value
        for name, value in used.items()
        if is_own_definition(value) and not _is_beside(value, definition)
    }
    found |= {
        name: name_with_package(value) for name, value in used.items() if _is_alias(name, value)
    }
    names = _names(definition.__code__)
    for value in (*used.values(), *_closure(definition), *_imported_inside(definition)):
        if is_own_module(value):
            _add_attributes(value, names, found)
    return found


def _members(cls: type) -> dict[str, Any]:
    return {
        name: _function_behind(value)
        for name, value in vars(cls).items()
        if inspect.isfunction(value) or not _BOOKKEEPING.match(name)
    }


def _function_behind(member: Any) -> Any:
    if isinstance(member, property):
        return member.fget
    if isinstance(member, cached_property):
        return member.func
    return getattr(member, "__func__", member)  # of a static method or a class method


def _closure(function: FunctionType) -> list[Any]:
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            values.append(cell.cell_contents)
    return values


def globals_used(function: FunctionType) -> dict[str, Any]:
    values = {name: function.__globals__.get(name) for name in _names(function.__code__)}
    return {name: value for name, value in values.items() if value is not None}


def _names(code: CodeType) -> set[str]:
    """Every global and every attribute that the code names."""
    return {name for each in _with_nested(code) for name in each.co_names}


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _add_attributes(module: ModuleType, names: set[str], found: dict[str, Any]) -> None:
    """Code says only which names it uses, so each that the module has is taken to be meant."""
    for name in names & vars(module).keys():
        key, value = f"{module.__name__}.{name}", vars(module)[name]
        if key not in found:
            found[key] = value
            if is_own_module(value):
                _add_attributes(value, names, found)


def _imported_inside(function: FunctionType) -> Iterator[ModuleType]:
    """The user's modules that the function imports when it runs. They are imported now."""
    for code in _with_nested(function.__code__):
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for place, step in enumerate(steps):
            if step.opname != "IMPORT_NAME":
                continue
            # The two steps before an import load its number of dots, and the names after "import".
            dots, names = steps[place - 2].argval, steps[place - 1].argval
            if is_own_name(function.__module__ if dots else step.argval):
                with suppress(ImportError):
                    yield __import__(step.argval, function.__globals__, None, names or (), dots)


def _is_alias(name: str, value: Any) -> bool:
    """Whether it is an installed package's class or function, under another name."""
    is_installed = is_definition(value) and not is_own_definition(value)
    return is_installed and getattr(value, "__name__", name) != name


def _is_beside(helper: Any, function: FunctionType) -> bool:
    return getattr(helper, "__module__", None) == function.__module__
