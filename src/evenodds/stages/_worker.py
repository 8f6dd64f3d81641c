"""The process that trains one model and predicts its held-out rows.

It has a process to itself so that its library's threads, memory and chatter stay there.
"""

import os
import shutil
import sys
import threading
import traceback
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import psutil

from evenodds._files import read_json, write_json
from evenodds.datasets.features import LABEL, Encoder
from evenodds.models import adapter_class
from evenodds.models._adapter import Adapter, Prediction, Report
from evenodds.stages._parquet import read_table, write_table


def train(job: dict[str, Any], out: Path, report: Report) -> None:
    """Save the model and predictions.parquet; with folds, also one model for each fold."""
    split = read_table(Path(job["split"]))
    rows = read_table(Path(job["dataset"]))[split["row"]]
    kind = adapter_class(job["recipe"]["library"])
    is_train, is_valid = split["split"] == "train", split["split"] == "valid"
    folds = split["fold"].drop_nulls().unique().sort().to_list()

    def fit(which: pl.Series, folder: Path, turn: int) -> "partial[Prediction]":
        adapter, training = kind.build(job["recipe"], job["seed"]), rows.filter(which)
        encoder = Encoder.learn(training, standardise=job["recipe"]["standardise"])
        labels = training[LABEL].to_numpy().astype(int)
        adapter.fit(
            encoder(training, kind.floats),
            labels,
            None,
            lambda x: report((turn + x) / (len(folds) + 1)),
        )
        folder.mkdir()
        adapter.save(folder)
        write_json(folder / "encoder.json", encoder.to_dict())
        return partial(predict, adapter, encoder)

    def table(which: pl.Series, prediction: Prediction) -> pl.DataFrame:
        labels = rows[LABEL].filter(which).cast(pl.Int8)
        return split.filter(which).with_columns(label=labels, **_columns(prediction))

    with kind.session():
        held = table(~is_train, fit(is_train, out / "model", 0)(rows.filter(~is_train)))
        parts = []
        for fold in folds:
            in_fold = split["fold"].eq_missing(fold)
            model = fit(is_train & ~in_fold, out / f"fold{fold}", fold + 1)
            parts.append(
                table(in_fold, model(rows.filter(in_fold))).with_columns(split=pl.lit("calib"))
            )
            held = held.with_columns(**_columns(model(rows.filter(is_valid)), f"_fold{fold}"))
    write_table(out / "predictions.parquet", pl.concat([held, *parts], how="diagonal"))


def predict(adapter: Adapter, encoder: Encoder, rows: pl.DataFrame) -> Prediction:
    prediction = adapter.predict(encoder(rows, adapter.floats))
    if not np.isfinite(prediction.score("margin")).all():
        raise ValueError("the model predicts NaN or infinity, so its training has diverged")
    return prediction


def _columns(prediction: Prediction, suffix: str = "") -> dict[str, Any]:
    missing = prediction.log_odds is None
    return {
        f"probability{suffix}": pl.Series(prediction.probability),
        f"log_odds{suffix}": pl.lit(None, pl.Float64)
        if missing
        else pl.Series(prediction.log_odds),
    }


def _end_with_parent(scratch: Path) -> None:
    """The parent holds our standard input open, so its end means that the parent is gone."""
    os.read(0, 1)
    try:
        for child in psutil.Process().children(recursive=True):
            child.kill()
        shutil.rmtree(scratch, ignore_errors=True)
    finally:
        os._exit(1)


def main(scratch: Path) -> None:
    threading.Thread(target=_end_with_parent, args=[scratch], daemon=True).start()

    def report(share: float) -> None:
        (scratch / "progress").write_text(str(share))

    try:
        train(read_json(scratch / "job.json"), scratch / "out", report)
    except Exception as error:
        traceback.print_exc()
        (scratch / "error").write_text(
            str(error).partition("\nstacktrace")[0] or repr(error), "utf-8"
        )
        sys.exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
