"""Write the notebook of each script named, with the cells that the book folds folded there too."""

import sys
from pathlib import Path

import jupytext
import nbformat

for script in map(Path, sys.argv[1:]):
    notebook = jupytext.read(script)
    notebook.metadata.pop("jupytext", None)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"  # a random one would change the file at each run
        cell.metadata.pop("lines_to_next_cell", None)
        if {"solution", "hide-input"} & set(cell.metadata.get("tags", [])):
            cell.metadata["jupyter"] = {"source_hidden": True}
    nbformat.write(notebook, script.with_suffix(".ipynb"))
    script.touch()  # in JupyterLab, jupytext refuses a notebook that is newer than its script
