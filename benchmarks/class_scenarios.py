"""Populations of several classes whose true probabilities are known, for class_verdicts.py."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import softmax

import evenodds

POPULATION_SCORES = 20_000_000  # rows times classes behind each true value
BATCH_SCORES = 2_000_000


@dataclass(frozen=True)
class ClassScenario:
    """The true logits are normal. The scores are those times `heat`, plus a bias for each class."""

    rows: int
    classes: int
    spread: float = 2.5
    tail: float = 0.0  # the last class's logits are this much lower than the first's
    heat: float = 1.0
    bias: float = 0.0  # added to the even classes' logits, and taken from the odd ones'
    first_bias: float = 0.0  # added to the first class's only
    pairs: bool = False  # classes are confused only in pairs, so that their errors are alike
    design: str = "plain"
    size: int = 1  # rows of a cluster

    def probabilities(self, rng, rows):
        """The true ones, and the scores."""
        k = self.classes
        z = self.spread * rng.standard_normal((rows, k)) - np.linspace(0, self.tail, k)
        if self.pairs:
            z += 30 * (np.arange(k) // 2 == rng.integers(k // 2, size=(rows, 1)))
        shift = self.bias * (-1.0) ** np.arange(k) + self.first_bias * (np.arange(k) == 0)
        return softmax(z, axis=1), softmax(self.heat * z + shift, axis=1)

    def sample(self, seed):
        """Labels, scores, and the options that describe the design."""
        n = self.rows
        rng = np.random.default_rng([*np.atleast_1d(seed), n, self.classes])
        truth, p = self.probabilities(rng, n)
        chance, who = rng.random(n), np.arange(n) // self.size
        if self.design == "days":  # a third of a day's rows share their luck
            chance = np.where(rng.random(n) < 1 / 3, rng.random(n)[who], chance)
        y = (truth.cumsum(axis=1)[:, :-1] < chance[:, None]).sum(axis=1)
        if self.design == "patients":  # a patient has one row of scores and one outcome
            return y[who], p[who], {"clusters": who}
        if self.design == "thinned":  # one row in ten is kept of the first class
            kept = (y > 0) | (rng.random(n) < 0.1)
            return y[kept], p[kept], {"sample_weight": np.where(y[kept] > 0, 1.0, 10.0)}
        options = {
            "days": {"clusters": who},
            "lognormal": {"sample_weight": rng.lognormal(0, 1, n)},
        }
        return y, p, options.get(self.design, {})

    def audit(self, seed):
        y, p, options = self.sample(seed)
        return evenodds.audit(y, p, classes=np.arange(self.classes), **options)

    @cache  # noqa: B019
    def true_values(self):
        """From the true probabilities of many rows, without evenodds."""
        rng, k = np.random.default_rng(0), self.classes
        batches = POPULATION_SCORES // BATCH_SCORES
        means, top_sums, class_sums = [], 0, 0
        for _ in range(batches):
            truth, p = self.probabilities(rng, rows := BATCH_SCORES // k)
            tops = (np.arange(rows), p.argmax(axis=1))
            means.append(
                {
                    "accuracy": truth[tops].mean(),
                    "mean_confidence": p[tops].mean(),
                    "log_loss": -(truth * np.log(p.clip(min=np.finfo(float).eps))).sum() / rows,
                    "brier": 1 + (p * (p - 2 * truth)).sum() / rows,
                }
            )
            bins = (p * 10).astype(int).clip(max=9)
            top_sums += np.bincount(bins[tops], (truth - p)[tops], 10) / rows
            slots = (bins + 10 * np.arange(k)).ravel()
            class_sums += np.bincount(slots, (truth - p).ravel(), 10 * k) / rows
        found = {name: np.mean([each[name] for each in means]) for name in means[0]}
        found["top_label_ece"] = np.abs(top_sums).sum() / batches
        found["classwise_ece"] = np.abs(class_sums).sum() / batches / k
        return found | {"gap": self._classwise_gap(rng)}

    def _classwise_gap(self, rng):
        """Half the sum of the classes' mean gaps, over 40 bins that narrow towards 0 and 1."""
        k, sums, batches = self.classes, 0, POPULATION_SCORES // BATCH_SCORES
        for _ in range(batches):
            truth, p = self.probabilities(rng, rows := BATCH_SCORES // k)
            slots = (np.arcsin(np.sqrt(p)) * 80 / np.pi).astype(int).clip(max=39) + 40 * np.arange(
                k
            )
            sums += np.bincount(slots.ravel(), (truth - p).ravel(), 40 * k) / rows
        return np.abs(sums).sum() / batches / 2


CALIBRATED_CLASSES = {
    "3 classes, 30 rows": ClassScenario(30, 3),
    "3 classes, 1,000 rows": ClassScenario(1000, 3),
    "3 classes, 50,000 rows": ClassScenario(50_000, 3, spread=1.5),
    "10 classes, 2,000 rows": ClassScenario(2000, 10),
    "10 classes, 2,000 rows, confident": ClassScenario(2000, 10, spread=20),
    "10 classes confused in pairs, 5,000 rows": ClassScenario(5000, 10, pairs=True),
    "10 classes, some rare or absent, 500 rows": ClassScenario(500, 10, tail=14),
    "100 classes, 200 rows": ClassScenario(200, 100),
    "100 classes, 5,000 rows": ClassScenario(5000, 100, spread=4),
    "10 classes, lognormal weights": ClassScenario(2000, 10, design="lognormal"),
    "5 classes, the commonest thinned": ClassScenario(3000, 5, tail=6, design="thinned"),
    "5 classes, 200 patients in 5 rows": ClassScenario(1000, 5, design="patients", size=5),
    "10 classes, 40 days of 50 rows": ClassScenario(2000, 10, design="days", size=50),
}
MISCALIBRATED_CLASSES = {
    "3 classes, 100 rows, logits x 2": ClassScenario(100, 3, heat=2),
    "10 classes, 1,000 rows, logits x 1.15": ClassScenario(1000, 10, heat=1.15),
    "10 classes, 1,000 rows, logits x 0.85": ClassScenario(1000, 10, heat=0.85),
    "10 classes, 20,000 rows, logits x 1.3": ClassScenario(20_000, 10, heat=1.3),
    "10 classes, 2,000 rows, one logit + 0.5": ClassScenario(2000, 10, first_bias=0.5),
    "10 classes, some rare, logits x 1.5": ClassScenario(500, 10, tail=14, heat=1.5),
    "100 classes, 5,000 rows, each logit off by 0.25": ClassScenario(5000, 100, 4, bias=0.25),
    "100 classes, 1,000 rows, logits x 1.5": ClassScenario(1000, 100, 4, heat=1.5),
    "5 classes, 200 patients, logits x 1.5": ClassScenario(
        1000, 5, heat=1.5, design="patients", size=5
    ),
}
