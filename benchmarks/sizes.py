"""CPU seconds of every stage and method by size of input, through the workflow and through Python.

python -m benchmarks.sizes [stages | methods] [SAMPLESxFEATURES ...]
"""

import re
import resource
import sys
from collections import defaultdict
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import cpu
from benchmarks.runs import planted, timed, write_planted
from omicstrata.catalog import METHODS
from omicstrata.core.contract import Cohort
from omicstrata.errors import InputError
from omicstrata.selection.driver import solve

SIZES = [(n, d) for n in (100, 1000, 10_000) for d in (2000, 60_000)]
PATIENCE = 60  # CPU seconds
too_slow: dict[str, list[tuple[int, int]]] = defaultdict(list)  # sizes, by method; larger ones are not tried


def stages(n: int, d: int) -> dict[str, str]:
    """A default run from a text file, each rule's jobs added up."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        total, peak = timed(folder, {"cohorts": {"A": write_planted(folder, n, d)}})
        seconds: dict[str, float] = defaultdict(float)
        for log in sorted(folder.glob("results/**/logs/*.log"), key=lambda log: log.stat().st_mtime_ns):
            seconds[log.name.split(".")[0]] += float(re.findall(r"([\d.]+) s of CPU", log.read_text())[-1])
    seconds |= {"Snakemake itself": total - sum(seconds.values()), "all": total, "peak GB": peak}
    return {stage: f"{value:.1f}" for stage, value in seconds.items()}


def methods(n: int, d: int) -> dict[str, str]:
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


def _time(name: str, cohort: Cohort, sender: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE))
    try:
        sender.send(f"{cpu(lambda: solve(name, cohort, range(2, 9)))[0]:.2g}")
    except InputError:
        sender.send("refused")


def main(arguments: list[str]) -> None:
    sizes = [tuple(map(int, size.split("x"))) for size in arguments if size[0].isdigit()] or SIZES
    for measure in [each for each in (stages, methods) if each.__name__ in arguments] or [stages, methods]:
        columns = [measure(*size) for size in sizes]
        print(
            f"\n| {measure.__name__.capitalize()} | " + " | ".join(f"{n:,} × {d:,}" for n, d in sizes) + " |"
        )
        print("|---|" + "--:|" * len(sizes))
        for row in columns[0]:
            print(f"| {row} | " + " | ".join(column[row] for column in columns) + " |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
