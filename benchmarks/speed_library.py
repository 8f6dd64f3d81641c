"""Methods and metrics in one process, each beside the fastest peer that does the same job."""

import contextlib
import time
import tracemalloc
import warnings
from functools import partial

import numpy as np
import peers
from betacal import BetaCalibration
from calzone import metrics as calzone
from model_diagnostics.scoring import SquaredError, decompose
from relplot.metrics import smECE
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.calibration import _SigmoidCalibration, _TemperatureScaling, calibration_curve
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import evenodds
from evenodds._render import TextTable

SIZES = (1_000, 100_000, 1_000_000)
SHAPES = ("ties", "saturated", "rare", "weights")
SLOW = 1.5  # seconds; a peer that takes longer is not tried on more rows


def sample(rows, shape="smooth"):
    rng = np.random.default_rng(rows)
    z = rng.normal(-5 if shape == "rare" else 0, 1.5, rows)
    p = expit((30 if shape == "saturated" else 1.8) * z + 0.3)
    weights = rng.uniform(1, 5, rows) if shape == "weights" else None
    return p.round(2) if shape == "ties" else p, (rng.random(rows) < expit(z)).astype(int), weights


def seconds(job, *arguments):
    """After a run to warm up, the best of up to 20, or of as many as fit in half a second."""
    times = []
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(None):
        job(*arguments)
        while len(times) < 20 and sum(times) < 0.5:
            start = time.perf_counter()
            job(*arguments)
            times.append(time.perf_counter() - start)
    return min(times)


