"""Where a study keeps its files."""

import os
from pathlib import Path

CONF, PARAMS, FINGERPRINTS = Path("conf"), Path("params.yaml"), Path("fingerprints.json")

DATA = Path("data")
DATASET, BALANCED, SPLIT = "dataset.parquet", "balanced.parquet", "split.parquet"
CALIBRATED = "calibrated"
PROBABILITIES, INDEX = "probabilities.parquet", "index.json"  # beside each model's calibrators

REPORT = "report.html"
SEEDS, NAIVE_BAYES = Path("reports/seeds.json"), Path("reports/naive_bayes.json")
SECOND_STUDY = Path("reports/synthetic/claims.json")


def predictions_path(model: str, data: Path = DATA) -> Path:
    return data / "predictions" / f"{model}.parquet"


def model_folder(model: str) -> Path:
    return DATA / "models" / model


def calibrated_folder(model: str, data: Path = DATA) -> Path:
    return data / CALIBRATED / model


def store() -> Path:
    """The folder of trained models. DVC's temporary experiments share their parent's."""
    default = Path(os.environ.get("DVC_ROOT", "."), ".evenodds")
    return Path(os.environ.get("EVENODDS_STORE", default)).resolve()
