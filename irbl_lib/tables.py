"""The audit's reader of tables, for use on its own."""

from irbl_lib._audit import MAX_BYTES, MAX_ROWS, read_table

__all__ = ["MAX_BYTES", "MAX_ROWS", "read_table"]
