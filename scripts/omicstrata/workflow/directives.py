"""What the rules ask of the plan: each job's inputs, marker, log, threads and resources."""

import re
import shlex
import sys
from collections.abc import Callable, Iterable
from typing import Any

from omicstrata.workflow.digests import PACKAGE
from omicstrata.workflow.plan import Job, Plan
from omicstrata.workflow.receipts import Record
from omicstrata.workflow.resources import memory_mb, minutes

LAUNCHER = PACKAGE / "steps" / "__main__.py"
THREADED = ("partition", "cluster", "experiment")
MAX_THREADS = 8

# The wildcards of each rule. A rule that is not listed has one job per cohort.
NAMED = ("download", "read_view", "preprocess", "partition", "cluster", "null_test")
OVERALL = ("summarize", "index")
OVERALL_NAMED = ("experiment", "experiment_report")


def in_conda(workflow: Any) -> bool:
    return any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)


class Directives:
    def __init__(self, workflow: Any, plan: Plan) -> None:
        self.plan = plan
        self.cores = workflow.resource_settings.cores
        # -I keeps the host's packages out of a conda environment; -P keeps steps/ off the module path.
        python = ["python", "-I"] if in_conda(workflow) else [sys.executable, "-P"]
        start = shlex.join([*python, str(LAUNCHER)]).replace("{", "{{").replace("}", "}}")
        self.command = start + " {output.done:q} {threads}"

    def pattern(self, names: Iterable[str]) -> str:
        return "|".join(map(re.escape, sorted(set(names) - {""}))) or "-"

    def chain(self, jobs: Iterable[Job]) -> list[str]:
        return list(dict.fromkeys(str(each.record.file("done")) for job in jobs for each in job.chain()))

    def marker(self, rule: str) -> str:
        return str(self._record(rule).file("done"))

    def log(self, rule: str) -> str:
        return str(self._record(rule).log)

    def message(self, rule: str) -> str:
        cohort = "" if rule in OVERALL + OVERALL_NAMED else "{wildcards.cohort}: "
        return cohort + rule.replace("_", " ") + " {wildcards.name}" * (rule in NAMED + OVERALL_NAMED)

    def needs(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: [str(need.record.file("done")) for need in self._job(rule, wildcards).needs]

    def key(self, rule: str) -> Callable[[Any], str]:
        return lambda wildcards: self._job(rule, wildcards).key

    def threads(self, rule: str) -> int:
        """Whole jobs side by side use cores best, so a rule's jobs get threads only where they are few."""
        if rule not in THREADED or not self.cores:
            return 1
        return max(1, min(MAX_THREADS, self.cores // max(1, len(self.plan.find(rule)))))

    def resources(self, rule: str) -> dict[str, Callable[..., int]]:
        """Twice as much with each retry."""

        def asked(estimate: Callable[[Plan, Job], float]) -> Callable[..., int]:
            return lambda wildcards, attempt: round(
                estimate(self.plan, self._job(rule, wildcards)) * 2 ** (attempt - 1)
            )

        return {"mem_mb": asked(memory_mb), "runtime": asked(minutes)}

    def _job(self, rule: str, wildcards: Any) -> Job:
        return self.plan.jobs[rule, wildcards.get("cohort", ""), wildcards.get("name", "")]

    def _record(self, rule: str) -> Record:
        folder = self.plan.outdir if rule in OVERALL + OVERALL_NAMED else self.plan.outdir / "{cohort}"
        return Record(folder, f"{rule}.{{name}}" if rule in NAMED + OVERALL_NAMED else rule)
