"""A view's values with their ids, and the Parquet file that keeps them between steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from omicstrata import storage
from omicstrata.inputs.grid import as_floats

STRIP_CELLS = 1 << 18  # read at a time, so that they are turned around within the CPU's cache


@dataclass
class Matrix:
    values: np.ndarray
    """float32 (samples, features) in either memory order, NaN for gaps."""
    samples: list[str]
    features: list[str]
    chromosomes: list[str] | None = None
    """For each feature "1" to "22", "X", "Y", "MT", or "" if unknown."""


def save_matrix(path: Path, matrix: Matrix, metadata: Mapping[str, Any] | None = None) -> None:
    """The longer side goes in rows, since Parquet is slow with very many columns."""
    if len(matrix.features) >= len(matrix.samples):
        corner, rows, columns, values = "feature", matrix.features, matrix.samples, matrix.values.T
    else:
        corner, rows, columns, values = "sample", matrix.samples, matrix.features, matrix.values
    schema = pa.schema([(corner, pa.string()), *(pa.field(name, pa.float32(), False) for name in columns)])
    chromosomes = None if matrix.chromosomes is None else ",".join(matrix.chromosomes)
    step = max(1, storage.GROUP_CELLS // max(1, len(columns)))
    ours = {**(metadata or {}), "chromosomes": chromosomes}
    with storage.parquet_writer(path, schema, ours, numeric=True) as writer:
        for start in range(0, len(rows), step):
            block = _transposed(values[start : start + step])
            floats = [pa.Array.from_buffers(pa.float32(), len(c), [None, pa.py_buffer(c)]) for c in block]
            ids = pa.array(rows[start : start + step], pa.string())
            writer.write_batch(pa.RecordBatch.from_arrays([ids, *floats], schema=schema))


def _transposed(values: np.ndarray) -> np.ndarray:
    """In strips that stay in the CPU's cache, which is several times quicker than in one go."""
    result = np.empty(values.shape[::-1], np.float32)
    for start in range(0, len(values), 128):
        result[:, start : start + 128] = values[start : start + 128].T
    return result


def load_matrix(path: Path) -> Matrix:
    with storage.parquet_reader(path) as file:
        corner, *columns = file.schema_arrow.names
        listed = storage.metadata_of(file).get("chromosomes")
        values = np.empty((file.metadata.num_rows, len(columns)), np.float32)
        rows: list[str] = []
        for group in range(file.num_row_groups):
            ids = file.reader.read_row_group(group, [0], use_threads=False).column(0).to_pylist()
            block, width = values[len(rows) : len(rows) + len(ids)], max(16, STRIP_CELLS // max(1, len(ids)))
            for start in range(0, len(columns), width):
                # Not by name, since an id may equal the corner's.
                positions = range(1 + start, 1 + min(start + width, len(columns)))
                strip = file.reader.read_row_group(group, positions, use_threads=False)
                block[:, start : start + width] = as_floats(strip)
            rows += ids
    pa.default_memory_pool().release_unused()
    chromosomes = None if listed is None else listed.split(",")
    if corner == "feature":
        return Matrix(values.T, columns, rows, chromosomes)
    return Matrix(values, rows, columns, chromosomes)
