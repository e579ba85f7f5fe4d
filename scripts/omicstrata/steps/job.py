"""How a job is run: its order, its log, and its receipt or error."""

import errno
import json
import logging
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from omicstrata.errors import InputError
from omicstrata.steps.imports import import_step
from omicstrata.steps.step import Step, log
from omicstrata.workflow.receipts import Record

QUIET_SECONDS = 20  # a job that runs longer shows its progress on the console too
KILLED = "the job was killed; if not by you, allow more memory, or use fewer samples or features"


def read_order(marker: str) -> tuple[Record, dict[str, Any]]:
    record = Record(Path(marker).parent.parent, Path(marker).stem)
    return record, json.loads(record.file("order").read_bytes())


def run(marker: str, threads: str) -> int:
    record, order = read_order(marker)
    key, needs = order.pop("key"), order.pop("needs")
    step = Step(**order, folder=record.folder, threads=int(threads))
    label = _label(order)
    started = time.monotonic()
    try:
        _log_to(record.log, label, always=step.rule == "download")
        record.clear()
        import_step(order).run(step)
        record.sign(key, needs, step.written, step.cached, step.said)
    except Exception as error:
        message = _explain(error, record)
        log.debug("Failed: %s", message, exc_info=not isinstance(error, InputError))
        _report(record, label, message)
        return 1
    log.debug("Done in %.1f s, %.1f s of CPU", time.monotonic() - started, time.process_time())
    return 0


def report_killed(marker: str) -> None:
    record, order = read_order(marker)
    _report(record, _label(order), KILLED)


def _label(order: dict[str, Any]) -> str:
    return " ".join(filter(None, (order["cohort"], order["rule"], order["name"])))


def _report(record: Record, label: str, message: str) -> None:
    print(f"Error in {label}: {message}", file=sys.stderr)
    with suppress(OSError):
        record.file("error").write_text(message, encoding="utf-8")


def _explain(error: Exception, record: Record) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "ran out of memory; allow more, or use fewer samples or features"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{record.folder}: no space left on the disk; free some and run again"
    return f"{type(error).__name__}: {error} (details in {record.log})"


def _log_to(path: Path, label: str, *, always: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    file = logging.FileHandler(path, "w", "utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    console = logging.StreamHandler()
    console.setLevel(logging.INFO)
    console.setFormatter(logging.Formatter("%(label)s: %(message)s", defaults={"label": label}))
    quiet_until = time.time() + QUIET_SECONDS
    console.addFilter(lambda entry: always or entry.created > quiet_until)
    logging.raiseExceptions = False  # a full disk is reported once, by the step
    logging.captureWarnings(True)
    logging.getLogger().addHandler(file)
    log.addHandler(console)
    log.setLevel(logging.DEBUG)
