"""Jobs that are forked behave like jobs that start on their own, also when something is killed."""

import json
import os
import socket
import subprocess
import time

import psutil
import pytest
import yaml

from omicstrata.steps import client
from omicstrata.workflow import forks
from tests.workflow_helpers import command, planted

pytestmark = pytest.mark.skipif(not forks.AVAILABLE, reason="jobs are forked on Linux only")


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def stuck(tmp_path):
    """Snakemake, the job that clusters cohort A for a long time, and the fork server."""
    planted()[0].to_csv(tmp_path / "b.tsv", sep="\t")
    cohorts = {"A": {"views": {"mrna": "b.tsv"}, "repeats": 1000}, "B": {"views": {"mrna": "b.tsv"}}}
    cohorts["A"]["methods"] = {"monti": {"n_resamples": 5000}}
    config = {"defaults": {"k": 3, "methods": ["kmeans"], "resamples": 0}, "cohorts": cohorts}
    (tmp_path / "my.yaml").write_text(yaml.safe_dump(config))
    arguments = [*command("summary"), "--configfile", "my.yaml"]
    with psutil.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        log = tmp_path / "results/A/logs/cluster.monti.log"
        until(lambda: log.exists() or run.poll() is not None)

        def has_log(process):
            try:
                return any(file.path == str(log) for file in process.open_files())
            except psutil.Error:
                return False

        (job,) = filter(has_log, run.children(recursive=True))
        yield run, job, job.parent()
        if running(run):
            run.kill()


def test_a_killed_job_fails_only_its_cohort(stuck, tmp_path):
    run, job, server = stuck
    job.kill()
    printed = run.communicate()[1]
    assert run.returncode
    assert "A is not in the summary: the job was killed" in printed
    assert (tmp_path / "results/B/subtypes.tsv").exists()
    assert not running(server)


def test_nothing_outlives_snakemake(stuck):
    run, job, server = stuck
    assert server.ppid() == run.pid
    run.kill()
    assert until(lambda: not running(job) and not running(server))


def test_without_a_server_a_job_is_not_handed_over(monkeypatch):
    monkeypatch.setenv(client.ADDRESS, "")
    with forks.fork_server():
        name = os.environ[client.ADDRESS]
    assert client.hand_over("job.done", "1") is None
    monkeypatch.setenv(client.ADDRESS, name)
    assert client.hand_over("job.done", "1") is None


def test_a_caller_that_says_nothing_does_not_end_the_server(tmp_path):
    order = {"rule": "absent", "cohort": "A", "name": "", "key": "", "needs": {}}
    (tmp_path / ".state").mkdir()
    (tmp_path / ".state/job.order").write_text(json.dumps(order | {"settings": {}, "paths": {}, "hints": {}}))
    with forks.fork_server():
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as silent:
            silent.connect("\0" + os.environ[client.ADDRESS])
        assert client.hand_over(str(tmp_path / ".state/job.done"), "1") == 1
    assert "No module named 'omicstrata.steps.absent'" in (tmp_path / ".state/job.error").read_text()
