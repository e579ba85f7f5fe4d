"""Compiled kernels. numba's cache misses edits across files, so a kernel calls only those of its own file."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and release the GIL. Sums may be reordered, so that loops use SIMD."""
    settings: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
    try:
        compiled: Any = njit(cache=True, **settings)(function)
    except RuntimeError:  # neither the install nor the home folder is writable
        compiled = njit(**settings)(function)
    return compiled


@kernel
def warm_up() -> int:
    """The first call of any kernel sets numba up, which takes a third of a second."""
    return 0
