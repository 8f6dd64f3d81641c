"""Rows from scikit-learn's `make_classification`."""

import io
import json
import subprocess
import sys
from pathlib import Path

import polars as pl

from evenodds._core import EvenoddsError
from evenodds.pipeline.data.features import LABEL, Fetched
from evenodds.pipeline.data.kernels import repeatable_environment
from evenodds.pipeline.data.settings import Simulated


def read(settings: Simulated, downloads: Path) -> Fetched:
    """Simulate in another process, since the rows' last digits depend on OpenBLAS's kernels."""
    command = [sys.executable, "-m", __name__, json.dumps(settings.arguments)]
    done = subprocess.run(command, capture_output=True, env=repeatable_environment())
    if done.returncode:
        cause = done.stderr.decode().strip().rpartition("\n")[2]
        raise EvenoddsError(f"Correct dataset.arguments: {cause}")
    return Fetched(pl.read_ipc(io.BytesIO(done.stdout)))


if __name__ == "__main__":
    from sklearn.datasets import make_classification

    features, labels = make_classification(**{"random_state": 0} | json.loads(sys.argv[1]))
    names = [f"x{number}" for number in range(features.shape[1])]
    table = pl.from_numpy(features, names, orient="row").with_columns(pl.Series(LABEL, labels == 1))
    sys.stdout.buffer.write(table.write_ipc(None).getvalue())
