"""The folder of an audit in rounds: its sheets, its record and its outputs.

One rule holds: an answer counts only for the row's cells, the label column and the class names
that it was given for. ``_rule`` checks the table against it, and ``_reading`` each sheet.

A row has three names. Its *number* is its place in the file, and changes when the table is sorted.
Its *key* is a digest of its identifier or its content. Its *serial* is given when its key is first
seen, and never changes: answers and samples go by serial.

The record says which rows each sheet asked for, and how they were chosen. It holds no answer. All
that follows from the answers is worked out again on each run, from what the sheets then hold.
"""
