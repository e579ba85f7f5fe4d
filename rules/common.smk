import sys
from pathlib import Path

ROOT = Path(str(workflow.current_basedir)).resolve().parent
if (ROOT / "scripts" / "omicstrata").is_dir():  # a checkout runs its own code
    sys.path.insert(0, str(ROOT / "scripts"))

from omicstrata.workflow.directives import Directives
from omicstrata.workflow.session import Session

session = Session.open(workflow, config, ROOT)
plan = session.plan
job = Directives(workflow, plan)
OUT = str(plan.outdir)
COHORT = OUT + "/{cohort}"
ENV = str(ROOT / "envs" / "omicstrata.yaml")
STEP = job.command
FIRST = 1  # clustering takes longest, so it starts early and the short jobs fill the gaps at the end


wildcard_constraints:
    cohort=job.pattern(plan.cohorts),
    name=job.pattern(each.name for each in plan.jobs.values()),
