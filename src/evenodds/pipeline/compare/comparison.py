"""What changed between two runs, and whether it exceeds noise."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evenodds._core import Floats
from evenodds.pipeline.compare.matches import Match
from evenodds.pipeline.compare.noise import bound_noise, variance_of
from evenodds.pipeline.compare.recipes import Series, binning_of, flatten
from evenodds.pipeline.compare.seeds import SeedResults
from evenodds.pipeline.compare.sides import Side
from evenodds.pipeline.results.files import DRAWN
from evenodds.pipeline.settings import RAW

WORSE, BETTER = "worse", "better"
WITHIN_NOISE, NEGLIGIBLE = "within noise", "negligible"
SEED_ONLY, OTHER_BINS = "seed only", "other bins"
HIGHER_IS_BETTER = ("accuracy", "f1", "auc")
GUARDED = ("brier", "log_loss", "auc")
DATASET, CODE = "digest of the dataset", "digest of the code"
LEAST_SHARE = 1e-4  # of the value: pairing can make even a rounding difference exceed noise


class Move(NamedTuple):
    """`seeds` is the most that either side gave to the noise."""

    match: Match
    metric: str
    before: float
    after: float
    noise: float
    seeds: int

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def verdict(self) -> str:
        sides = (self.match.before, self.match.after)
        if self.metric == "ece" and len({binning_of(side.settings) for side in sides}) > 1:
            return OTHER_BINS
        if abs(self.change) <= self.noise:
            return WITHIN_NOISE
        if abs(self.change) <= LEAST_SHARE * abs(self.before):
            return NEGLIGIBLE
        if self.match.is_only_reseeded:
            return SEED_ONLY
        return BETTER if (self.change > 0) == (self.metric in HIGHER_IS_BETTER) else WORSE

    @property
    def is_real(self) -> bool:
        return self.verdict in (WORSE, BETTER)

    @property
    def is_regression(self) -> bool:
        return self.verdict == WORSE and self.metric in GUARDED

    @property
    def lacks_seeds(self) -> bool:
        """Whether the verdict would need the noise of retraining, which is not known."""
        return self.match.is_retrained and not self.seeds and not self.match.is_only_reseeded


class Change(NamedTuple):
    """A setting, a version or a digest. None stands for one that is not set."""

    name: str
    before: object
    after: object


@dataclass(frozen=True)
class Comparison:
    """It judges all that the sides share, unless `only` and `metrics` name less."""

    before: Side
    after: Side
    more_seeds: list[SeedResults] = field(default_factory=list)
    only: Collection[Series] | None = None
    metrics: Collection[str] = DRAWN

    @cached_property
    def matches(self) -> list[Match]:
        old, new = self.before.results.metrics, self.after.results.metrics
        pairs = [
            (Series(old_model, old_method), Series(new_model, new_method))
            for old_model, new_model in _pair_up(old, new)
            for old_method, new_method in _pair_up(old[old_model], new[new_model])
        ]
        return [
            Match(self.before, self.after, first, second, self.more_seeds)
            for first, second in pairs
            if self.only is None or (first == second and second in self.only)
        ]

    @cached_property
    def moves(self) -> list[Move]:
        """Regressions, others that are worse, the better, the rest; each by its size in noise."""
        moves = []
        for match in self.matches:
            for metric in self.metrics:
                old = self.before.results.value(*match.old, metric)
                new = self.after.results.value(*match.new, metric)
                if old is not None and new is not None and abs(new - old) > 1e-12:
                    moves.append(Move(match, metric, old, new, noise=0, seeds=0))
        if not moves:
            return []
        draws = np.array([self._draws_of(move) for move in moves])
        spreads = [
            move.match.spreads(move.metric, variance_of(each))
            for move, each in zip(moves, draws, strict=True)
        ]
        seeded = {move.match.model for move, each in zip(moves, spreads, strict=True) if each}
        bounds = bound_noise(draws, spreads, len(seeded))
        judged = (
            move._replace(noise=noise, seeds=max((s.seeds for s in each), default=0))
            for move, noise, each in zip(moves, bounds, spreads, strict=True)
        )
        return sorted(
            judged,
            key=lambda move: (
                not move.is_regression,
                move.verdict != WORSE,
                not move.is_real,
                -abs(move.change) / (move.noise + 1e-12),
            ),
        )

    def _draws_of(self, move: Move) -> Floats:
        old = self.before.results.draws(*move.match.old, move.metric)
        new = self.after.results.draws(*move.match.new, move.metric)
        count = min(len(old), len(new))
        # Draws of different rows are independent, which reversing one side makes sure of.
        return new[:count] - old[:count][:: 1 if move.match.is_paired else -1]

    @property
    def regressions(self) -> list[Move]:
        return [move for move in self.moves if move.is_regression]

    def shown_methods(self) -> list[str]:
        """The uncalibrated scores, and the method that moved most."""
        matches = [move.match for move in self.moves] + self.matches
        methods = [match.method for match in matches]
        others = [method for method in methods if method != RAW]
        return [RAW, *others[:1]] if RAW in methods or not others else others[:1]

    def changed_settings(self) -> list[Change]:
        """Without those of a model or a calibrator that only one side has."""
        old, new = self.before.settings, self.after.settings
        lone = [
            f"{group}.{name}."
            for group in ("models", "calibrators")
            for name in old[group].keys() ^ new[group].keys()
        ]
        old, new = flatten(old), flatten(new)
        return [
            Change(name, old.get(name), new.get(name))
            for name in old | new
            if old.get(name) != new.get(name) and not name.startswith(tuple(lone))
        ]

    def changed_inputs(self) -> list[Change]:
        """The data, the code and the libraries."""
        old, new = self.before.provenance, self.after.provenance
        changes = [Change(CODE, old.code, new.code)]
        if len(old.dataset) == len(new.dataset):  # version 0.2.0 kept another kind of digest
            changes.insert(0, Change(DATASET, old.dataset[:16], new.dataset[:16]))
        changes += [
            Change(f"versions.{name}", old.versions[name], version)
            for name, version in new.versions.items()
            if name in old.versions
        ]
        return [change for change in changes if change.before != change.after]

    def added_and_removed(self) -> list[str]:
        replaced = (
            f"Replaced: the {kind} {old}, by {new}."
            for match in self.matches
            for kind, old, new in zip(("model", "calibrator"), match.old, match.new, strict=True)
            if old != new
        )
        notes = list(dict.fromkeys(replaced))
        for word, side, matched in (
            ("Added", self.after, {match.new for match in self.matches}),
            ("Removed", self.before, {match.old for match in self.matches}),
        ):
            other = self.before if side is self.after else self.after
            models_with: dict[str, list[str]] = {}
            for model, methods in side.results.metrics.items():
                lone = [method for method in methods if (model, method) not in matched]
                if len(lone) == len(methods) and model not in other.results.metrics:
                    notes.append(f"{word}: the model {model}.")
                elif lone:
                    models_with.setdefault(", ".join(lone), []).append(model)
            notes += [f"{word} for {', '.join(v)}: {lone}." for lone, v in models_with.items()]
        return notes


def _pair_up(old: Collection[str], new: Collection[str]) -> list[tuple[str, str]]:
    """Each name with itself. If each side has just one, as a sweep's jobs may, then those two."""
    if len(old) == len(new) == 1:
        return list(zip(old, new, strict=True))
    return [(name, name) for name in new if name in old]
