"""Each peer's calibrator as a function from (scores, labels, new scores) to probabilities."""

import numpy as np
from betacal import BetaCalibration
from calibre import ISplineCalibrator, RelaxedPAVA
from scipy.special import logit
from sklearn.calibration import _SigmoidCalibration, _TemperatureScaling
from sklearn.isotonic import IsotonicRegression
from splinecalib import SplineCalib
from venn_abers import VennAbers


def both(p):
    return np.column_stack([1 - p, p])


def log_odds(p):
    return logit(p.clip(1e-12, 1 - 1e-12))


def splinecalib(p, y, new):
    calibrator = SplineCalib()
    calibrator.fit(p, y)
    return calibrator.calibrate(new)


def venn_abers(p, y, new):
    calibrator = VennAbers()
    calibrator.fit(both(p), y)
    return calibrator.predict_proba(both(new))[0][:, 1]


# The two private classes are what CalibratedClassifierCV runs, less its overhead.
CALIBRATORS = {
    "scikit-learn sigmoid": lambda p, y, new: _SigmoidCalibration().fit(p, y).predict(new),
    "scikit-learn sigmoid on log-odds": lambda p, y, new: (
        _SigmoidCalibration().fit(log_odds(p), y).predict(log_odds(new))
    ),
    "scikit-learn isotonic": lambda p, y, new: (
        IsotonicRegression(out_of_bounds="clip").fit(p, y).predict(new)
    ),
    "scikit-learn temperature": lambda p, y, new: (
        _TemperatureScaling().fit(both(p), y).predict(both(new))[:, 1]
    ),
    "betacal": lambda p, y, new: BetaCalibration().fit(p, y).predict(new),
    "splinecalib": splinecalib,
    "venn-abers": venn_abers,
    "calibre I-spline": lambda p, y, new: ISplineCalibrator().fit(p, y).transform(new),
    "calibre relaxed PAVA": lambda p, y, new: RelaxedPAVA().fit(p, y).transform(new),
}
