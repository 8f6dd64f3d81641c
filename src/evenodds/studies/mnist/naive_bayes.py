"""Why H2O's naive Bayes scores so differently from one split to the next."""

import numpy as np
import polars as pl
from pydantic import BaseModel

from evenodds._core import Floats
from evenodds.pipeline import (
    DATASET,
    LABEL,
    SPLIT,
    Encoder,
    Job,
    Predictions,
    Settings,
    prepare_data,
    read_table,
)
from evenodds.studies._experiment import Experiment
from evenodds.studies.mnist.claims import BAYES

COUNT = 8
TINY = 1e-6  # one inked pixel in 55,068 images already gives a deviation far above this
REPLACEMENT = 0.001  # H2O's min_sdev
VARIANTS = {
    "standardised": "standardised floats, as in the study",
    "floored": "the same, with deviations below 1e-6 treated as zero",
    "integers": "integer pixels",
}


class BayesRun(BaseModel):
    """`tiny` counts such deviations among odd digits, then among even. Shifts are in log-odds."""

    seed: int
    tiny: list[int]
    implied_shift: float
    seen_shift: float
    called_positive: float
    accuracy: dict[str, float]


class NaiveBayes(Experiment):
    name = "naive_bayes"

    def jobs(self) -> list[Job]:
        recipe = self.settings.models[BAYES].recipe()
        floored = recipe | {"estimator": recipe["estimator"] | {"eps_sdev": TINY}}
        recipes = (recipe, floored, recipe | {"standardise": False})
        return [
            Job(f"{seed}/{variant}", each, self.settings.model_copy(update={"seed": seed}))
            for seed in range(COUNT)
            for variant, each in zip(VARIANTS, recipes, strict=True)
        ]

    def analyse(self) -> list[BayesRun]:
        return list(map(self._analyse, range(COUNT)))

    def _analyse(self, seed: int) -> BayesRun:
        tables = {
            variant: Predictions.read(BAYES, self.workspace.predictions(f"{seed}/{variant}")).valid
            for variant in VARIANTS
        }
        tiny = tiny_deviations(self.settings.model_copy(update={"seed": seed}))
        odd, even = (np.log(REPLACEMENT / deviations).sum() for deviations in tiny)
        shifts = tables["standardised"]["log_odds"] - tables["floored"]["log_odds"]
        is_called = pl.col("probability") >= 0.5
        is_right = is_called.cast(pl.Int8) == pl.col("label")
        return BayesRun(
            seed=seed,
            tiny=list(map(len, tiny)),
            implied_shift=even - odd,
            seen_shift=float(np.median(shifts.to_numpy())),
            called_positive=tables["standardised"].select(is_called.mean()).item(),
            accuracy={name: rows.select(is_right.mean()).item() for name, rows in tables.items()},
        )


def tiny_deviations(settings: Settings) -> list[Floats]:
    """For each class, the deviations that rounding leaves in H2O's sums over constant pixels."""
    folder = prepare_data(settings)
    rows = read_table(folder / DATASET)[read_table(folder / SPLIT).filter(split="train")["row"]]
    found = []
    for label in (False, True):
        members = rows.filter(pl.col(LABEL) == label).drop(LABEL)
        constant = [pixel.name for pixel in members if pixel.min() == pixel.max()]
        x = Encoder.learn(rows.select(constant), standardise=True)(members.head(1))
        x = np.tile(list(map(_as_h2o_reads, x[0])), (len(members), 1))
        # As H2O computes it, from sums taken row by row.
        n, mean, squares = len(x), x.cumsum(axis=0)[-1] / len(x), (x * x).cumsum(axis=0)[-1]
        variance = squares / (n - 1) - mean * mean * n / (n - 1)
        found.append(np.sqrt(variance[(variance > 0) & (variance <= TINY**2)]))
    return found


def _as_h2o_reads(value: float) -> float:
    """H2O passes a number through decimal digits, which can move it in its last place."""
    digits = 0
    while value != int(value):
        value, digits = value * 10, digits + 1
    return value / float(10**digits)
