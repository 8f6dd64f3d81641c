"""Metrics on the validation rows, their bootstrap draws, and curves for the figures."""

from functools import partial
from typing import Any, NamedTuple

import polars as pl

from evenodds._core import Floats, Rows, digest
from evenodds.metrics import Audit, bootstrap, draw_counts, histogram, roc
from evenodds.pipeline.results.calibrating import BY, Calibrated, labels_of
from evenodds.pipeline.results.files import DRAWN, FORMAT_VERSION, Results, rounded, stored_draws
from evenodds.pipeline.results.parallel import in_parallel
from evenodds.pipeline.settings import Settings

HISTOGRAM_BINS = 20


class Evaluated(NamedTuple):
    metrics: dict[str, dict[str, float | None]]
    details: dict[str, Any]
    draws: dict[str, dict[str, Floats]]


def evaluate(settings: Settings, calibrated: dict[str, Calibrated], training_rows: int) -> Results:
    tables = [model.table for model in calibrated.values()]
    tasks = [partial(_evaluate, settings, *_rows(table)) for table in tables]
    models = dict(zip(calibrated, in_parallel(tasks), strict=True))

    valid, calib = (tables[0].filter(split=part) for part in ("valid", "calib"))
    looks = settings.looks()
    evaluation = {
        "version": FORMAT_VERSION,
        # Equal digests mean the same rows, resampled the same way: their draws pair up.
        "pairing": digest(
            [
                *valid.select("row", "label").to_numpy().T.tolist(),
                next(draw_counts(len(valid), 1, 0)).tolist(),
            ]
        ),
        "rows": {
            "train": training_rows,
            "calib": len(calib),
            "valid": len(valid),
            "valid_positive": int(valid["label"].sum()),
        },
        "models": {
            name: looks[name] | calibrated[name].notes | rounded(model.details)
            for name, model in models.items()
        },
    }
    draws = {
        f"{name}/{method}/{metric}": stored_draws(values, model.metrics[method][metric])
        for name, model in models.items()
        for method, drawn in model.draws.items()
        for metric, values in drawn.items()
    }
    metrics = {name: model.metrics for name, model in models.items()}
    return Results(metrics, evaluation, pl.DataFrame(draws))


def _rows(table: pl.DataFrame) -> list[dict[str, Rows]]:
    """Each calibrator's probabilities, and the model's own, on validation and calibration rows."""
    columns = {c.removeprefix(BY): c for c in table.columns if c.startswith(BY)}
    return [
        {
            name: Rows.from_arrays(part[c], labels_of(part))
            for name, c in (columns | {"": "probability"}).items()
        }
        for part in (table.filter(split="valid"), table.filter(split="calib"))
    ]


def _evaluate(settings: Settings, valid: dict[str, Rows], calib: dict[str, Rows]) -> Evaluated:
    audit = partial(Audit, bins=settings.bins, strategy=settings.strategy)
    own_valid, own_calib = valid.pop(""), calib.pop("")
    audits = {name: audit(rows) for name, rows in valid.items()}
    raw = audits.get("uncalibrated") or audit(own_valid)
    details = {
        "calibration_curve": audit(own_calib).reliability().to_dict(),
        "corp": raw.reliability("corp").to_dict(),
        "slope": raw.slope_interval(),
        "roc": roc(raw.rows),
        "methods": {
            name: {
                "in_sample_brier": audit(calib[name])["brier"],
                "range": [rows.scores.score.min(), rows.scores.score.max()],
                "curve": audits[name].reliability().to_dict(),
                "histogram": histogram(rows, HISTOGRAM_BINS),
            }
            for name, rows in valid.items()
        },
    }
    draws = bootstrap(
        list(valid.values()),
        DRAWN,
        bins=settings.bins,
        strategy=settings.strategy,
        draws=settings.draws,
    )
    metrics = {name: each.to_dict() for name, each in audits.items()}
    return Evaluated(metrics, details, dict(zip(valid, draws, strict=True)))
