"""A Sphinx extension for the API pages: examples that run as copied."""

import ast
import builtins
import doctest
import inspect
import pkgutil
import re
import sys
from importlib import import_module
from itertools import groupby

from sphinx.application import Sphinx

import irbl_lib


def _complete_examples(app: Sphinx, what: str, name: str, obj: object, _: object, lines: list):
    """A doctest sees its module's names and the examples before it. A copy of it does not."""
    module = sys.modules.get(getattr(obj, "__module__", name), irbl_lib)
    completed, earlier = [], []
    for _, paragraph in groupby(lines, lambda line: bool(line.strip())):
        block = list(paragraph)
        if block[0].startswith(">>>"):
            if _undefined(block) & _defined(earlier):
                block = earlier + block
            earlier = block
            imports = sorted(_import(each, vars(module)[each]) for each in _undefined(block))
            imports.sort(key=lambda line: (line.startswith("from"), "irbl_lib" in line))
            block = [f">>> {line}" for line in imports] + _close_blocks(block)
        completed += block
    lines[:] = completed


def _nodes(block: list[str]) -> list[ast.AST]:
    examples = doctest.DocTestParser().get_examples("\n".join(block))
    return list(ast.walk(ast.parse("".join(example.source for example in examples))))


def _defined(block: list[str]) -> set[str]:
    names = set()
    for node in _nodes(block):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                names.add(name)
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
    return names


def _undefined(block: list[str]) -> set[str]:
    used = {node.id for node in _nodes(block) if isinstance(node, ast.Name)}
    return used - _defined(block) - set(dir(builtins))


def _import(name: str, value: object) -> str:
    """The statement that brings ``value`` in as ``name``, from the shortest public module."""
    if inspect.ismodule(value):
        package, _, last = value.__name__.rpartition(".")
        statement = f"from {package} import {last}" if package else f"import {last}"
        return statement if last == name else f"{statement} as {name}"
    ours = [found.name for found in pkgutil.iter_modules(irbl_lib.__path__, "irbl_lib.")]
    home = getattr(value, "__module__", "irbl_lib").split(".")
    candidates = [".".join(home[: depth + 1]) for depth in range(len(home))] + ours
    for module in candidates:
        if "._" not in module and getattr(import_module(module), name, None) is value:
            return f"from {module} import {name}"
    raise LookupError(f"An example uses {name}, which no public module exports.")


def _close_blocks(block: list[str]) -> list[str]:
    """At the interpreter's prompt, an indented block ends only with an empty line."""
    return re.sub(r"(\n\.\.\.  +.*)(?=\n>>>)", r"\1\n...", "\n".join(block)).split("\n")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("autodoc-process-docstring", _complete_examples, priority=900)  # after Napoleon
    return {"parallel_read_safe": True}
