"""What changed between two sets of reports, and whether it exceeds noise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evenodds.metrics import simultaneous_reach
from evenodds.pipeline.compare.revisions import Revision
from evenodds.pipeline.results.files import DRAWN

WORSE, BETTER = "worse", "better"
HIGHER_IS_BETTER = ("accuracy", "f1", "auc")
GUARDED = ("brier", "log_loss", "auc")
NEGLIGIBLE = 1e-4  # of the value: pairing can make even a rounding difference exceed noise


class Move(NamedTuple):
    key: tuple[str, str, str]
    before: float
    after: float
    noise: float
    verdict: str

    @property
    def is_real(self) -> bool:
        return self.verdict in (WORSE, BETTER)


def _flat(values: Any, prefix: str = "") -> dict[str, Any]:
    if not isinstance(values, dict):
        return {prefix[1:]: values}
    return {
        k: v for key, value in values.items() for k, v in _flat(value, f"{prefix}.{key}").items()
    }


@dataclass(frozen=True)
class Comparison:
    before: Revision
    after: Revision

    @property
    def is_paired(self) -> bool:
        return self.before.results.evaluation.pairing == self.after.results.evaluation.pairing

    @cached_property
    def shared(self) -> list[tuple[str, str]]:
        pairs = (
            (model, method)
            for model, methods in self.after.results.metrics.items()
            for method in methods
        )
        return [pair for pair in pairs if self.before.results.has(*pair)]

    def shown_methods(self) -> list[str]:
        """The uncalibrated scores, and the method that moved most."""
        methods = [move.key[1] for move in self.moves] + [method for _, method in self.shared]
        others = [method for method in methods if method != "uncalibrated"]
        return (
            ["uncalibrated", *others[:1]] if "uncalibrated" in methods or not others else others[:1]
        )

    def changed_settings(self) -> list[list[str]]:
        old, new = (
            _flat(record.settings | {"versions": record.versions})
            | {"digest of the code": record.code, "digest of the dataset": record.dataset[:16]}
            for record in (self.before.provenance, self.after.provenance)
        )
        models = self.before.results.metrics.keys() ^ self.after.results.metrics.keys()
        return [
            [key, *(str(side.get(key, "(not set)"))[:40] for side in (old, new))]
            for key in old | new
            if old.get(key) != new.get(key)
            and not key.startswith(tuple(f"models.{m}." for m in models))
        ]

    def added_and_removed(self) -> list[str]:
        notes = []
        for word, here, there in (
            ("Added", self.after, self.before),
            ("Removed", self.before, self.after),
        ):
            for model, methods in here.results.metrics.items():
                if model not in there.results.metrics:
                    notes.append(f"{word}: the model {model}.")
                elif only := [method for method in methods if not there.results.has(model, method)]:
                    notes.append(f"{word} for {model}: {', '.join(only)}.")
        return notes

    @cached_property
    def moves(self) -> list[Move]:
        """The worse first, then the better, each by how far it exceeds noise."""
        old, new = self.before.results, self.after.results
        values = {}
        for key in ((*pair, metric) for pair in self.shared for metric in DRAWN):
            a, b = old.value(*key), new.value(*key)
            if a is not None and b is not None and abs(a - b) > 1e-12:
                values[key] = (a, b)
        if not values:
            return []
        count = min(len(old.table), len(new.table))
        # Draws of different rows are independent, which reversing one side makes sure of.
        order = 1 if self.is_paired else -1
        draws = [new.draws(*key)[:count] - old.draws(*key)[:count][::order] for key in values]
        reaches = simultaneous_reach(np.array(draws))
        moves = [
            Move(key, a, b, noise, self._verdict(key[2], a, b, noise))
            for (key, (a, b)), noise in zip(values.items(), reaches, strict=True)
        ]
        return sorted(
            moves,
            key=lambda m: (
                m.verdict != WORSE,
                not m.is_real,
                -abs(m.after - m.before) / (m.noise + 1e-12),
            ),
        )

    def _verdict(self, metric: str, before: float, after: float, noise: float) -> str:
        old, new = (
            [s.provenance.settings[k] for k in ("bins", "strategy")]
            for s in (self.before, self.after)
        )
        if metric == "ece" and old != new:
            return "other bins"
        if abs(after - before) <= noise:
            return "within noise"
        if abs(after - before) <= NEGLIGIBLE * abs(before):
            return "negligible"
        return BETTER if (after > before) == (metric in HIGHER_IS_BETTER) else WORSE

    @property
    def regressions(self) -> list[Move]:
        return [move for move in self.moves if move.verdict == WORSE and move.key[2] in GUARDED]
