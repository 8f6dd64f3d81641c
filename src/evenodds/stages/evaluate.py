"""Stage: metrics on the validation rows, their bootstrap draws, and curves for the figures."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from evenodds._files import digest, read_json, write_json
from evenodds.calibration import Floats, Rows
from evenodds.metrics import Audit, bootstrap, histogram, roc
from evenodds.metrics._bootstrap import draw_counts
from evenodds.stages import _results as results
from evenodds.stages._calibrating import labels_of
from evenodds.stages._parallel import in_parallel
from evenodds.stages._parquet import read_table, write_table
from evenodds.stages._settings import CALIBRATED, DATA, SPLIT, Settings, load_settings

HISTOGRAM_BINS = 20


class Evaluated(NamedTuple):
    metrics: dict[str, dict[str, float | None]]
    details: dict[str, Any]
    draws: dict[str, dict[str, Floats]]


def run(settings: Settings | None = None, data: Path = DATA, reports: Path | None = None) -> None:
    settings = settings or load_settings()
    reports = reports or Path(settings.reports)
    folders = [data / CALIBRATED / name for name in settings.models]
    tables = [read_table(folder / "probabilities.parquet") for folder in folders]
    tasks = [partial(_evaluate, settings, *_rows(table)) for table in tables]
    models = dict(zip(settings.models, in_parallel(tasks), strict=True))

    valid, calib = (tables[0].filter(split=part) for part in ("valid", "calib"))
    looks = settings.looks()
    evaluation = {
        "version": results.FORMAT_VERSION,
        # Equal digests mean the same rows, resampled the same way: their draws pair up.
        "pairing": digest(
            [
                *valid.select("row", "label").to_numpy().T.tolist(),
                next(draw_counts(len(valid), 1, 0)).tolist(),
            ]
        ),
        "rows": {
            "train": int((read_table(data / SPLIT)["split"] == "train").sum()),
            "calib": len(calib),
            "valid": len(valid),
            "valid_positive": int(valid["label"].sum()),
        },
        "models": {
            name: looks[name] | read_json(folder / "index.json") | results.rounded(model.details)
            for (name, model), folder in zip(models.items(), folders, strict=True)
        },
    }
    draws = {
        f"{name}/{method}/{metric}": results.stored_draws(values, model.metrics[method][metric])
        for name, model in models.items()
        for method, drawn in model.draws.items()
        for metric, values in drawn.items()
    }
    write_table(reports / results.DRAWS, pl.DataFrame(draws))
    write_json(reports / results.EVALUATION, evaluation)
    write_json(reports / results.METRICS_FILE, {name: m.metrics for name, m in models.items()})


def _rows(table: pl.DataFrame) -> list[dict[str, Rows]]:
    """Each calibrator's probabilities, and the model's own, on validation and calibration rows."""
    columns = {c.removeprefix("by "): c for c in table.columns if c.startswith("by ")}
    return [
        {
            name: Rows.checked(part[c], labels_of(part))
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
        results.DRAWN,
        bins=settings.bins,
        strategy=settings.strategy,
        draws=settings.draws,
    )
    metrics = {name: each.to_dict() for name, each in audits.items()}
    return Evaluated(metrics, details, dict(zip(valid, draws, strict=True)))
