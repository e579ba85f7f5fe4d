"""Tables on disk: Parquet with our metadata, and TSV."""

import csv
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from omicstrata import __version__
from omicstrata.atomic import atomic
from omicstrata.errors import InputError
from omicstrata.tables import Table

FORMAT_VERSION = 1
# 128 MB of floats in a row group: each is copied to be written, and smaller ones are slow.
GROUP_CELLS = 1 << 25
METADATA_KEY = b"omicstrata"


@contextmanager
def parquet_writer(
    path: Path, schema: pa.Schema, metadata: Mapping[str, Any] | None = None, *, numeric: bool = False
) -> Iterator[pq.ParquetWriter]:
    """Write Parquet in pieces. `numeric` skips the encodings that only slow a matrix of floats down."""
    ours = {"format_version": FORMAT_VERSION, "version": __version__, **(metadata or {})}
    with (
        atomic(path) as partial,
        pq.ParquetWriter(
            partial,
            schema.with_metadata({METADATA_KEY: json.dumps(ours, sort_keys=True)}),
            compression="none" if numeric else "snappy",
            use_dictionary=not numeric,
            write_statistics=not numeric,
            write_page_checksum=True,
        ) as writer,
    ):
        yield writer


@contextmanager
def parquet_reader(path: Path) -> Iterator[pq.ParquetFile]:
    """Open one of our Parquet files, turning damage met inside the block into a clear error."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            version = metadata_of(file).get("format_version")
            if version != FORMAT_VERSION:
                raise InputError(
                    f"{path}: has format version {version}, and omicstrata {__version__} reads version "
                    f"{FORMAT_VERSION}; use the release that wrote it, or a later one"
                )
            yield file
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except (OSError, pa.ArrowInvalid) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path}: is damaged ({cause}); delete it and run again") from None


def metadata_of(file: pq.ParquetFile) -> dict[str, Any]:
    return json.loads((file.metadata.metadata or {}).get(METADATA_KEY, b"{}"))


def read_metadata(path: Path) -> dict[str, Any]:
    with parquet_reader(path) as file:
        return metadata_of(file)


def write_table(
    path: Path, table: Mapping[str, Any], metadata: Mapping[str, Any] | None = None, *, numeric: bool = False
) -> None:
    arrow = pa.table({name: _to_arrow(column) for name, column in table.items()})
    vectors = any(pa.types.is_large_list(field.type) for field in arrow.schema)
    with parquet_writer(path, arrow.schema, metadata, numeric=numeric or vectors) as writer:
        writer.write_table(arrow, row_group_size=max(1, GROUP_CELLS // max(1, arrow.num_columns)))


def read_table(path: Path, columns: Sequence[str] | None = None) -> Table:
    """Every column as an array: text as objects, and vectors of equal length as a 2-D array."""
    with parquet_reader(path) as file:
        arrow = file.read(columns, use_threads=False)
    return {name: _to_numpy(column) for name, column in zip(arrow.column_names, arrow.columns, strict=True)}


def write_tsv(path: Path, table: Mapping[str, Any]) -> None:
    """Gaps are empty cells, and text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with atomic(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(map(_cell, table))
        writer.writerows(zip(*(map(_cell, column) for column in table.values()), strict=True))


def _to_arrow(column: Any) -> pa.Array:
    if isinstance(column, np.ndarray) and column.ndim == 2:
        offsets = np.arange(len(column) + 1) * column.shape[1]
        return pa.LargeListArray.from_arrays(offsets, np.ravel(column))
    array = pa.array(column)
    return array.cast(pa.string()) if pa.types.is_null(array.type) else array


def _to_numpy(column: pa.ChunkedArray) -> np.ndarray:
    array = column.combine_chunks()
    if pa.types.is_large_list(array.type) and len(array):
        return array.values.to_numpy(zero_copy_only=False, writable=True).reshape(len(array), -1)
    return array.to_numpy(zero_copy_only=False, writable=True)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return "" if value is None or value != value else str(value)
