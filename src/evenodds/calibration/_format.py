"""Calibrators as JSON. docs/calibrator-format.md is the specification."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

import numpy as np

from evenodds._core import EvenoddsError, Floats, ScoreType, check_bins, digest, write_json
from evenodds.calibration._curves import Curve
from evenodds.calibration._fitted import Candidate, Fitted

FORMAT = "evenodds-calibrator"
VERSION = 1
MAX_BYTES = 64_000_000


def save(fitted: Fitted, path: Path) -> None:
    write_json(path, to_document(fitted))


def load(path: Path) -> Fitted:
    if path.stat().st_size > MAX_BYTES:
        raise EvenoddsError(f"{path} is over {MAX_BYTES:,} bytes: too large to be a calibrator.")
    try:
        return from_document(json.loads(path.read_bytes()))
    except EvenoddsError as error:
        raise EvenoddsError(f"{path}: {error}") from None
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise EvenoddsError(
            f"{path} is damaged ({cause}). Restore it from a copy, or fit the calibrator again."
        ) from None


def to_document(fitted: Fitted) -> dict[str, Any]:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "method": fitted.method,
        "score_type": fitted.score_type,
        "limits": list(fitted.limits),
        "curve": _encode(fitted.curve),
        "candidates": [candidate._asdict() for candidate in fitted.candidates],
    }
    # Notes change no prediction. They stay out of the checksum, so that a reader may ignore them.
    notes = {name: getattr(fitted, name) for name in ("bins", "strategy", "unit_share")}
    return content | {"checksum": digest(content), "notes": notes}


def from_document(document: Any) -> Fitted:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise EvenoddsError("This is not an evenodds calibrator. Give a file that `fit` saved.")
    if document["version"] > VERSION:
        raise EvenoddsError(
            f"The calibrator has format version {document['version']}, newer than the "
            f"version {VERSION} that this release reads. Upgrade evenodds."
        )
    low, high = _numbers(document["limits"]).tolist()
    if document["score_type"] not in get_args(ScoreType) or not low < high:
        raise ValueError("the score type or the limits are wrong")
    candidates = tuple(
        Candidate(str(entry["name"]), *(_number(entry[key]) for key in Candidate._fields[1:]))
        for entry in document["candidates"]
    )
    curve = _decode(document["curve"])
    notes = dict(document.get("notes", {}))
    bins, strategy, share = (
        notes.get("bins", 10),
        notes.get("strategy", "uniform"),
        notes.get("unit_share"),
    )
    check_bins(bins, strategy)
    if share is not None and not 0 < share <= 1:
        raise ValueError("unit_share lies outside (0, 1]")
    fitted = Fitted(
        str(document["method"]),
        document["score_type"],
        (low, high),
        curve,
        candidates,
        bins,
        strategy,
        share,
    )
    # The checksum covers the values and not the text, so a reformatted file still opens.
    if document["version"] != VERSION or to_document(fitted)["checksum"] != document["checksum"]:
        raise ValueError("its content does not match its checksum")
    return fitted


def _encode(value: Any) -> Any:
    if isinstance(value, Curve):
        entries = {field.name: _encode(getattr(value, field.name)) for field in fields(value)}  # type: ignore[arg-type]
        return {"kind": value.kind} | entries
    if isinstance(value, tuple):
        return [_encode(item) for item in value]
    # Adding zero turns -0.0 into 0.0, which other JSON writers would not keep apart.
    return value if isinstance(value, str) else (np.asarray(value, float) + 0.0).tolist()


def _decode(entries: Any) -> Curve:
    kind: Any = {kind.kind: kind for kind in Curve.__subclasses__()}[entries["kind"]]
    readers: dict[object, Any] = {
        float: _number,
        Floats: _numbers,
        Curve: _decode,
        tuple[Curve, ...]: lambda parts: tuple(map(_decode, parts)),
    }
    curve: Curve = kind(*(readers.get(f.type, str)(entries[f.name]) for f in fields(kind)))
    return curve


def _numbers(values: Any) -> Floats:
    numbers = np.array(values, dtype=float)
    if numbers.ndim != 1 or not np.isfinite(numbers).all():
        raise ValueError("a list of finite numbers was expected")
    return numbers


def _number(value: Any) -> float:
    return float(_numbers([value])[0])
