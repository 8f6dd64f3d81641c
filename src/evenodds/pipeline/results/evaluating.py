"""Metrics on the validation rows, their bootstrap draws, and curves for the figures."""

from functools import partial
from typing import NamedTuple

import polars as pl

from evenodds._core import Floats, Rows, digest
from evenodds.metrics import Audit, bootstrap, draw_counts, histogram, roc
from evenodds.pipeline.results.calibrating import Calibrated, Index
from evenodds.pipeline.results.evaluation import Evaluation, MethodResult, ModelResult, RowCounts
from evenodds.pipeline.results.files import DRAWN, Results, stored_draws
from evenodds.pipeline.results.parallel import in_parallel
from evenodds.pipeline.results.predictions import scored_rows
from evenodds.pipeline.settings import RAW, Settings

HISTOGRAM_BINS = 20


class Part(NamedTuple):
    """Some rows with the model's own probabilities, and with each calibrator's."""

    own: Rows
    methods: dict[str, Rows]


class Evaluated(NamedTuple):
    metrics: dict[str, dict[str, float | None]]
    result: ModelResult
    draws: dict[str, dict[str, Floats]]


def evaluate(
    settings: Settings,
    calibrated: dict[str, Calibrated],
    training_rows: int,
    *,
    with_draws: bool = True,
) -> Results:
    """Evaluate every calibrator. The draws are most of the work, and only `compare` reads them."""
    tasks = [
        partial(
            _evaluate,
            settings,
            name,
            each.notes,
            _part(each, "valid"),
            _part(each, "calib"),
            with_draws,
        )
        for name, each in calibrated.items()
    ]
    models = dict(zip(calibrated, in_parallel(tasks), strict=True))
    table = next(iter(calibrated.values())).table
    valid, calib = table.filter(split="valid"), table.filter(split="calib")
    first_draw = next(draw_counts(scored_rows(valid, valid["probability"]), 1, 0)).tolist()
    evaluation = Evaluation(
        pairing=digest([*valid.select("row", "label").to_numpy().T.tolist(), first_draw]),
        rows=RowCounts(
            train=training_rows,
            calib=len(calib),
            valid=len(valid),
            valid_positive=int(valid["label"].sum()),
        ),
        models={name: model.result for name, model in models.items()},
    )
    draws = {
        f"{name}/{method}/{metric}": stored_draws(values, model.metrics[method][metric])
        for name, model in models.items()
        for method, by_metric in model.draws.items()
        for metric, values in by_metric.items()
    }
    metrics = {name: model.metrics for name, model in models.items()}
    return Results(metrics, evaluation, pl.DataFrame(draws))


def _part(calibrated: Calibrated, split: str) -> Part:
    table = calibrated.table.filter(split=split)
    return Part(scored_rows(table, table["probability"]), calibrated.rows(split))


def _evaluate(
    settings: Settings,
    name: str,
    notes: Index,
    valid: Part,
    calib: Part,
    with_draws: bool,
) -> Evaluated:
    bins, strategy = settings.binning()
    audit = partial(Audit, bins=bins, strategy=strategy)
    audits = {method: audit(rows) for method, rows in valid.methods.items()}
    raw = audits.get(RAW) or audit(valid.own)
    result = ModelResult(
        title=settings.title(name),
        colour=settings.colour(name),
        sources=notes.sources,
        failures=notes.failures,
        calibration_curve=audit(calib.own).reliability(),
        corp=raw.reliability("corp"),
        slope=raw.slope_interval(),
        roc=roc(raw.rows).tolist(),
        methods={
            method: MethodResult(
                in_sample_brier=audit(calib.methods[method])["brier"] or 0,
                range=(rows.scores.score.min(), rows.scores.score.max()),
                curve=audits[method].reliability(),
                histogram=histogram(rows, HISTOGRAM_BINS).tolist(),
            )
            for method, rows in valid.methods.items()
        },
    )
    draws = {}
    if with_draws:
        columns = list(valid.methods.values())
        drawn = bootstrap(columns, DRAWN, bins=bins, strategy=strategy, draws=settings.draws)
        draws = dict(zip(valid.methods, drawn, strict=True))
    metrics = {method: each.to_dict() for method, each in audits.items()}
    return Evaluated(metrics, result, draws)
