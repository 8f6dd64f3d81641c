"""A table study's stages with pandas and scikit-learn: `python plain_stages.py STAGE`.

Each is a process that reads the one before's files, as a stage of a DVC pipeline is. Each imports
only what it needs.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

METHODS = ("uncalibrated", "platt", "isotonic")
MODELS = ("logistic_regression", "gradient_boosting")
DRAWS = 100
OUT = Path("plain")


def fetch():
    OUT.mkdir(exist_ok=True)
    pd.read_csv("data/example.csv").to_parquet(OUT / "dataset")


def balance():
    labels = pd.read_parquet(OUT / "dataset", columns=["outcome"])
    labels.assign(row=labels.index).to_parquet(OUT / "balanced")


def split():
    from sklearn.model_selection import train_test_split

    rows = pd.read_parquet(OUT / "balanced")
    train, held = train_test_split(rows, test_size=0.2, stratify=rows.outcome, random_state=0)
    valid, calib = train_test_split(held, test_size=0.5, stratify=held.outcome, random_state=0)
    parts = {"train": train, "valid": valid, "calib": calib}
    pd.concat(part.assign(split=name) for name, part in parts.items()).to_parquet(OUT / "split")


def train():
    for name in MODELS:
        train_one(name)


def train_one(name):
    import joblib
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    rows = pd.read_parquet(OUT / "split")
    features = pd.read_parquet(OUT / "dataset").drop(columns="outcome").iloc[rows.row]
    is_train, labels = (rows.split == "train").to_numpy(), rows.outcome == "yes"
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    encoder = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(sparse_output=False),
    )
    kind = LogisticRegression if name == MODELS[0] else HistGradientBoostingClassifier
    model = make_pipeline(encoder, kind(random_state=0)).fit(features[is_train], labels[is_train])
    joblib.dump(model, OUT / f"{name}.joblib")
    held = rows[~is_train].assign(label=labels, z=model.decision_function(features[~is_train]))
    held.to_parquet(OUT / name)


def calibrators(held):
    from sklearn.calibration import _SigmoidCalibration
    from sklearn.isotonic import IsotonicRegression

    calib = held[held.split == "calib"]
    kinds = {"platt": _SigmoidCalibration(), "isotonic": IsotonicRegression(out_of_bounds="clip")}
    return {method: kind.fit(calib.z, calib.label) for method, kind in kinds.items()}


def calibrate():
    import joblib

    for name in MODELS:
        held = pd.read_parquet(OUT / name)
        fitted = calibrators(held)
        joblib.dump(fitted, OUT / f"{name}.calibrators")
        columns = {method: each.predict(held.z) for method, each in fitted.items()}
        held.assign(uncalibrated=1 / (1 + np.exp(-held.z)), **columns).to_parquet(
            OUT / f"{name}.calibrated"
        )


def evaluate():
    from sklearn import metrics

    def scores(y, p):
        ece = np.abs(np.bincount((p * 10).astype(int).clip(max=9), y - p)).sum() / len(y)
        hard = [f(y, p >= 0.5) for f in (metrics.accuracy_score, metrics.f1_score)]
        soft = (metrics.roc_auc_score, metrics.brier_score_loss, metrics.log_loss)
        return [*hard, *(f(y, p) for f in soft), ece]

    found = {}
    for name in MODELS:
        valid = pd.read_parquet(OUT / f"{name}.calibrated").query("split == 'valid'")
        draws = np.random.default_rng(0).integers(len(valid), size=(DRAWS, len(valid)))
        for method in METHODS:
            y, p = valid.label.to_numpy(), valid[method].to_numpy()
            found[f"{name}/{method}"] = [scores(y[rows], p[rows]) for rows in (..., *draws)]
    (OUT / "metrics.json").write_text(json.dumps(found))


def predict(name):
    import joblib

    model, fitted = (joblib.load(OUT / f"{name}.{end}") for end in ("joblib", "calibrators"))
    table = pd.read_csv("data/example.csv")
    calibrated = fitted["isotonic"].predict(model.decision_function(table))
    table.assign(calibrated=calibrated).to_csv(OUT / "scored.csv", index=False)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
