"""Calibrators as JSON. docs/calibrator-format.md is the specification."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from evenodds._core import EvenoddsError, ScoreType, check_bins, digest, replacing, write_json
from evenodds.calibration._base_rates import RateChange, check_rates
from evenodds.calibration._curves import Curve
from evenodds.calibration._encoding import decode, encode, read_number, read_numbers
from evenodds.calibration._fitted import Candidate, Fitted
from evenodds.calibration._group_names import Groups

if TYPE_CHECKING:  # a binary calibrator opens without the code for several classes
    from evenodds.calibration._columns import FittedColumns

FORMAT = "evenodds-calibrator"
VERSION = 2
MAX_BYTES = 64_000_000
SINCE_VERSION_2 = {"classes", "groups", "base_rates"}

Document = dict[str, Any]


def save(fitted: "Fitted | FittedColumns", path: Path) -> None:
    with replacing(path) as scratch:
        write_json(scratch, to_document(fitted))
        if scratch.stat().st_size > MAX_BYTES:
            raise EvenoddsError(
                f"The calibrator is over {MAX_BYTES:,} bytes, and would not open again. Choose a "
                "method with fewer numbers, or fewer groups."
            )


def load(path: Path) -> Fitted:
    """A calibrator of one column of scores."""
    if not isinstance(fitted := load_any(path), Fitted):
        raise EvenoddsError(f"{path} takes a column for each class. Give a binary calibrator.")
    return fitted


def load_any(path: Path) -> "Fitted | FittedColumns":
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


def to_document(fitted: "Fitted | FittedColumns") -> Document:
    """In the oldest version that can hold it."""
    entries, notes = _binary(fitted) if isinstance(fitted, Fitted) else _columns(fitted)
    content = {
        "format": FORMAT,
        "version": 2 if SINCE_VERSION_2 & set(entries) else 1,
        "method": fitted.method,
        "score_type": fitted.score_type,
        **entries,
        "candidates": [candidate._asdict() for candidate in fitted.candidates],
    }
    # Notes change no prediction. They stay out of the checksum, so that a reader may ignore them.
    notes = {"bins": fitted.bins, "strategy": fitted.strategy} | notes
    return content | {"checksum": digest(content), "notes": notes}


def _binary(fitted: Fitted) -> tuple[Document, Document]:
    """The entries that predicting needs, and the notes."""
    entries = {"limits": list(fitted.limits), "curve": encode(fitted.curve)}
    if groups := fitted.groups:
        named = {"column": groups.column, "names": list(groups.names)}
        entries["groups"] = named | encode(groups.adjustments)
    if fitted.rate_change:
        entries["base_rates"] = encode(fitted.rate_change)
    notes: Document = {"unit_share": fitted.unit_share}
    if fitted.base_rate is not None:
        notes["base_rates"] = [fitted.base_rate]
    if fitted.column:
        notes["column"] = fitted.column
    return entries, notes


def _columns(fitted: "FittedColumns") -> tuple[Document, Document]:
    # Not every JSON writer keeps 1.0 apart from 1.
    classes = [int(c) if isinstance(c, float) and c.is_integer() else c for c in fitted.classes]
    entries: Document = {"classes": classes, "columns": list(fitted.names)}
    if isinstance(inner := fitted.inner, Fitted):
        binary, notes = _binary(inner)
        return entries | {"positive": fitted.positive} | binary, notes
    entries |= {"least": inner.least, "map": encode(inner.map)}
    if fitted.rate_change:
        entries["base_rates"] = encode(fitted.rate_change)
    return entries, {} if fitted.base_rates is None else {"base_rates": encode(fitted.base_rates)}


def from_document(document: Any) -> "Fitted | FittedColumns":
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise EvenoddsError("This is not an evenodds calibrator. Give a file that `fit` saved.")
    if document["version"] > VERSION:
        raise EvenoddsError(
            f"The calibrator has format version {document['version']}, newer than the "
            f"version {VERSION} that this release reads. Upgrade evenodds."
        )
    fitted = _read_columns(document) if "classes" in document else _read_binary(document)
    # The checksum covers the values and not the text, so a reformatted file still opens.
    again = to_document(fitted)
    if any(again[key] != document[key] for key in ("version", "checksum")):
        raise ValueError("its content does not match its checksum")
    return fitted


def _read_shared(document: Document) -> Document:
    """What every kind of calibrator has, by the names of its fields."""
    if document["score_type"] not in get_args(ScoreType):
        raise ValueError("the score type is wrong")
    notes = dict(document.get("notes", {}))
    bins, strategy = notes.get("bins", 10), notes.get("strategy", "uniform")
    check_bins(bins, strategy)
    candidates = tuple(
        Candidate(str(entry["name"]), *(read_number(entry[key]) for key in Candidate._fields[1:]))
        for entry in document["candidates"]
    )
    return {
        "method": str(document["method"]),
        "score_type": document["score_type"],
        "candidates": candidates,
        "bins": bins,
        "strategy": strategy,
    }


def _read_rates(document: Document, count: int) -> tuple[Any, RateChange | None]:
    """The base rates of the fitted rows if they were noted, and their change if there is one."""
    noted, change = dict(document.get("notes", {})).get("base_rates"), document.get("base_rates")
    return (
        None if noted is None else check_rates(noted, count),
        None if change is None else decode(RateChange, change),
    )


def _read_binary(document: Document) -> Fitted:
    low, high = read_numbers(document["limits"]).tolist()
    notes = dict(document.get("notes", {}))
    share = notes.get("unit_share")
    if not low < high or not (share is None or 0 < share <= 1):
        raise ValueError("the limits or unit_share are wrong")
    rates, change = _read_rates(document, 1)
    return Fitted(
        **_read_shared(document),
        limits=(low, high),
        curve=decode(Curve, document["curve"]),
        unit_share=share,
        base_rate=None if rates is None else float(rates[0]),
        groups=_read_groups(document["groups"]) if "groups" in document else None,
        rate_change=change,
        column=str(notes.get("column", "")),
    )


def _read_groups(entries: Any) -> Groups:
    from evenodds.calibration._groups import Adjustments

    names = decode(tuple[str, ...], entries["names"])
    return Groups(names, decode(Adjustments, entries), str(entries["column"]))


def _read_columns(document: Document) -> "FittedColumns":
    from evenodds.calibration._classes import ClassMap, FittedClasses
    from evenodds.calibration._columns import FittedColumns

    classes, names = tuple(document["classes"]), decode(tuple[str, ...], document["columns"])
    if "map" not in document:
        return FittedColumns(_read_binary(document), classes, names, int(document["positive"]))
    inner = FittedClasses(
        **_read_shared(document),
        classes=classes,
        least=read_number(document["least"]),
        map=decode(ClassMap, document["map"]),
    )
    rates, change = _read_rates(document, len(classes))
    return FittedColumns(inner, classes, names, base_rates=rates, rate_change=change)
