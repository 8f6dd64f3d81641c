"""Calibration problems for the accuracy benchmark, in two suites that share no task or seed.

`auto` was tuned on "development" alone. Published figures come from "held_out".
"""

import gzip
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import statsmodels.datasets as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    AdaBoostClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

SIZES = (50, 150, 500, 1500, 5000, 15_000, 50_000)
MNIST = Path(__file__).parents[1] / "data" / "mnist"


class Case(NamedTuple):
    """`truth` is the test rows' label or, where it is known, their true probability."""

    kind: str
    name: str
    scores: np.ndarray
    labels: np.ndarray
    test_scores: np.ndarray
    truth: np.ndarray


def mnist(positive, among=range(10)):
    def read(kind, header):
        content = gzip.decompress((MNIST / f"train-{kind}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    digits = read("labels-idx1", 8)
    small = read("images-idx3", 16).reshape(-1, 7, 4, 7, 4).mean(axis=(2, 4)).reshape(-1, 49)
    kept = np.isin(digits, among)
    return small[kept], np.isin(digits[kept], positive)


def survey(module, threshold):
    data = module.load_pandas()
    return data.exog.to_numpy(float), data.endog.to_numpy() > threshold


def bundled(load, positive):
    x, y = load(return_X_y=True)
    return x, np.isin(y, positive)


TASKS = {
    "development": {
        "mnist 5 and up": lambda: mnist(range(5, 10)),
        "mnist 3": lambda: mnist([3]),
        "mnist 4 or 9": lambda: mnist([4], [4, 9]),
        "digits 8": lambda: bundled(datasets.load_digits, [8]),
        "affairs": lambda: survey(sm.fair, 0),
        "hastie": lambda: (lambda x, y: (x, y > 0))(
            *datasets.make_hastie_10_2(30_000, random_state=0)
        ),
    },
    "held_out": {
        "mnist prime": lambda: mnist([2, 3, 5, 7]),
        "mnist 8": lambda: mnist([8]),
        "any doctor visit": lambda: survey(sm.randhie, 0),
        "many doctor visits": lambda: survey(sm.randhie, 15),
        "breast cancer": lambda: bundled(datasets.load_breast_cancer, [0]),
        "vote": lambda: survey(sm.anes96, 3),
    },
}
MODELS = {
    "logistic": lambda: LogisticRegression(max_iter=300),
    "balanced logistic": lambda: LogisticRegression(max_iter=300, class_weight="balanced"),
    "naive Bayes": GaussianNB,
    "discriminant": LinearDiscriminantAnalysis,
    "forest": lambda: RandomForestClassifier(60, random_state=0),
    "boosting": lambda: HistGradientBoostingClassifier(random_state=0),
    "AdaBoost": lambda: AdaBoostClassifier(n_estimators=30, random_state=0),
    "neighbours": lambda: KNeighborsClassifier(15),
    "network": lambda: MLPClassifier((48,), max_iter=80, learning_rate_init=0.01, random_state=0),
    "linear SVM": LinearSVC,
}


def real_cases(suite, rng):
    for task, load in TASKS[suite].items():
        x, y = load()
        train, rest = np.split(rng.permutation(len(y)), [min(2500, len(y) // 3)])
        test, pool = np.split(rest, [min(7500, len(rest) // 2)])
        x = StandardScaler().fit(x[train]).transform(x)
        for name, make in MODELS.items():
            with warnings.catch_warnings(action="ignore"):
                model = make().fit(x[train], y[train])
            has_chance = hasattr(model, "predict_proba")
            p = model.predict_proba(x)[:, 1] if has_chance else expit(model.decision_function(x))
            sizes = [size for size in SIZES if size <= len(pool) and size * y.mean() >= 3]
            for size in rng.choice(sizes, 2, replace=False):
                rows = rng.choice(pool, size, replace=False)
                yield Case("real", f"{task}, {name}", p[rows], y[rows], p[test], y[test] * 1.0)


# From true log-odds to the score's.
DISTORTIONS = {
    "development": {
        "overconfident": lambda z, rng: 2.5 * z,
        "shifted": lambda z, rng: z + 1.0,
        "cubic": lambda z, rng: 0.5 * z + 0.05 * z**3,
        "squeezed": lambda z, rng: logit(0.15 + 0.7 * expit(z)),
        "lopsided": lambda z, rng: np.where(z > 0, 2 * z, 0.6 * z),
        "slightly off": lambda z, rng: 1.15 * z - 0.1,
        "wavy": lambda z, rng: z + 0.7 * np.sin(1.3 * z),
    },
    "held_out": {
        "underconfident": lambda z, rng: 0.45 * z,
        "scaled and shifted": lambda z, rng: 1.6 * z - 0.8,
        "squared": lambda z, rng: logit(expit(z) ** 2),
        "probit": lambda z, rng: stats.norm.logcdf(z) - stats.norm.logcdf(-z),
        "exploding": lambda z, rng: np.sinh(z.clip(-6, 6)),
        "in twentieths": lambda z, rng: logit(np.round(20 * expit(0.7 * z)) / 20),
        "noisy": lambda z, rng: z + rng.normal(0, 1.2, len(z)),
    },
}
POPULATIONS = {
    "moderate": lambda n, rng: rng.normal(0, 1.5, n),
    "confident": lambda n, rng: rng.normal(0, 3, n) + rng.choice([-4.5, 4.5], n),
    "weak": lambda n, rng: rng.normal(-0.8, 0.6, n),
    "rare": lambda n, rng: rng.normal(-4.8, 1.5, n),
}


def simulated_cases(suite, rng):
    calibrated = {f"calibrated {copy}": lambda z, rng: z for copy in "ab"}
    for name, distort in (DISTORTIONS[suite] | calibrated).items():
        for population, draw in POPULATIONS.items():
            sizes = SIZES[2:] if population == "rare" else SIZES
            for size in rng.choice(sizes, 3, replace=False):
                z = draw(size + 20_000, rng)
                p, truth = expit(distort(z, rng)), expit(z)
                labels = rng.random(size) < truth[:size]
                kind = "calibrated" if name in calibrated else "distorted"
                yield Case(kind, f"{name}, {population}", p[:size], labels, p[size:], truth[size:])


def cases(suite):
    rng = np.random.default_rng(list(TASKS).index(suite))
    found = [*real_cases(suite, rng), *simulated_cases(suite, rng)]
    return [case for case in found if 2 <= case.labels.sum() <= len(case.labels) - 2]
