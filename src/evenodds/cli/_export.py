"""`evenodds export`"""

import sys
from argparse import Namespace
from pathlib import Path

from evenodds import calibration
from evenodds._core import EvenoddsError, replacing
from evenodds.cli._common import check_free


def run(options: Namespace) -> None:
    check_free(options, options.output)
    fitted = calibration.load_any(options.calibrator)
    if options.to == "sql":
        column = options.score or _default_column(fitted)
        dialect = options.dialect or "duckdb"
        content = f"{calibration.to_sql(fitted, column, dialect, options.by)}\n".encode()
    else:
        _check_onnx_options(options)
        content = calibration.to_onnx(fitted).SerializeToString()
    if options.output == "-":
        sys.stdout.buffer.write(content)
        return
    with replacing(Path(options.output), overwrite=options.force) as scratch:
        scratch.write_bytes(content)


def _default_column(fitted: "calibration.Fitted | calibration.FittedColumns") -> str:
    if isinstance(fitted, calibration.Fitted):
        # A column called "score" may well hold probabilities, and SQL could not object to them.
        if not fitted.column and fitted.score_type == "margin":
            raise EvenoddsError(
                "This calibrator takes margins, such as LightGBM's raw scores, and not "
                "probabilities. Name the column of margins with --score."
            )
        return fitted.column or "score"
    return fitted.names[fitted.positive] if fitted.names else "score"


def _check_onnx_options(options: Namespace) -> None:
    if options.score or options.by or options.dialect:
        raise EvenoddsError(
            "--score, --by and --dialect are for SQL. An ONNX model's inputs are named scores and "
            "groups."
        )
    if options.output == "-" and sys.stdout.isatty():
        raise EvenoddsError("An ONNX model is not text. Name a file for it with -o.")
