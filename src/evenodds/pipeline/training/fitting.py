"""One model trained on a split, and its predictions for the held-out rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from evenodds._core import write_json
from evenodds.models import Adapter, OnProgress, Prediction, adapter_class
from evenodds.pipeline.data.features import LABEL, Encoder
from evenodds.pipeline.parquet import read_table, write_table
from evenodds.pipeline.training.outputs import ENCODER, PREDICTIONS, member, of_fold


def train(job: dict[str, Any], out: Path, on_progress: OnProgress) -> None:
    """Save the model and its predictions; with folds, also one model for each fold."""
    recipe, split = job["recipe"], read_table(Path(job["split"]))
    rows = read_table(Path(job["dataset"]))[split["row"]]
    kind = adapter_class(recipe["library"])
    is_train, is_valid = split["split"] == "train", split["split"] == "valid"
    folds = split["fold"].drop_nulls().unique().sort().to_list()

    def fit(which: pl.Series, fold: int | None) -> Callable[[pl.DataFrame], Prediction]:
        adapter, training = kind.build(recipe, job["seed"]), rows.filter(which)
        encoder = Encoder.learn(training, standardise=recipe["standardise"])
        turn = 0 if fold is None else fold + 1
        adapter.fit(
            encoder(training, kind.floats),
            training[LABEL].to_numpy().astype(int),
            None,
            lambda share: on_progress((turn + share) / (len(folds) + 1)),
        )
        folder = out / member(fold)
        folder.mkdir()
        adapter.save(folder)
        write_json(folder / ENCODER, encoder.to_dict())
        return partial(predict, adapter, encoder)

    def table(which: pl.Series, model: Callable[[pl.DataFrame], Prediction]) -> pl.DataFrame:
        labels = rows[LABEL].filter(which).cast(pl.Int8)
        return split.filter(which).with_columns(label=labels, **_columns(model(rows.filter(which))))

    with kind.session():
        held = table(~is_train, fit(is_train, None))
        parts = []
        for fold in folds:
            in_fold = split["fold"].eq_missing(fold)
            model = fit(is_train & ~in_fold, fold)
            parts.append(table(in_fold, model).with_columns(split=pl.lit("calib")))
            held = held.with_columns(**_columns(model(rows.filter(is_valid)), fold))
    write_table(out / PREDICTIONS, pl.concat([held, *parts], how="diagonal"))


def predict(adapter: Adapter, encoder: Encoder, rows: pl.DataFrame) -> Prediction:
    prediction = adapter.predict(encoder(rows, adapter.floats))
    if not np.isfinite(prediction.score("margin")).all():
        raise ValueError("the model predicts NaN or infinity, so its training has diverged")
    return prediction


def _columns(prediction: Prediction, fold: int | None = None) -> dict[str, Any]:
    return {
        of_fold(name, fold): pl.lit(None, pl.Float64) if values is None else pl.Series(values)
        for name, values in prediction._asdict().items()
    }
