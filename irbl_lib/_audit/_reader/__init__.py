"""From a file, as people save it, to its cells, its labels and the columns to learn from."""
