"""What a sweep keeps of one calibrator on one model, in the store."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from evenodds._core import Floats, replacing
from evenodds.pipeline.sweep.losses import Design, Loss
from evenodds.pipeline.workspace import store


def _file_of(key: str) -> Path:
    return store() / "results" / f"{key}.npz"


@dataclass(frozen=True)
class Measurement:
    """On the validation rows. `rows` and `predictions` are digests, which tell what has changed.

    `curve` has three rows: each bin's mean probability, share of positives, and number of rows.
    """

    metrics: dict[str, float | None]
    bounds: dict[str, list[float | None]]
    binning: str
    rows: str
    predictions: str
    curve: Floats
    design: Design
    losses: dict[str, Loss]

    def write(self, key: str) -> None:
        texts = ("metrics", "bounds", "binning", "rows", "predictions")
        note = {name: getattr(self, name) for name in texts} | {
            "curve": self.curve.tolist(),
            "design": self.design[1:],
            "losses": {name: [loss.value, *loss[3:]] for name, loss in self.losses.items()},
        }
        blocks = [self.design.shares, *(row for each in self.losses.values() for row in each[1:3])]
        with replacing(_file_of(key)) as scratch, scratch.open("wb") as file:
            np.savez(file, note=json.dumps(note).encode(), blocks=np.array(blocks, np.float32))

    @classmethod
    def read(cls, key: str) -> Self | None:
        """None if it is missing or damaged."""
        try:
            with _file_of(key).open("rb") as file, np.load(file) as arrays:
                note, blocks = json.loads(arrays["note"].item()), arrays["blocks"]
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return None
        rows = iter(blocks)
        note["curve"] = np.array(note["curve"])
        note["design"] = Design(next(rows), *note["design"])
        note["losses"] = {
            name: Loss(value, next(rows), next(rows), *rest)
            for name, (value, *rest) in note["losses"].items()
        }
        return cls(**note)


def is_stored(key: str) -> bool:
    return _file_of(key).exists()
