"""How far a long loop has come, for the job's log."""

import logging
import threading
import time

log = logging.getLogger(__name__)

INTERVAL = 10  # seconds between lines, so a quick loop says nothing


class Progress:
    def __init__(self, what: str, total: int | None = None) -> None:
        self.what, self.of = what, "" if total is None else f" of {total:,}"
        self.done, self.said = 0, time.monotonic()
        self.lock = threading.Lock()

    def advance(self, count: int = 1) -> None:
        with self.lock:
            self.done += count
            if time.monotonic() - self.said >= INTERVAL:
                self.said = time.monotonic()
                log.info("%s: %s%s", self.what, f"{self.done:,}", self.of)