def megabytes(job, *arguments):
    tracemalloc.start()
    job(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def unweighted(calibrate):
    def job(p, y, weights):
        if weights is not None:
            raise NotImplementedError
        return calibrate(p, y, p)

    return job


def logistic(features, y, weights):
    return LogisticRegression(C=np.inf, solver="newton-cholesky").fit(features, y, weights)


def quadratic(p, y, weights):
    def features():
        z = peers.log_odds(p)
        return np.column_stack([z, z * z])

    return logistic(features(), y, weights).predict_proba(features())


def on_points(predict):
    return unweighted(lambda p, y, new: predict(*calibration_curve(y, p, n_bins=10), new))


def binned_sigmoid(share, mean, new):
    inner = (share > 0) & (share < 1)
    return expit(np.polyval(np.polyfit(mean[inner], logit(share[inner]), 1), new))


METHOD_PEERS = {
    "platt": {
        "scikit-learn": lambda p, y, w: (
            _SigmoidCalibration().fit(peers.log_odds(p), y, w).predict(peers.log_odds(p))
        )
    },
    "isotonic": {
        "scikit-learn": lambda p, y, w: (
            IsotonicRegression(out_of_bounds="clip").fit(p, y, w).predict(p)
        )
    },
    "temperature": {
        "scikit-learn": lambda p, y, w: (
            _TemperatureScaling().fit(peers.both(p), y, w).predict(peers.both(p))
        )
    },
    "beta": {"betacal": lambda p, y, w: BetaCalibration().fit(p, y, w).predict(p)},
    "quadratic": {"scikit-learn": quadratic},
    "spline": {
        "splinecalib": unweighted(peers.splinecalib),
        "calibre": unweighted(peers.CALIBRATORS["calibre I-spline"]),
    },
    "venn_abers": {"venn-abers": unweighted(peers.venn_abers)},
    "histogram": {
        "scikit-learn": on_points(
            lambda share, mean, new: share[np.searchsorted((mean[1:] + mean[:-1]) / 2, new)]
        )
    },
    "binned_sigmoid": {"scikit-learn": on_points(binned_sigmoid)},
    "binned_isotonic": {
        "scikit-learn": on_points(
            lambda share, mean, new: (
                IsotonicRegression(out_of_bounds="clip").fit(mean, share).predict(new)
            )
        )
    },
    "auto": {},
}
# The pinned calibre has no centred isotonic, so the plain one, which does less, stands in.
METHOD_PEERS["centered_isotonic"] = {
    "scikit-learn isotonic": METHOD_PEERS["isotonic"]["scikit-learn"]
}


def calibration_errors(p, y, weights):
    share, mean = calibration_curve(y, p, n_bins=10)
    counts = np.histogram(p, 10, (0, 1))[0]
    counts = counts[counts > 0]
    return calzone.calculate_ece_mce(share, mean, counts), calzone.hosmer_lemeshow_test(
        share, mean, counts
    )


METRIC_PEERS = {
    "brier, log_loss, auc": (
        "scikit-learn",
        lambda p, y, w: [
            f(y, p, sample_weight=w) for f in (sk.brier_score_loss, sk.log_loss, sk.roc_auc_score)
        ],
    ),
    "accuracy, f1": (
        "scikit-learn",
        lambda p, y, w: [f(y, p >= 0.5, sample_weight=w) for f in (sk.accuracy_score, sk.f1_score)],
    ),
    "miscalibration, discrimination, uncertainty": (
        "model-diagnostics",
        lambda p, y, w: decompose(y, p, w, scoring_function=SquaredError()),
    ),
    "smooth_ece": ("relplot", unweighted(lambda p, y, _: smECE(p, y))),
    "ece, mce, hosmer_lemeshow": ("scikit-learn, calzone", unweighted(calibration_errors)),
    "slope, intercept": (
        "scikit-learn",
        lambda p, y, w: logistic(peers.log_odds(p)[:, None], y, w),
    ),
    "spiegelhalter_z": (
        "calzone",
        unweighted(lambda p, y, _: calzone.spiegelhalter_z_test(y, peers.both(p))),
    ),
}


def row(name, ours, rivals):
    """Our milliseconds, and how many times longer the fastest peer takes."""
    cells, slow = [], set()
    for rows, shape in [*((100_000, shape) for shape in SHAPES), *((n, "smooth") for n in SIZES)]:
        data, times = sample(rows, shape), {}
        for peer, job in rivals.items():
            if peer not in slow or rows == SIZES[0] or len(rivals) == 1:
                with contextlib.suppress(Exception):  # a peer that fails has no time
                    times[peer] = seconds(job, *data)
                    slow |= {peer} if times[peer] > SLOW else set()
        try:
            own = seconds(ours, *data)
        except evenodds.EvenoddsError:
            cells.append("no fit")
            continue
        ratio = f" ({min(times.values()) / own:.1f}x)" if times else ""
        cells.append(f"{1000 * own:.{1 if own < 0.01 else 0}f}{ratio}")
    large = sample(10_000_000)
    last = [f"{1000 * seconds(ours, *large):.0f}", f"{megabytes(ours, *large):.0f}"]
    return [name, "; ".join(rivals) or "none", *cells[len(SHAPES) :], *last, *cells[: len(SHAPES)]]


HEADER = ["peer", "1e3", "1e5", "1e6", "1e7", "MB at 1e7", *(f"1e5, {shape}" for shape in SHAPES)]


def fit_and_apply(method, p, y, weights):
    return evenodds.Calibrator(method).fit(p, y, weights).predict(p)


def methods():
    rows = [
        row(name, partial(fit_and_apply, name), rivals) for name, rivals in METHOD_PEERS.items()
    ]
    yield TextTable(["fit and apply, ms", *HEADER], rows)
    yield f"auto at 7,000 rows: {seconds(fit_and_apply, 'auto', *sample(7000)):.2f} s"


def audited(names, p, y, weights):
    result = evenodds.audit(y, p, sample_weight=weights)
    return [result[name] for name in names] if names else result.to_dict()


def metrics():
    rows = [
        row(names, partial(audited, names.split(", ")), {peer: job})
        for names, (peer, job) in METRIC_PEERS.items()
    ]
    everything = {
        "all of the above": lambda *data: [job(*data) for _, job in METRIC_PEERS.values()]
    }
    yield TextTable(
        ["metrics, ms", *HEADER], [*rows, row("full audit", partial(audited, None), everything)]
    )
    p, y, _ = sample(7000)
    yield (
        "Every metric's interval at 7,000 rows: "
        f"{seconds(lambda: evenodds.audit(y, p).intervals()):.2f} s"
    )
