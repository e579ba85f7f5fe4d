"""Run one job: `python __main__.py MARKER THREADS`, where the job's order lies beside its marker.

On one machine the job is handed to the run's fork server, which `python __main__.py SOCKET` starts.
The package is loaded from where this file is, so that an environment needs only the libraries.
"""

import os
import sys
from importlib.util import module_from_spec, spec_from_file_location

# Results must not depend on the number of threads, so the libraries get one and the steps spread their own work.
for variable in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"
# Arrow's own allocator reserves 1 GB, which counts against `ulimit -v` and the schedulers that use it.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
spec = spec_from_file_location("omicstrata", os.path.join(package, "__init__.py"))
assert spec is not None
assert spec.loader is not None
sys.modules["omicstrata"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["omicstrata"])


def main(*arguments: str) -> int:
    if len(arguments) == 1:
        from omicstrata.steps.server import serve

        return serve(int(arguments[0]))
    from omicstrata.steps.client import hand_over

    if (status := hand_over(*arguments)) is not None:
        return status
    from omicstrata.steps.job import run

    return run(*arguments)


status = main(*sys.argv[1:])
sys.stdout.flush()
sys.stderr.flush()
os._exit(status)  # every file is closed, and unloading the libraries would take longer than many jobs
