"""Each peer's calibrator as a function from (scores, labels, new scores) to probabilities.

Those in WEIGHTED also take weights, as a fourth argument.
"""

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


def probmetrics(name):
    def calibrate(p, y, new):
        from probmetrics.calibrators import get_calibrator  # only in the peers' environment

        return get_calibrator(name).fit(both(p), y).predict_proba(both(new))[:, 1]

    return calibrate


def calibre(calibrator):
    """With integer labels, calibre would truncate its own fit to integers."""
    return lambda p, y, new: calibrator().fit(p, y.astype(float)).transform(new)


# The two private classes are what CalibratedClassifierCV runs, less its overhead.
WEIGHTED = {
    "scikit-learn sigmoid": lambda p, y, new, w=None: (
        _SigmoidCalibration().fit(p, y, w).predict(new)
    ),
    "scikit-learn sigmoid on log-odds": lambda p, y, new, w=None: (
        _SigmoidCalibration().fit(log_odds(p), y, w).predict(log_odds(new))
    ),
    "scikit-learn isotonic": lambda p, y, new, w=None: (
        IsotonicRegression(out_of_bounds="clip").fit(p, y, w).predict(new)
    ),
    "scikit-learn temperature": lambda p, y, new, w=None: (
        _TemperatureScaling().fit(both(p), y, w).predict(both(new))[:, 1]
    ),
    "betacal": lambda p, y, new, w=None: BetaCalibration().fit(p, y, w).predict(new),
}
CALIBRATORS = WEIGHTED | {
    "splinecalib": splinecalib,
    "venn-abers": venn_abers,
    "calibre I-spline": calibre(ISplineCalibrator),
    "calibre relaxed PAVA": calibre(RelaxedPAVA),
    "probmetrics logistic": probmetrics("logistic-mix"),
    "probmetrics quadratic": probmetrics("quadratic-scaling"),
    "probmetrics temperature": probmetrics("ts-mix"),
}
