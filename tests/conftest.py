import os
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

os.environ.setdefault("MPLBACKEND", "agg")

ROOT = Path(__file__).parents[1]


def simulate(rows=2000, seed=0, stretch=1.8, shift=0.3):
    """Scores whose log-odds are the true ones, stretched and shifted; and the labels."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, 1.5, rows)
    return expit(stretch * truth + shift), (rng.random(rows) < expit(truth)).astype(int)


@pytest.fixture
def reference_data():
    if not (folder := os.environ.get("EVENODDS_REFERENCE_DATA")):
        pytest.skip("EVENODDS_REFERENCE_DATA does not name the folder of published forecasts")
    return Path(folder)
