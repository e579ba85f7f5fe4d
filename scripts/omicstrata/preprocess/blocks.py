"""Walk a matrix in blocks of features, so that none of the steps needs a second copy of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from omicstrata.core.contract import Floats, Ints
from omicstrata.progress import Progress

BLOCK_CELLS = 1 << 20
SAMPLE_CELLS = 1 << 19


@dataclass(frozen=True)
class Chosen:
    """The samples at `rows` of a matrix of samples by features."""

    values: Floats
    rows: Ints

    def block(self, columns: Ints) -> Floats:
        """A fresh (features, samples) array."""
        if self.values.flags.f_contiguous:
            return self.values.T[columns].take(self.rows, axis=1)
        if len(self.rows) * self.values.shape[1] < len(self.values) * len(columns):  # the smaller copy first
            return self.values.take(self.rows, axis=0).T.take(columns, axis=0)
        return self.values.take(columns, axis=1).take(self.rows, axis=0).T.copy()

    def spans(self, count: int) -> Iterator[slice]:
        size = max(16, BLOCK_CELLS // len(self.rows))
        progress = Progress("Features done in this pass", count)
        for start in range(0, count, size):
            yield slice(start, start + size)
            progress.advance(min(size, count - start))

    def blocks(self, columns: Ints) -> Iterator[tuple[slice, Floats]]:
        """Each span of `columns`, and its block."""
        return ((span, self.block(columns[span])) for span in self.spans(len(columns)))

    def spread_over(self, columns: Ints) -> Floats:
        """One block of features spread evenly over `columns`: enough to judge the scale of the values."""
        return self.block(columns[:: max(1, len(columns) // max(64, SAMPLE_CELLS // len(self.rows)))])


@dataclass(frozen=True)
class Profile:
    """Per feature, over the values that are present."""

    gaps: Floats  # the share of samples without a value
    zeros: Floats  # the share with exactly zero
    low: Floats
    high: Floats
    mean: Floats

    @classmethod
    def of(cls, chosen: Chosen) -> "Profile":
        gaps, zeros, low, high, mean = np.empty((5, chosen.values.shape[1]))
        for span, block in chosen.blocks(np.arange(len(gaps))):
            absent = np.isnan(block)
            missing = np.count_nonzero(absent, axis=1)
            gaps[span] = missing / block.shape[1]
            zeros[span] = np.count_nonzero(block == 0, axis=1) / block.shape[1]
            low[span], high[span] = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
            block[absent] = 0
            mean[span] = block.sum(axis=1, dtype=float) / np.maximum(block.shape[1] - missing, 1)
        return cls(gaps, zeros, low, high, mean)


def medians(block: Floats) -> Floats:
    """Of each row, over the values that are present. Sorting puts gaps last, and is faster than nanmedian."""
    ordered = np.sort(block, axis=1)
    present = block.shape[1] - np.count_nonzero(np.isnan(block), axis=1)
    rows = np.arange(len(block))
    return ordered[rows, (present - 1) // 2] / 2 + ordered[rows, present // 2] / 2
