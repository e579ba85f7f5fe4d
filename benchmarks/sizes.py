"""CPU seconds of every stage and method by size of input, through the workflow and through Python.

python -m benchmarks.sizes [stages] [functions] [jobs] [SAMPLESxFEATURES ...]
"""

import json
import re
import resource
import subprocess
import sys
from collections import defaultdict
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import cpu
from benchmarks.runs import command, planted, timed, write_planted
from omicstrata.catalog import METHODS
from omicstrata.core.contract import Cohort
from omicstrata.errors import InputError
from omicstrata.selection.driver import solve
from omicstrata.steps.job import KILLED
from omicstrata.workflow.receipts import Record

SIZES = [(n, d) for n in (100, 1000, 10_000) for d in (2000, 60_000)]
PATIENCE = 60  # CPU seconds of one process
too_slow: dict[str, list[tuple[int, int]]] = defaultdict(list)  # sizes, by method; larger ones are not tried


def stages(n: int, d: int) -> dict[str, str]:
    """A default run from a text file, each rule's jobs added up."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        total, peak = timed(folder, {"cohorts": {"A": write_planted(folder, n, d)}})
        seconds: dict[str, float] = defaultdict(float)
        for log in sorted(folder.glob("results/**/logs/*.log"), key=lambda log: log.stat().st_mtime_ns):
            seconds[log.name.split(".")[0]] += _logged(log)
    seconds |= {"Snakemake and imports": total - sum(seconds.values()), "all": total, "peak GB": peak}
    return {stage: f"{value:.1f}" for stage, value in seconds.items()}


def functions(n: int, d: int) -> dict[str, str]:
    """What the estimators call, for k 2 to 8 on all features, each in a process that ends after PATIENCE."""
    cohort, cells = Cohort.of(planted(n, d)[0]), {}
    for name in sorted(METHODS):
        solve(name, Cohort.of(planted(40, 30)[0]), [2])  # loads the kernels
        receiver, sender = Pipe(duplex=False)
        if not any(n >= rows and d >= columns for rows, columns in too_slow[name]):
            process = get_context("fork").Process(target=_time, args=(name, cohort, sender))
            process.start()
            process.join()
        if receiver.poll():
            cells[name] = receiver.recv()
        else:
            cells[name] = f"> {PATIENCE}"
            too_slow[name].append((n, d))
        print(f"{n} × {d}, {name}: {cells[name]}", file=sys.stderr)
    return cells


def jobs(n: int, d: int) -> dict[str, str]:
    """Each method's jobs in one run of all methods: its base partitions, its fit and its refits."""
    with TemporaryDirectory() as name:
        folder, cells = Path(name), {}
        config = {"cohorts": {"A": write_planted(folder, n, d) | {"methods": sorted(METHODS)}}}
        subprocess.run(
            command(folder, config, "results/A/samples.tsv"), cwd=folder, capture_output=True, check=True
        )
        subprocess.run(
            command(folder, config, "summary"), cwd=folder, capture_output=True, preexec_fn=_be_impatient
        )
        for method in sorted(METHODS):
            fit = Record(folder / "results" / "A", f"cluster.{method}")
            partitions = json.loads(fit.file("order").read_text())["settings"]["partitions"]
            records = [fit, *(Record(fit.folder, f"partition.{each}") for each in partitions)]
            if fit.receipt():
                cells[method] = f"{sum(_logged(record.log) for record in records):.1f}"
            else:
                killed = any(record.error() == KILLED for record in records)
                cells[method] = f"> {PATIENCE}" if killed else "refused"
    return cells


def _logged(log: Path) -> float:
    return float(re.findall(r"([\d.]+) s of CPU", log.read_text())[-1])


def _be_impatient() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE))


def _time(name: str, cohort: Cohort, sender: Connection) -> None:
    _be_impatient()
    try:
        sender.send(f"{cpu(lambda: solve(name, cohort, range(2, 9)))[0]:.2g}")
    except InputError:
        sender.send("refused")


def main(arguments: list[str]) -> None:
    sizes = [tuple(map(int, size.split("x"))) for size in arguments if size[0].isdigit()] or SIZES
    measures = [stages, functions, jobs]
    for measure in [each for each in measures if each.__name__ in arguments] or measures:
        columns = [measure(*size) for size in sizes]
        print(
            f"\n| {measure.__name__.capitalize()} | " + " | ".join(f"{n:,} × {d:,}" for n, d in sizes) + " |"
        )
        print("|---|" + "--:|" * len(sizes))
        for row in columns[0]:
            print(f"| {row} | " + " | ".join(column[row] for column in columns) + " |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
