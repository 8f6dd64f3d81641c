"""Metrics on the validation rows, their bootstrap draws, and curves for the figures."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

import polars as pl

from evenodds._core import Floats, Rows, digest
from evenodds.metrics import Audit, bootstrap, draw_counts, histogram, roc
from evenodds.pipeline.results.calibrating import BY, Calibrated, Index
from evenodds.pipeline.results.evaluation import Evaluation, MethodResult, ModelResult, RowCounts
from evenodds.pipeline.results.files import DRAWN, Results, stored_draws
from evenodds.pipeline.results.parallel import in_parallel
from evenodds.pipeline.results.predictions import labels_of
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
    drawn: Collection[str] | None = None,
) -> Results:
    """Evaluate every calibrator. `drawn` limits the bootstrap, which is most of the work."""
    tasks = [
        partial(_evaluate, settings, name, each.notes, *_parts(each.table), drawn)
        for name, each in calibrated.items()
    ]
    models = dict(zip(calibrated, in_parallel(tasks), strict=True))
    table = next(iter(calibrated.values())).table
    valid, calib = table.filter(split="valid"), table.filter(split="calib")
    first_draw = next(draw_counts(len(valid), 1, 0)).tolist()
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


def audit_methods(settings: Settings, calibrated: Calibrated) -> dict[str, Audit]:
    return _audits(settings, _parts(calibrated.table)[0])


def _audits(settings: Settings, part: Part) -> dict[str, Audit]:
    return {
        name: Audit(rows, settings.bins, settings.strategy) for name, rows in part.methods.items()
    }


def _parts(table: pl.DataFrame) -> tuple[Part, Part]:
    def part(rows: pl.DataFrame) -> Part:
        read = partial(Rows.from_arrays, labels=labels_of(rows))
        methods = {c.name.removeprefix(BY): read(c) for c in rows if c.name.startswith(BY)}
        return Part(read(rows["probability"]), methods)

    return part(table.filter(split="valid")), part(table.filter(split="calib"))


def _evaluate(
    settings: Settings,
    name: str,
    notes: Index,
    valid: Part,
    calib: Part,
    drawn: Collection[str] | None,
) -> Evaluated:
    audit = partial(Audit, bins=settings.bins, strategy=settings.strategy)
    audits = _audits(settings, valid)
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
    columns = {m: rows for m, rows in valid.methods.items() if drawn is None or m in drawn}
    draws = bootstrap(
        list(columns.values()),
        DRAWN,
        bins=settings.bins,
        strategy=settings.strategy,
        draws=settings.draws,
    )
    metrics = {method: each.to_dict() for method, each in audits.items()}
    return Evaluated(metrics, result, dict(zip(columns, draws, strict=True)))
