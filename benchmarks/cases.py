"""Calibration problems for the accuracy benchmark, in two suites that share no task or seed.

`auto` was tuned on "development" alone. Published figures come from "held_out".
"""

import gzip
import os
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import statsmodels.datasets as sm
from joblib import Memory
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
from sklearn.tree import DecisionTreeClassifier

SIZE_CLASSES = {
    "up to 100 rows": (30, 50, 100),
    "up to 1,000": (200, 500, 1000),
    "above": (2500, 5000, 15_000, 50_000),
}
TEST_ROWS, LEAST_EVENTS = 10_000, 3
ROOT = Path(__file__).parents[1]
MNIST = ROOT / "data" / "mnist"
CACHE = Memory(ROOT / ".evenodds" / "benchmark", verbose=0)


class Case(NamedTuple):
    """`truth` is the test rows' label or, where it is known, their true probability."""

    kind: str
    name: str
    scores: np.ndarray
    labels: np.ndarray
    test_scores: np.ndarray
    truth: np.ndarray
    weights: np.ndarray | None = None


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
    "tree": lambda: DecisionTreeClassifier(min_samples_leaf=20, max_depth=5, random_state=0),
}


@CACHE.cache
def model_predictions(suite, task, model):
    """A model's probabilities, and the labels, for the rows that it was not trained on."""
    x, y = TASKS[suite][task]()
    order = np.random.default_rng(0).permutation(len(y))[:27_500]
    train, rest = np.split(order, [min(2500, len(y) // 3)])
    x = StandardScaler().fit(x[train]).transform(x)
    with warnings.catch_warnings(action="ignore"):
        fitted = MODELS[model]().fit(x[train], y[train])
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(x[rest])[:, 1], y[rest]
    return expit(fitted.decision_function(x[rest])), y[rest]


def published_predictions(suite):
    """Every other source in binary.parquet, in the folder that EVENODDS_PREDICTIONS names."""
    if not (folder := os.environ.get("EVENODDS_PREDICTIONS")):
        return
    table = pl.read_parquet(Path(folder) / "binary.parquet")
    for source in sorted(set(table["source"]))[list(TASKS).index(suite) :: 2]:
        rows = table.filter(source=source)
        yield source, rows["score"].cast(float).to_numpy(), rows["label"].to_numpy() == 1


def one_size_of_each_class(rng, base_rate, most=np.inf):
    least = LEAST_EVENTS / min(base_rate, 1 - base_rate)
    for sizes in SIZE_CLASSES.values():
        if possible := [size for size in sizes if least <= size <= most]:
            yield rng.choice(possible)


def sampled_cases(kind, name, p, y, rng):
    test_rows = min(TEST_ROWS, len(y) // 2)
    for size in one_size_of_each_class(rng, y.mean(), len(y) - test_rows):
        test, rows, _ = np.split(rng.permutation(len(y)), [test_rows, test_rows + size])
        yield Case(kind, name, p[rows], y[rows], p[test], y[test] * 1.0)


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
    "one in 1,000": lambda n, rng: rng.normal(-7.65, 1.2, n),
}


def levels(count, uniform, rng):
    """A few scores, whose true probabilities rise unevenly."""
    level = (uniform * count).astype(int)
    return (level + 0.5) / count, np.sort(rng.beta(0.7, 0.7, count))[level]


def stairs(count, uniform, rng):
    """Scores of any value, and a true probability that jumps at a few of them."""
    step = np.searchsorted(np.sort(rng.uniform(0.1, 0.9, count)), uniform)
    return uniform, np.sort(rng.uniform(0.02, 0.98, count + 1))[step]


STEPPED = {
    "development": [(levels, 4), (levels, 10), (levels, 25), (stairs, 1), (stairs, 3)],
    "held_out": [(levels, 5), (levels, 8), (levels, 20), (stairs, 1), (stairs, 2), (stairs, 4)],
}


def simulated_case(kind, name, p, truth, rng):
    size = len(p) - TEST_ROWS
    return Case(kind, name, p[:size], rng.random(size) < truth[:size], p[size:], truth[size:])


def distorted_cases(suite, rng):
    calibrated = {f"calibrated {copy}": lambda z, rng: z for copy in "ab"}
    for name, distort in (DISTORTIONS[suite] | calibrated).items():
        kind = "calibrated" if name in calibrated else "distorted"
        for population, draw in POPULATIONS.items():
            for size in one_size_of_each_class(rng, expit(draw(TEST_ROWS, rng)).mean()):
                z = draw(size + TEST_ROWS, rng)
                p = expit(distort(z, rng))
                yield simulated_case(kind, f"{name}, {population}", p, expit(z), rng)


def stepped_cases(suite, rng):
    for shape, count in STEPPED[suite]:
        for size in one_size_of_each_class(rng, 0.5):
            p, truth = shape(count, rng.random(size + TEST_ROWS), rng)
            yield simulated_case("stepped", f"{count} {shape.__name__}", p, truth, rng)


# Each row's chance of being kept, from its score and label. Its weight is the inverse.
SAMPLINGS = {
    "a tenth of the negatives": lambda p, y: np.where(y, 1, 0.1),
    "sampled by score": lambda p, y: 0.05 + 0.5 * stats.rankdata(p) / len(p),
}


def weighted_cases(suite, rng):
    for name, distort in DISTORTIONS[suite].items():
        for sampling, chance_of in SAMPLINGS.items():
            z = rng.normal(-2.5, 1.5, rng.choice([400, 3000, 20_000]) + TEST_ROWS)
            p = expit(distort(z, rng))
            case = simulated_case("weighted", f"{name}, {sampling}", p, expit(z), rng)
            chance = chance_of(case.scores, case.labels)
            kept = rng.random(len(chance)) < chance
            yield case._replace(
                scores=case.scores[kept], labels=case.labels[kept], weights=1 / chance[kept]
            )


def cases(suite, seed=0):
    rng = np.random.default_rng([list(TASKS).index(suite), seed])
    found = [*distorted_cases(suite, rng), *stepped_cases(suite, rng), *weighted_cases(suite, rng)]
    for task in TASKS[suite]:
        for model in MODELS:
            p, y = model_predictions(suite, task, model)
            found += sampled_cases("models", f"{task}, {model}", p, y, rng)
    # Last, so that the other cases are the same without them.
    for source, p, y in published_predictions(suite):
        for draw in (1, 2):
            found += sampled_cases("published", f"{source}, draw {draw}", p, y, rng)
    return [case for case in found if 2 <= case.labels.sum() <= len(case.labels) - 2]
