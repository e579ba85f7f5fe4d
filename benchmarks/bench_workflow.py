"""Whole runs of LGG against ConsensusClusterPlus, and the 14 TCGA cohorts on one and two cores."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from benchmarks import datasets
from benchmarks.harness import Row, rscript
from benchmarks.runs import ROOT, timed

CONSENSUS_CLUSTER_PLUS = """
d <- t(as.matrix(read.table(args[1])))
spent <- system.time(suppressMessages(
    ConsensusClusterPlus(d, maxK = 8, reps = 100, clusterAlg = "km", distance = "euclidean", seed = 1,
                         title = args[2], plot = "pdf")))
cat("\n", spent[["user.self"]] + spent[["sys.self"]])
"""


def config(*cohorts: str, **defaults: object) -> dict:
    full = yaml.safe_load((ROOT / "config" / "tcga-local.yaml").read_text())
    chosen = {name: full["cohorts"][name] for name in cohorts or full["cohorts"]}
    return {"defaults": full["defaults"] | defaults, "cohorts": chosen}


def fresh(settings: dict, *targets: str, cores: int = 1) -> tuple[float, float]:
    """CPU and wall seconds of a run from nothing."""
    with TemporaryDirectory() as folder:
        start = time.monotonic()
        return timed(Path(folder), settings, *targets, cores=cores)[0], time.monotonic() - start


def peer_seconds() -> float:
    with TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "mrna.txt"), datasets.tcga("LGG", ["mrna"])[0].views[0].values, "%.5g")
        printed = rscript("ConsensusClusterPlus", CONSENSUS_CLUSTER_PLUS, Path(folder, "mrna.txt"), folder)
    return float(printed.split()[-1])


def against_the_peer() -> Iterator[Row]:
    tasks = {
        "`snakemake summary`, LGG's four views, `ecc`": (config("LGG", methods=["ecc"]), "summary"),
        "`snakemake`, LGG's four views, defaults, with the report": (config("LGG"),),
    }
    # All take turns and keep their best time, since the first round may have kernels to compile.
    rounds = [[peer_seconds(), *(fresh(*run)[0] for run in tasks.values())] for _ in range(3)]
    peer, *own = np.min(rounds, axis=0)
    for task, seconds in zip(tasks, own, strict=True):
        yield Row(task, seconds, "ConsensusClusterPlus with its plots, mRNA alone", peer)


def on_two_cores() -> Row:
    (_, one), (seconds, two) = (fresh(config(), "summary", cores=cores) for cores in (1, 2))
    note = f"{one:.0f} s of wall time on one core and {two:.0f} s on two: {one / two:.2f}×"
    return Row("`snakemake summary`, the 14 TCGA cohorts, defaults", seconds, note=note)


def run() -> Iterator[Row]:
    yield from against_the_peer()
    yield on_two_cores()
