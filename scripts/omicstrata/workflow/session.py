"""What happens around the jobs: planning when the Snakefile is read, and the closing lines."""

import json
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from omicstrata.errors import InputError
from omicstrata.workflow import forks
from omicstrata.workflow.config import resolve
from omicstrata.workflow.directives import LAUNCHER, OVERALL, in_conda
from omicstrata.workflow.lock import Lock
from omicstrata.workflow.plan import Job, Plan
from omicstrata.workflow.receipts import OUTDIR, remove_superseded
from omicstrata.workflow.schema import fault, require_distinct_keys
from omicstrata.workflow.stages import make_plan


class Session:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.lock = Lock(plan.outdir)
        self._started = ExitStack()

    @classmethod
    def open(cls, workflow: Any, config: Mapping[str, Any], root: Path) -> "Session":
        """Plan the run, and take the markers of outdated jobs away so that Snakemake runs them."""
        try:
            if workflow.modifier.is_main_snakefile():
                for path in workflow.overwrite_configfiles:
                    require_distinct_keys(Path(path))
            session = cls(make_plan(resolve(config, root)))
            if workflow.is_main_process:
                session._prepare(workflow.output_settings.dryrun, workflow.modifier.is_main_snakefile())
        except InputError as error:
            sys.exit(str(error))
        except OSError as error:
            sys.exit(f"{error.filename or 'outdir'}: {error.strerror}; mend that and run again")
        return session

    def target(self, workflow: Any, cohort: str) -> str:
        """The name of the rule that runs one cohort."""
        if workflow.modifier.is_main_snakefile() and workflow.is_rule(cohort):
            sys.exit(
                str(
                    fault(
                        ["cohorts"], f"'{cohort}' is the name of one of the workflow's rules; choose another"
                    )
                )
            )
        return cohort

    def start(self, workflow: Any) -> None:
        if workflow.non_local_exec:
            self.lock.on_cluster.touch()
        else:
            self.lock.on_cluster.unlink(missing_ok=True)
            # The limit on submissions starts one more endless timer with every job that ends, which costs a
            # tenth of a core after 300 jobs. No option turns it off.
            workflow.scheduler.job_rate_limiter = None
            if forks.AVAILABLE and not in_conda(workflow):
                self._started.enter_context(forks.fork_server())
        for job in self.plan.jobs.values():
            if job.rule in OVERALL and not job.record.file("done").exists():
                job.record.clear()  # an outdated summary must not outlive a run that is killed
            job.record.file("error").unlink(missing_ok=True)
        _say(self.plan.config.notes)

    def finish(self) -> None:
        """Bring the summary up to date, whichever targets ran, and say what was found or went wrong."""
        self.lock.on_cluster.unlink(missing_ok=True)
        current = self.plan.current()
        for cohort in self.plan.cohorts:
            if current.issuperset(self.plan.find("evaluate", cohort)):  # one that failed loses nothing
                remove_superseded(self.plan.outdir / cohort)
        for job in self.plan.jobs.values():
            if job.rule in OVERALL and (job not in current or _is_behind(job)):
                self._gather(job, current)
        self._started.close()
        _say(["", *closing_lines(self.plan, current)])

    def _prepare(self, dry_run: bool, main_snakefile: bool) -> None:
        if dry_run and not self.plan.outdir.exists():
            return
        if not self.lock.acquire():
            if dry_run:
                return
            raise InputError(
                f"{self.plan.outdir}: another run is using this folder; wait for it, or set `outdir`"
            )
        if main_snakefile:
            self.lock.release_snakemake()
        current = self.plan.current()
        for job in self.plan.jobs.values():
            job.record.mark(job in current)
            if not dry_run:
                _write_order(job)

    def _gather(self, job: Job, current: set[Job]) -> None:
        """Run a job over all cohorts for those that are current. It counts as done only if all are."""
        ready = {need.cohort for need in job.needs} - {
            need.cohort for need in job.needs if need not in current
        }
        if not ready and job.rule != "summarize":
            return
        problems = {
            cohort: _problem(self.plan, cohort) for cohort in self.plan.cohorts if cohort not in ready
        }
        _write_order(job, left_out=problems)
        subprocess.run([sys.executable, "-P", LAUNCHER, job.record.file("done"), "1"], check=False)
        if problems:
            job.record.mark(False)


def closing_lines(plan: Plan, current: set[Job]) -> list[str]:
    """What the current jobs had to say, cohort by cohort, then the cohorts that have no current results."""
    lines, missing = [], []
    for cohort in [*plan.cohorts, ""]:
        jobs = plan.of_cohort(cohort)
        said = [line for job in jobs if job in current for line in job.record.receipt()["said"]]
        prefix = f"{cohort}: " if cohort else ""
        lines += [prefix + line for line in sorted(said, key=lambda line: not line.startswith("Warning"))]
        if cohort and not current.issuperset(plan.find("evaluate", cohort)):
            missing.append(f"{cohort} is not in the summary: {_problem(plan, cohort)}")
        else:
            missing += [
                f"{prefix}{job.rule} failed: {error}" for job in jobs if (error := job.record.error())
            ]
    lines = [line.replace(OUTDIR, str(plan.outdir)) for line in lines]
    return [*lines, f"Results are in {plan.outdir}", *missing]


def _problem(plan: Plan, cohort: str) -> str:
    before = dict.fromkeys(each for job in plan.of_cohort(cohort) for each in job.chain())
    errors = dict.fromkeys(error for job in before if (error := job.record.error()))
    return " | ".join(errors) or "it has not been run to its end with the present settings and files"


def _is_behind(job: Job) -> bool:
    """A forced cohort ends later than the summary, and Snakemake would run that again for no reason."""
    times = [marker.stat().st_mtime_ns for each in job.needs if (marker := each.record.file("done")).exists()]
    own = job.record.file("done")
    return not own.exists() or max(times, default=0) > own.stat().st_mtime_ns


def _write_order(job: Job, left_out: Mapping[str, str] | None = None) -> None:
    """All that a step knows. The key of a job that leaves cohorts out matches no plan."""
    order = {
        "rule": job.rule,
        "cohort": job.cohort,
        "name": job.name,
        "key": "partial" if left_out else job.key,
        "needs": {need.record.id: need.key for need in job.needs if need.cohort == job.cohort},
        "settings": job.settings,
        "paths": job.paths,
        "hints": {**job.hints, "left_out": left_out or {}},
    }
    path, text = job.record.file("order"), json.dumps(order)
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def _say(lines: list[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)
