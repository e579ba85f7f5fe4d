"""Every method refuses what is past its limits before it does any work."""

import resource

import numpy as np
import psutil
import pytest

from omicstrata.catalog import METHODS
from omicstrata.core.contract import Cohort, View
from omicstrata.errors import InputError
from omicstrata.selection.driver import solve


def hollow(n, d):
    """A cohort that takes no memory."""
    return Cohort((View("mrna", np.broadcast_to(np.float32(0), (n, d)), np.arange(n), ()),), n)


@pytest.mark.parametrize("name", METHODS)
def test_too_many_samples_or_features(name):
    method = METHODS[name]
    with pytest.raises(InputError, match=f"{name} takes at most {method.max_samples:,} samples"):
        solve(name, hollow(method.max_samples + 1, 2), [2])
    with pytest.raises(InputError, match=f"{name} takes at most {method.max_features:,} features"):
        solve(name, hollow(10, method.max_features + 1), [2])


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("cap", ["ulimit", "slurm"])
def test_a_memory_cap(name, cap, monkeypatch):
    used = psutil.Process().memory_info()
    if cap == "slurm":
        monkeypatch.setenv("SLURM_MEM_PER_NODE", str((used.rss >> 20) + 100))
    else:
        limits = {resource.RLIMIT_AS: used.vms + (100 << 20)}
        monkeypatch.setattr(
            resource, "getrlimit", lambda kind: [limits.get(kind, resource.RLIM_INFINITY)] * 2
        )
    with pytest.raises(InputError, match=f"{name} needs about .* GB more memory"):
        solve(name, hollow(5000, 20_000), [2])
