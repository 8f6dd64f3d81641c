"""Whether a model was retrained between two runs, and what seeds say about the noise of that."""

import math
from dataclasses import dataclass
from functools import cached_property

from evenodds.pipeline.compare.noise import Spread, variance_of
from evenodds.pipeline.compare.recipes import Series, differing, recipe_of
from evenodds.pipeline.compare.seeds import (
    FEWEST_SEEDS,
    ROUNDING,
    BySeed,
    SeedResults,
    choose_seeds,
)
from evenodds.pipeline.compare.sides import Side
from evenodds.pipeline.settings import RAW

# Settings that change what a trained model is shown or what follows it, and not the model.
AFTER_TRAINING = {
    "shift",
    "calibrator",
    "calibration_rows",
    "bins",
    "strategy",
    "evaluation_bins",
    "evaluation_strategy",
}


@dataclass(frozen=True)
class Match:
    """A model and method of one side, and those of the other that they are compared with."""

    before: Side
    after: Side
    old: Series
    new: Series
    more_seeds: list[SeedResults]

    @property
    def model(self) -> str:
        return _from_to(self.old.model, self.new.model)

    @property
    def method(self) -> str:
        return _from_to(self.old.method, self.new.method)

    @property
    def is_paired(self) -> bool:
        return self.before.results.evaluation.pairing == self.after.results.evaluation.pairing

    @cached_property
    def is_retrained(self) -> bool:
        changed = self._changed_settings()
        if "shift" in changed and changed <= AFTER_TRAINING and self._has_same_inputs():
            return False
        return not self._has_same_predictions()

    @cached_property
    def is_only_reseeded(self) -> bool:
        """If the seed is all that changed, then any move is chance, however large."""
        return (
            self._changed_settings() == {"seed"}
            and self._has_same_inputs()
            and self.before.provenance.code == self.after.provenance.code
        )

    @cached_property
    def seeds(self) -> tuple[BySeed, BySeed]:
        """Those that repeat each side. Either may be kept with the other side's reports."""
        if not self.is_retrained:
            return {}, {}
        sources = [*self.more_seeds, *self.after.seeds, *self.before.seeds]
        old, new = (
            choose_seeds(sources, side.settings, series, side.results.value(*series, "brier"))
            for side, series in self.ends()
        )
        return old, new

    def spreads(self, metric: str, variance_of_move: float) -> list[Spread]:
        """Each estimate that the seeds allow of how much a move varies by chance."""
        old, new = (
            {seed: value for seed, run in each.items() if (value := run.get(metric)) is not None}
            for each in self.seeds
        )
        share = self._resampled_share()
        own = [
            Spread.of(list(runs.values()), share * variance_of(side.results.draws(*series, metric)))
            for runs, (side, series) in zip((old, new), self.ends(), strict=True)
            if len(runs) >= FEWEST_SEEDS
        ]
        if len(own) < 2 or old == new:
            # If nothing real has changed, a side without seeds varies as the other does.
            return [spread.doubled() for spread in own[:1]]
        found = [own[0].plus(own[1])]
        moves = [new[seed] - old[seed] for seed in old if seed in new]
        has_same_seed = self.before.settings["seed"] == self.after.settings["seed"]
        if has_same_seed and len(moves) >= FEWEST_SEEDS and any(moves):
            # Both sides ran with each seed, so the luck that they share cancels.
            found.append(Spread.of(moves, share * variance_of_move))
        return found

    def _resampled_share(self) -> float:
        """How much of the bootstrap's variance the seeds have too, by splitting the rows anew."""
        splits = [side.settings["split"] for side in (self.before, self.after)]
        strategies = {split["strategy"] for split in splits}
        if "time" in strategies:
            return 0  # every seed validates on the latest rows
        if not self.is_paired:
            return 1
        if "stratified" in strategies:
            return 0  # less than the bootstrap's, which varies the base rate, by an unknown part
        return 1 - float(max(split["valid"] for split in splits))  # seeds share that many rows

    def ends(self) -> tuple[tuple[Side, Series], tuple[Side, Series]]:
        return (self.before, self.old), (self.after, self.new)

    def _changed_settings(self) -> set[str]:
        return differing(*(recipe_of(side.settings, series) for side, series in self.ends()))

    def _has_same_inputs(self) -> bool:
        """Whether the data, the libraries and the training code are known to be the same."""
        old, new = (side.inputs.get(series.model) for side, series in self.ends())
        return bool(old and new and differing(old, new) <= {"settings"})

    def _has_same_predictions(self) -> bool:
        if not self.is_paired:
            return False
        old, new = (side.predictions_digest(series.model) for side, series in self.ends())
        if old and old == new:
            return True
        # Another version may store the same predictions in other bytes, or record no digest.
        if all(side.results.has(series.model, RAW) for side, series in self.ends()):
            first, second = (s.results.metrics[series.model][RAW] for s, series in self.ends())
            return all(_agree(first[key], second[key], 1e-9) for key in ("brier", "log_loss"))
        slopes = [s.results.evaluation.models[series.model].slope[0] for s, series in self.ends()]
        return _agree(slopes[0], slopes[1], ROUNDING)


def _agree(first: float | None, second: float | None, tolerance: float) -> bool:
    return None not in (first, second) and math.isclose(first or 0, second or 0, rel_tol=tolerance)


def _from_to(old: str, new: str) -> str:
    return new if old == new else f"{old} to {new}"
