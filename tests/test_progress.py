import logging

import numpy as np
import pytest

from omicstrata.core.contract import Cohort
from omicstrata.core.parallel import parallel_map, use_threads
from omicstrata.inputs.views import read_view
from omicstrata.selection.driver import solve
from tests.workflow_helpers import planted


@pytest.fixture
def slow(monkeypatch, caplog):
    """The log, when every loop counts as long."""
    monkeypatch.setattr("omicstrata.progress.INTERVAL", 0)
    caplog.set_level(logging.INFO, "omicstrata")
    return caplog


def test_a_quick_loop_says_nothing(caplog):
    caplog.set_level(logging.INFO, "omicstrata")
    assert parallel_map(abs, [-1, -2], "Numbers") == [1, 2]
    assert not caplog.messages


def test_threads_count_together(slow):
    with use_threads(3):
        parallel_map(abs, range(20), "Numbers")
    assert slow.messages == [f"Numbers done: {i} of 20" for i in range(1, 21)]


def test_reading_and_clustering_say_how_far_they_are(slow, tmp_path):
    planted()[0].to_csv(tmp_path / "a.tsv", sep="\t")
    values = read_view([tmp_path / "a.tsv"]).matrix.values
    solve("em_pce", Cohort.of(np.array(values)), [2, 3], {"n_partitions": 4}, resamples=2)
    expected = {"Rows read of a.tsv: 60", "Batches of LAC runs done: 2 of 2", "Resamples done: 1 of 2"}
    assert expected <= set(slow.messages)
