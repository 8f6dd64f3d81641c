"""The default method for several classes."""

import numpy as np

from evenodds.calibration._classes import scaling
from evenodds.calibration._classes.maps import ClassMap, Mixture
from evenodds.calibration._classes.rows import ClassRows
from evenodds.calibration._fitted import Candidate


def blend(rows: ClassRows) -> tuple[ClassMap, tuple[Candidate, ...]]:
    parts = (scaling.temperature(rows), scaling.matrix(rows))
    return Mixture(np.full(2, 0.5), parts, 0.01 / rows.size / rows.scores.width), ()
