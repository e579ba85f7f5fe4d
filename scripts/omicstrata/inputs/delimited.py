"""The numbers of a text matrix, read block by block."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from omicstrata.errors import InputError
from omicstrata.inputs import files
from omicstrata.inputs.cells import GAPS, chromosome, decimal_mark, is_gap, is_number, number
from omicstrata.inputs.grid import MAX_CELLS, Grid, row_ids
from omicstrata.inputs.layout import Layout
from omicstrata.progress import Progress

_BLOCK_CHARACTERS = 1 << 18  # with its offsets and values, a block stays in the CPU's cache
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_QUOTED_DELIMITER = "\x1f"

Block = tuple[np.ndarray, list[Sequence[str]]]
"""Values (rows, value columns), and the cells of each text column."""


def read_delimited(path: Path, head: files.Head, text: IO[str], layout: Layout) -> Grid:
    """`text` is what follows the head."""
    parser = _Parser(path, layout, head)
    # A bytearray grows by remapping its pages, so the matrix is never in memory twice.
    memory = bytearray()
    texts: list[list[str]] = [[] for _ in parser.text_columns]
    block, progress = "", Progress(f"Rows read of {path.name}")
    for block in _blocks("".join(head.lines[layout.first_line - 1 :]), text):
        values, cells = parser.parse(block)
        progress.advance(len(values))
        memory += np.ascontiguousarray(values).reshape(-1).data
        for column, more in zip(texts, cells, strict=True):
            column += more
        if len(memory) > 4 * MAX_CELLS:
            raise InputError(f"{path}: has more than {MAX_CELLS:,} values; keep fewer features in it")
    values = np.frombuffer(memory, np.float32).reshape(-1, len(layout.value_columns))
    if layout.last_line not in block[-len(layout.header) - 200 :]:
        raise InputError(f"{path}: ends before {layout.last_line}, so it is cut off; download it again")
    if layout.n_rows not in (None, len(values)):
        raise InputError(
            f"{path}: announces {layout.n_rows:,} rows and has {len(values):,}; "
            "download it again, or correct the count if you edited it"
        )
    by_column = dict(zip(parser.text_columns, texts, strict=True))
    place = layout.chromosome_column
    return Grid(
        values,
        row_ids([by_column[i] for i in layout.id_columns], len(values)),
        layout.names,
        corner=layout.header[layout.id_columns[0]] if layout.id_columns else "",
        chromosomes=None if place is None else [chromosome(cell) for cell in by_column[place]],
        features_in_rows=layout.features_in_rows,
        one_sample=layout.one_sample,
        notes=layout.notes + ["The rows have no ids, so they are numbered."] * (not layout.id_columns),
    )


def _blocks(start: str, text: IO[str]) -> Iterator[str]:
    while block := start + text.read(_BLOCK_CHARACTERS) + text.readline():
        yield block
        start = ""


def _strings(offsets: np.ndarray, data: bytes, valid: np.ndarray | None = None) -> pa.Array:
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, [bitmap, *map(pa.py_buffer, (offsets, data))])


def _gap_spellings() -> pa.Array:
    spellings = [spell(gap).encode() for gap in GAPS for spell in (str, str.upper, str.title)]
    return _strings(np.cumsum([0, *map(len, spellings)], dtype=np.int32), b"".join(spellings))


class _Parser:
    """A regular block is converted at once. Any other goes cell by cell, which also locates a fault."""

    def __init__(self, path: Path, layout: Layout, head: files.Head) -> None:
        self.path, self.layout = path, layout
        self.line = layout.first_line
        place = [] if layout.chromosome_column is None else [layout.chromosome_column]
        self.text_columns = list(dict.fromkeys(layout.id_columns + place))
        self.width = len(layout.header)
        self.is_value = np.zeros(self.width, bool)
        self.is_value[layout.value_columns] = True
        first, last = layout.value_columns[0], layout.value_columns[-1]
        self.pick = slice(first, last + 1) if self.is_value[first:last].all() else self.is_value
        self.is_plain = True  # no gap or padding has been met, so none is looked for
        self.gaps = _gap_spellings()
        inner = f"[^{re.escape(layout.delimiter)}\n]"
        self.quoted = re.compile(f'"(?<!{inner}")([^"\n]*)"(?!{inner})')

        rows = [row for row in head.rows[head.numbers.index(self.line) :] if len(row) == self.width]
        step = 1 + len(rows) * len(layout.value_columns) // 2000
        self._learn_decimal([row[i] for row in rows for i in layout.value_columns[::step]])

    def _learn_decimal(self, cells: list[str]) -> None:
        """Whole numbers fit either mark, so a later block may still change it. "" is a mark unknown."""
        self.decimal = decimal_mark(cells, self.layout.delimiter) or ""
        self.settled = bool(self.decimal) and any(self.decimal in cell for cell in cells)

    def parse(self, block: str) -> Block:
        if parsed := self._at_once(block):
            self.line += len(parsed[0])
        else:
            spaced = "\n\n" in block or block.startswith("\n")
            parsed = (spaced and self._at_once(re.sub("\n+", "\n", block).lstrip("\n"))) or self._by_cells(
                block
            )
            self.line += block.count("\n")
        values, texts = parsed
        if not texts or "" in texts[0]:
            has_values = np.count_nonzero(~np.isnan(values), axis=1).tolist()
            filled = [row for row, cells in enumerate(zip(has_values, *texts, strict=True)) if any(cells)]
            return values[filled], [[column[row] for row in filled] for column in texts]
        return parsed

    def _at_once(self, block: str) -> Block | None:
        """Arrow parses the cells as one array of strings, since its CSV reader is slow with many columns."""
        delimiter = self.layout.delimiter
        if '"' in block:
            block = self.quoted.sub(lambda cell: cell[1].replace(delimiter, _QUOTED_DELIMITER), block)
        raw = ("\n" + block + "\n" * (not block.endswith("\n"))).encode()
        characters = np.frombuffer(raw, np.uint8)
        is_line_end = characters == ord("\n")
        n_rows = int(np.count_nonzero(is_line_end)) - 1
        # Cell i lies between bounds i and i + 1.
        bounds = np.flatnonzero(is_line_end | (characters == ord(delimiter)))
        regular = len(bounds) == n_rows * self.width + 1 and is_line_end[bounds[:: self.width]].all()
        if not (regular and self.decimal):
            return None

        texts: list[Sequence[str]] = []
        for i in self.text_columns:
            spans = zip(
                bounds[i : -1 : self.width].tolist(), bounds[i + 1 :: self.width].tolist(), strict=True
            )
            texts.append([raw[a + 1 : b].decode().replace(_QUOTED_DELIMITER, delimiter) for a, b in spans])
        ids = "\n" + "\n".join(texts[0]) + "\n" if texts else ""
        if "\n#" in ids or '"' in ids or (self.layout.header[0] and f"\n{self.layout.header[0]}\n" in ids):
            return None  # perhaps a comment, a stray quotation mark, or the header again
        try:
            return self._convert(raw, bounds, n_rows), texts
        except pa.ArrowInvalid:
            return None

    def _convert(self, raw: bytes, bounds: np.ndarray, n_rows: int) -> np.ndarray:
        separators = f"{self.layout.delimiter}\n".encode()
        data = raw.translate(_SWAP_MARKS if self.decimal == "," else None, separators)
        offsets = bounds.astype(np.int32)
        offsets -= np.arange(len(bounds), dtype=np.int32)
        valid = np.tile(self.is_value, n_rows)
        if self.is_plain:
            try:
                return self._floats(_strings(offsets, data, valid))
            except pa.ArrowInvalid:
                self.is_plain = False
        # No gap ends in a digit, which spares nearly all cells the comparison with their spellings.
        odd = valid & (np.frombuffer(data or b" ", np.uint8).take(offsets[1:] - 1) - ord("0") > 9)
        gap = valid & (offsets[1:] == offsets[:-1])
        if odd.any():
            found = pc.is_in(_strings(offsets, data, odd).drop_null(), self.gaps).cast(pa.uint8())
            gap[odd] = np.frombuffer(found.buffers()[1], bool, len(found))
        cells = _strings(offsets, data, valid & ~gap)
        values = self._floats(pc.ascii_trim_whitespace(cells) if b" " in data else cells)
        return np.where(gap.reshape(n_rows, self.width)[:, self.pick], np.float32("nan"), values)

    def _floats(self, cells: pa.Array) -> np.ndarray:
        """(rows, value columns). Null cells hold no particular value."""
        values = np.frombuffer(cells.cast(pa.float32()).buffers()[1], np.float32, len(cells))
        return values.reshape(-1, self.width)[:, self.pick]

    def _by_cells(self, block: str) -> Block:
        layout = self.layout
        rows = [
            (line, row + [""] * (self.width - len(row)))
            for line, row in files.split_rows(io.StringIO(block), layout.delimiter, self.line)
            if self._holds_values(line, row, block)
        ]
        cells = [row[i] for _, row in rows for i in layout.value_columns]
        distinct = set(cells)
        if not self.settled:
            self._learn_decimal(list(dict.fromkeys(cells))[:20_000])
        meaning = {cell: self._value(cell) for cell in distinct}
        if None in meaning.values():
            position = next(i for i, cell in enumerate(cells) if meaning[cell] is None)
            row, column = divmod(position, len(layout.value_columns))
            cell = cells[position]
            fault = "is not a number; correct it, or leave the cell empty or NA"
            if is_number(cell):
                fault = "may have decimals or thousands; save all numbers with a decimal point, ungrouped"
            place = f"{self.path}, line {rows[row][0]}, column {layout.names[column]!r}"
            raise InputError(f"{place}: {cell[:60]!r} {fault}")
        with np.errstate(over="ignore"):
            values = np.array([meaning[cell] for cell in cells], np.float32)
        texts: list[Sequence[str]] = [[row[i] for _, row in rows] for i in self.text_columns]
        return values.reshape(len(rows), len(layout.value_columns)), texts

    def _value(self, cell: str) -> float | None:
        if self.decimal == "." and "_" not in cell:
            try:
                return float(cell)
            except ValueError:
                pass
        if is_gap(cell):
            return np.nan
        if self.decimal:
            return number(cell, self.decimal)
        return value if (value := number(cell)) == number(cell, ",") else None

    def _holds_values(self, line: int, row: list[str], block: str) -> bool:
        header = self.layout.header
        if files.trimmed(row) in (files.trimmed(header), header[1:]):
            return False
        if files.is_comment(row[0]) and (len(row) != self.width or not any(map(is_number, row[1:]))):
            return False
        if len(row) == 1 and " " in row[0] and block.rstrip().endswith(row[0]) and block.endswith("\n"):
            return False  # a footnote
        if len(row) < len(files.trimmed(header)) or any(row[self.width :]):
            raise InputError(
                f"{self.path}, line {line}: has {len(row):,} cells, and the rows above {self.width:,}; "
                "mend the line, or download the file again if it was cut off"
            )
        return True
