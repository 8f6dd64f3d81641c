"""One model trained on a split, and its predictions for the held-out rows."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from evenodds._core import read_json, write_json
from evenodds.models import Adapter, Prediction, adapter_class
from evenodds.pipeline.data.features import LABEL, Encoder
from evenodds.pipeline.data.settings import Shift
from evenodds.pipeline.data.shifting import shift_images
from evenodds.pipeline.parquet import read_note, read_table, write_table
from evenodds.pipeline.training.outputs import ENCODER, HELD_OUT, NOTATIONS, member, of_fold
from evenodds.pipeline.training.threads import threads_for, using_threads
from evenodds.pipeline.workspace import DATASET, SPLIT


class Trained(NamedTuple):
    encoder: Encoder
    adapter: Adapter

    @classmethod
    def load(cls, kind: type[Adapter], folder: Path) -> Self:
        return cls(Encoder(**read_json(folder / ENCODER)), kind.load(folder))

    def predict(self, rows: pl.DataFrame) -> Prediction:
        prediction = self.adapter.predict(self.encoder(rows))
        if not np.isfinite(prediction.score("margin")).all():
            raise ValueError("the model predicts NaN or infinity, so its training has diverged")
        return prediction


def train(
    recipe: dict[str, Any],
    seed: int,
    data: Path,
    out: Path,
    cores: int,
    on_progress: Callable[[float], None],
) -> None:
    """Save the model and its predictions; with folds, also one model for each fold."""
    split = read_table(data / SPLIT)
    rows = read_table(data / DATASET)[split["row"]]
    kind = adapter_class(recipe["library"])
    is_train, is_valid = split["split"] == "train", split["split"] == "valid"
    folds = split["fold"].drop_nulls().unique().sort().to_list()

    def fit(which: pl.Series, fold: int | None) -> Trained:
        adapter, training = kind.build(recipe, seed), rows.filter(which)
        encoder = Encoder.learn(training, standardise=recipe["standardise"])
        turn = 0 if fold is None else fold + 1
        with using_threads(threads_for(recipe, cores)):
            adapter.fit(
                encoder(training),
                training[LABEL].to_numpy().astype(int),
                None,
                lambda share: on_progress((turn + share) / (len(folds) + 1)),
            )
        folder = out / member(fold)
        folder.mkdir()
        adapter.save(folder)
        write_json(folder / ENCODER, encoder.to_dict())
        return Trained(encoder, adapter)

    def tabulate(which: pl.Series, model: Trained) -> pl.DataFrame:
        labels = rows[LABEL].filter(which).cast(pl.Int8)
        columns = _columns(model.predict(rows.filter(which)))
        return split.filter(which).with_columns(label=labels, **columns)

    with kind.session():
        model = fit(is_train, None)
        losses = [float(f"{loss:.6g}") for loss in model.adapter.losses()]
        held, parts = tabulate(~is_train, model), []
        for fold in folds:
            in_fold = split["fold"].eq_missing(fold)
            model = fit(is_train & ~in_fold, fold)
            parts.append(tabulate(in_fold, model).with_columns(split=pl.lit("calib")))
            held = held.with_columns(**_columns(model.predict(rows.filter(is_valid)), fold))
    table = pl.concat([held, *parts], how="diagonal")
    write_table(out / HELD_OUT, table, training_rows=is_train.sum(), losses=losses)
    if notations := read_note(data / DATASET)["notations"]:
        write_json(out / NOTATIONS, notations)


def predict_shifted(
    library: str, shift: Shift, seed: int, data: Path, trained: Path, out: Path
) -> None:
    """Copy a trained model, with new predictions for its validation rows, shifted."""
    shutil.copytree(trained, out, dirs_exist_ok=True)
    table = read_table(out / HELD_OUT)
    is_valid = table["split"] == "valid"
    valid, kind = table.filter(is_valid), adapter_class(library)
    images = shift_images(read_table(data / DATASET)[valid["row"]], shift, seed)
    with kind.session():
        for fold in [None, *table["fold"].drop_nulls().unique().sort()]:
            prediction = Trained.load(kind, out / member(fold)).predict(images)
            valid = valid.with_columns(**_columns(prediction, fold))
    table = pl.concat([valid, table.filter(~is_valid)])
    write_table(out / HELD_OUT, table, **read_note(out / HELD_OUT))


def _columns(prediction: Prediction, fold: int | None = None) -> dict[str, Any]:
    scores = {"probability": prediction.probability, "log_odds": prediction.log_odds}
    return {
        of_fold(name, fold): pl.lit(None, pl.Float64) if values is None else pl.Series(values)
        for name, values in scores.items()
    }
