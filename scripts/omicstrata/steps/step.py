"""What every step is given. A step is a module with `run(step)`."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from omicstrata.atomic import atomic

log = logging.getLogger("omicstrata")


@dataclass
class Step:
    rule: str
    cohort: str
    name: str
    settings: Mapping[str, Any]
    paths: Mapping[str, str]
    hints: Mapping[str, Any]
    folder: Path  # the cohort's, or `outdir` for a job over all cohorts
    threads: int
    written: list[str] = field(default_factory=list)
    cached: list[Path] = field(default_factory=list)
    said: list[str] = field(default_factory=list)

    def path(self, file: str) -> Path:
        """Where a file that the settings name lies; it may have been downloaded or simulated."""
        return Path(self.paths[file])

    def optional_path(self, key: str) -> Path | None:
        return self.path(self.settings[key]) if key in self.settings else None

    def claim(self, name: str) -> Path:
        """The path of a file that this job writes, whole or not at all."""
        self.written.append(name)
        return self.folder / name

    def metadata(self, **more: Any) -> dict[str, Any]:
        return {"settings": self.settings, **more}

    def write(self, name: str, table: Mapping[str, Any], *, tsv: bool = False, **metadata: Any) -> None:
        """Write `name`.parquet, and with `tsv` also `name`.tsv."""
        from omicstrata import storage  # not every step needs Arrow

        storage.write_table(self.claim(f"{name}.parquet"), table, self.metadata(**metadata))
        if tsv:
            storage.write_tsv(self.claim(f"{name}.tsv"), table)

    @contextmanager
    def file(self, name: str) -> Iterator[Path]:
        """A path to write any other file to. Its suffix is not that of `name`."""
        with atomic(self.claim(name)) as partial:
            yield partial

    def say(self, sentence: str) -> None:
        """For the closing lines of every run while this job is current. Those starting "Warning" come first."""
        log.info("%s", sentence)
        self.said.append(sentence)
