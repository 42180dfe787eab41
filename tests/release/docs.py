"""The examples of a release's user docs. To store them, with that release importable:

python tests/release/docs.py ITS_FOLDER tests/release/docs

The commands in `commands.txt` are copied from the pages by hand, since most stand in running text.
"""

import inspect
import pkgutil
import re
import sys
from pathlib import Path
from runpy import run_path

PROGRAMS = ["README.md", "book/guide.md"]


def documented(root):
    """Each name of the API pages. A module stands for its members."""
    pages = "".join(page.read_text("utf-8") for page in sorted(root.glob("book/api/*.md")))
    for kind, name in re.findall(r"\.\. (\S+):: (irbl_lib\S+)", pages):
        if kind != "automodule":
            yield name
            continue
        module = pkgutil.resolve_name(name)
        own = [n for n, value in vars(module).items() if getattr(value, "__module__", 0) == name]
        members = getattr(module, "__all__", own)
        yield from (f"{name}.{member}" for member in members if member[0] != "_")


def example(name, complete):
    """As the site shows it, with its imports."""
    thing = pkgutil.resolve_name(name)
    lines = (inspect.getdoc(thing) or "").partition("Examples\n--------\n")[2].splitlines()
    complete(None, "", name, thing, None, lines)
    return "\n".join(lines)


if __name__ == "__main__":
    root, out = map(Path, sys.argv[1:])
    out.mkdir(exist_ok=True)
    for page in map(root.joinpath, PROGRAMS):
        blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
        (out / f"{page.stem}.txt").write_text("\n".join(blocks), "utf-8")
    complete = run_path(str(root / "book/_ext/api.py"))["_complete_examples"]
    entries = (f"# {name}\n{example(name, complete)}".strip() for name in documented(root))
    (out / "api.txt").write_text("\n\n".join(entries) + "\n", "utf-8")
