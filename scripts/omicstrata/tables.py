"""Tables in memory."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Table = dict[str, Any]
"""Columns by name, each a list or an array. A 2-D array is one column holding a vector per row."""


def concat(tables: Sequence[Mapping[str, Any]]) -> Table:
    """Stack tables that have the same columns."""
    stacked: Table = {}
    for name in tables[0] if tables else ():
        parts = [table[name] for table in tables]
        if all(isinstance(part, np.ndarray) and part.shape[1:] == parts[0].shape[1:] for part in parts):
            stacked[name] = np.concatenate(parts)
        else:
            stacked[name] = [cell for part in parts for cell in part]
    return stacked


def from_rows(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> Table:
    """`columns` are by default those of the first row."""
    return {name: [row[name] for row in rows] for name in columns or rows[0]}


def take(table: Mapping[str, Any], rows: Any) -> Table:
    """The rows that a mask or an index picks from a table of arrays."""
    return {name: column[rows] for name, column in table.items()}
