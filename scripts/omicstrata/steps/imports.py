"""Import all that a step will use, so that a fork server can do it once for all jobs."""

import gc
import sys
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from omicstrata.catalog import METHODS
from omicstrata.catalog.entries import load

# What steps import only if there is a clinical table, which spares the others lifelines and scipy.stats.
CLINICAL = {"evaluate": ["evaluate.cox"], "findings": ["steps.findings.survival", "evaluate.associations"]}
COMPILED = ("partition", "cluster", "null_test", "experiment")  # evaluation calls a kernel only for survival


class _Hidden:
    """On first use Arrow looks for pandas and numba for SciPy's BLAS, and those imports outlast many steps."""

    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> None:
        if name in ("pandas", "scipy.linalg"):
            raise ModuleNotFoundError(name)


def import_step(order: Mapping[str, Any]) -> ModuleType:
    rule, settings = order["rule"], order["settings"]
    gc.disable()  # collections during the imports find nothing and cost a tenth of a small job
    try:
        module = import_module(f"omicstrata.steps.{rule}")
        if rule == "partition":
            load(settings["request"]["make"])
        if rule == "cluster":
            load(METHODS[settings["method"]].fit)
        clinical = CLINICAL.get(rule, []) if "clinical" in settings else []
        for name in clinical:
            import_module(f"omicstrata.{name}")
        _first_use(kernels=rule in COMPILED or bool(clinical))
        if rule == "null_test":  # one of its kernels calls LAPACK
            import_module("scipy.linalg")
        return module
    finally:
        gc.freeze()
        gc.enable()


def _first_use(*, kernels: bool) -> None:
    sys.meta_path.insert(0, _Hidden)
    try:
        if "pyarrow" in sys.modules:
            sys.modules["pyarrow"].array([0])
        if kernels:
            load("core.jit:warm_up")()
    finally:
        sys.meta_path.remove(_Hidden)
