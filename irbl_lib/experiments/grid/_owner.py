"""Whose code a function, a class or a module is: a library's, or the user's own."""

import inspect
import sys
import sysconfig
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# Their code is covered by the package versions in the manifest.
_LIBRARIES = ("irbl_lib", "sklearn", "numpy", "scipy", "pandas", "torch", "builtins")
# Stored folders of the benchmark know these methods by name alone, as they know the library's.
_BENCHMARK_RIVALS = "benchmarks._auto_rivals"


def is_definition(thing: Any) -> bool:
    """A class or a function. Python 3.14 takes a ``partial`` for one, but that holds settings."""
    return inspect.isclass(thing) or (inspect.isroutine(thing) and not isinstance(thing, partial))


def is_from_library(definition: Any) -> bool:
    module = module_of(definition)
    return package_of(module) in _LIBRARIES or module == _BENCHMARK_RIVALS


def is_own_definition(thing: Any) -> bool:
    return is_definition(thing) and is_own_name(module_of(thing))


def is_own_module(thing: Any) -> bool:
    return inspect.ismodule(thing) and is_own_name(thing.__name__)


def is_own_name(module: str) -> bool:
    """Whether a module is neither Python's nor an installed package's."""
    package = package_of(module)
    if package in _LIBRARIES or package in sys.stdlib_module_names:
        return False
    if package in sys.modules:
        file = getattr(sys.modules[package], "__file__", None)
    else:
        file = getattr(find_spec(package), "origin", None)
    return file is None or not is_installed(Path(file))  # a notebook has no file


def name_with_package(definition: Any) -> str:
    return f"{package_of(getattr(definition, '__module__', None) or '')}.{definition.__name__}"


def is_installed(file: Path) -> bool:
    is_in_packages = {"site-packages", "dist-packages"}.intersection(file.parts)
    return bool(is_in_packages) or file.is_relative_to(sysconfig.get_path("stdlib"))


def module_of(definition: Any) -> str:
    return getattr(definition, "__module__", None) or "builtins"


def package_of(module: str) -> str:
    return module.partition(".")[0]
