"""`CalibratedModel` beside scikit-learn's `CalibratedClassifierCV`, around the same model.

Run `python benchmarks/speed_models.py [ROWS ...]` on an idle machine. Both train the same copies,
so the last column gives the share of scikit-learn's time that the model itself takes, which no
wrapper can save.
"""

import sys
import timeit
from functools import partial

import numpy as np
from lightgbm import LGBMClassifier
from scipy.special import expit
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from evenodds import CalibratedModel
from evenodds._render import TextTable, to_markdown

SIZES = (10_000, 300_000)
MODELS = {
    "logistic regression": LogisticRegression(),
    "LightGBM": LGBMClassifier(n_estimators=20, n_jobs=1, verbose=-1),
}


def sample(rows):
    rng = np.random.default_rng(rows)
    features = rng.normal(size=(rows, 10))
    return features, (rng.random(rows) < expit(features[:, 0] - features[:, 1] ** 2)).astype(int)


def seconds(job, *arguments):
    return min(timeit.repeat(partial(job, *arguments), number=1, repeat=3))


def train_and_score(model, folds):
    for training, labels, held_out in folds:
        clone(model).fit(training, labels).decision_function(held_out)


def score(models, features):
    for model in models:
        model.decision_function(features)


def compare(model, features, labels):
    """For each job and method: our seconds, scikit-learn's, and those of the model alone."""
    frozen = FrozenEstimator(clone(model).fit(features, labels))
    splits = StratifiedKFold().split(features, labels)
    folds = [(features[rows], labels[rows], features[held]) for rows, held in splits]
    training = seconds(train_and_score, model, folds)
    for method in ("sigmoid", "isotonic"):
        kinds = [partial(kind, method=method) for kind in (CalibratedModel, CalibratedClassifierCV)]
        times = [seconds(kind(frozen).fit, features, labels) for kind in kinds]
        yield "calibrate a trained model", method, *times, seconds(score, [frozen], features)
        pair = [kind(model) for kind in kinds]
        times = [seconds(each.fit, features, labels) for each in pair]
        yield "fit five folds", method, *times, training
        times = [seconds(each.predict_proba, features) for each in pair]
        yield "predict with five", method, *times, seconds(score, pair[0].models_, features)


def models(sizes=SIZES):
    header = ["model", "rows", "job", "method", "ms", "scikit-learn, ms", "times as fast", "model"]
    lines = []
    for name, model in MODELS.items():
        for rows in sizes:
            for job, method, ours, theirs, alone in compare(model, *sample(rows)):
                times = [f"{1000 * ours:.1f}", f"{1000 * theirs:.1f}", f"{theirs / ours:.1f}"]
                lines.append([name, f"{rows:,}", job, method, *times, f"{alone / theirs:.0%}"])
    yield TextTable(header, lines)


if __name__ == "__main__":
    print(to_markdown(list(models([int(rows) for rows in sys.argv[1:]] or SIZES))))
