"""Marker features: each subtype against all the others."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import erfc

from omicstrata.core.contract import Floats, Ints
from omicstrata.core.jit import kernel
from omicstrata.evaluate.fdr import fdr
from omicstrata.tables import Table

LABEL_BITS = 0xFFFF  # a float32 leaves the lowest 29 bits of a float64 empty


def markers(blocks: Iterable[Floats], features: Sequence[str], subtypes: Ints) -> Table:
    """A row for each subtype and feature, the largest absolute effect first within a subtype.

    `blocks` are (features, samples), float32, NaN for gaps. `effect` is Cohen's d, and `p` is that of the
    Wilcoxon rank-sum test, corrected for ties and continuity. Rows need two values on either side that vary.
    """
    numbers, labels = np.unique(subtypes, return_inverse=True)
    parts = [_sums(_sorted_with(block, labels), len(numbers)) for block in blocks]
    n, sums, squares, ranks, ties, origin = np.concatenate(parts, axis=2)  # each (subtypes, features)
    total = n.sum(axis=0)
    rest = total - n
    with np.errstate(divide="ignore", invalid="ignore"):
        mean, mean_rest = sums / n, (sums.sum(axis=0) - sums) / rest
        spread = squares.sum(axis=0) - sums.sum(axis=0) ** 2 / total
        within = squares.sum(axis=0) - n * mean**2 - rest * mean_rest**2
        # A feature that is constant on both sides gets a very large effect, and not an infinite one.
        effect = (mean - mean_rest) / np.sqrt(np.maximum(within, 1e-6 * spread) / (total - 2))
        wins = ranks - n * (n + 1) / 2
        variance = n * rest / 12 * (total + 1 - ties / (total * (total - 1)))
        p = erfc(np.maximum(np.abs(wins - n * rest / 2) - 0.5, 0) / np.sqrt(2 * variance))
        auc = wins / (n * rest)
    tested = (n >= 2) & (rest >= 2) & (spread > 0)
    p[~tested] = np.nan
    adjusted = np.array([fdr(row) for row in p])
    subtype, feature = np.nonzero(tested)
    order = np.lexsort((-np.abs(effect[tested]).astype(np.float32), subtype))
    at = subtype[order], feature[order]
    sizes = {"effect": effect, "auc": auc, "mean_subtype": mean + origin, "mean_rest": mean_rest + origin}
    return {
        "subtype": numbers[at[0]],
        "rank": np.arange(len(order)) - np.searchsorted(at[0], at[0]) + 1,
        "feature": np.array(features, object)[at[1]],
        "direction": np.array(["down", "up"], object)[(effect[at] > 0).astype(int)],
        **{name: values[at].astype(np.float32) for name, values in sizes.items()},
        "p": p[at],
        "fdr": adjusted[at],
    }


def _sorted_with(block: Floats, labels: Ints) -> Floats:
    """Each row sorted, with the labels in the spare bits of the values: several times faster than argsort."""
    values = np.asarray(block, np.float32).astype(np.float64, order="C")
    values.view(np.int64)[:] |= labels
    values.sort(axis=1)
    return values


@kernel
def _sums(tagged: Floats, k: int) -> Floats:
    """(6, k, features): counts, sums and squares about the origin, rank sums, Σ(t³ − t) of ties, and the origin."""
    result = np.zeros((6, k, len(tagged)))
    bits = np.empty(tagged.shape[1], np.int64)
    values = bits.view(np.float64)
    own = np.empty((k, 4))
    for feature in range(len(tagged)):
        tags = tagged[feature].view(np.int64)
        n = 0
        while n < len(tags) and not np.isnan(tagged[feature, n]):  # gaps sort last
            bits[n] = tags[n] & ~LABEL_BITS
            n += 1
        origin = values[n // 2] if n else 0.0
        own[:] = 0
        ties = 0.0
        start = 0
        while start < n:
            end = start + 1
            while end < n and values[end] == values[start]:
                end += 1
            value = values[start] - origin
            for i in range(start, end):
                label = tags[i] & LABEL_BITS
                own[label, 0] += 1
                own[label, 1] += value
                own[label, 2] += value * value
                own[label, 3] += (start + end + 1) / 2
            ties += float(end - start) ** 3 - (end - start)
            start = end
        for label in range(k):
            for i in range(4):
                result[i, label, feature] = own[label, i]
            result[4, label, feature] = ties
            result[5, label, feature] = origin
    return result
