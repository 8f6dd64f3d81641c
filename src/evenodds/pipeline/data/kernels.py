"""The environment in which a process computes the same numbers on any machine."""

import os
import platform

from evenodds.pipeline.code import PACKAGE

THREADED = (
    *("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "POLARS_MAX"),
    *("TF_NUM_INTRAOP", "TF_NUM_INTEROP"),
)


def repeatable_environment(threads: int = 1) -> dict[str, str]:
    """For a child process that runs this very copy of evenodds."""
    # Sums depend on how they are shared among threads and vector lanes, and an optimiser
    # magnifies the difference. Every x86-64 processor that NumPy runs on has Nehalem's kernels.
    fixed = {f"{name}_THREADS": str(threads) for name in THREADED}
    if platform.machine().lower() in ("x86_64", "amd64"):
        fixed["OPENBLAS_CORETYPE"] = "Nehalem"
    fixed["OMP_WAIT_POLICY"] = "PASSIVE"  # threads that spin would crawl on a busy machine
    fixed |= {"CUDA_VISIBLE_DEVICES": "-1", "KERAS_BACKEND": "tensorflow", "PYTHONHASHSEED": "0"}
    path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    return os.environ | fixed | {"PYTHONPATH": path}
