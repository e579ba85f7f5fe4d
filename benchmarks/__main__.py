"""Print one Markdown table of the benchmarks named on the command line, or of all and then of the stages."""

import os
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row, Skipped


def line(row: Row) -> str:
    peer = (
        ("", "")
        if row.peer_seconds is None
        else (f"{row.peer_seconds:.3g}", f"{row.peer_seconds / row.seconds:,.1f}×")
    )
    return "| " + " | ".join((row.task, f"{row.seconds:.3g}", row.peer, *peer, row.note)) + " |"


def main(names: list[str]) -> None:
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[variable] = "1"
    every = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(names) - set(every):
        sys.exit(f"No benchmark {', '.join(sorted(unknown))}; choose from {', '.join(every)}")
    print("| Task | CPU s | Peer | Peer's CPU s | Faster by | Note |\n|---|--:|---|--:|--:|---|")
    for name in names or every:
        try:
            for row in import_module(f"benchmarks.bench_{name}").run():
                print(line(row), flush=True)
        except Skipped as reason:
            print(f"| {name} | | | | | the rest skipped: {reason} |", flush=True)
    if not names:
        import_module("benchmarks.sizes").main(["stages"])


if __name__ == "__main__":
    main(sys.argv[1:])
