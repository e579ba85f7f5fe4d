"""Generators that depend on a seed and a purpose, and on nothing else."""

from zlib import crc32

import numpy as np


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    return np.random.default_rng([seed, *(crc32(str(part).encode()) for part in purpose)])


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))


def subsample(n: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Ascending positions of all of n items, or of `most` drawn at random."""
    return np.arange(n) if n <= most else np.sort(rng.choice(n, most, replace=False))
