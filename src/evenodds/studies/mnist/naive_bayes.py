"""Why H2O's naive Bayes scores so differently from one split to the next."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from evenodds.metrics import audit
from evenodds.models import adapter_class
from evenodds.pipeline import PREDICTIONS, Job, member, read_table, trained

TINY = 1e-6  # one inked pixel in 55,068 images already gives a deviation far above this
REPLACEMENT = 0.001  # H2O's min_sdev


def variants(job: Job) -> dict[str, Job]:
    floored = job.recipe | {"estimator": job.recipe["estimator"] | {"eps_sdev": TINY}}
    return {
        "standardised": job,
        "floored": replace(job, recipe=floored),
        "integers": replace(job, recipe=job.recipe | {"standardise": False}),
    }


def summary(jobs: dict[str, Job]) -> dict[str, Any]:
    folders = dict(zip(jobs, trained(list(jobs.values())), strict=True))
    tables = {
        name: read_table(f / PREDICTIONS).filter(split="valid") for name, f in folders.items()
    }
    deviations = _deviations(folders["standardised"])
    is_tiny = (deviations > 0) & (deviations <= TINY)
    bonus = np.log(REPLACEMENT / np.where(is_tiny, deviations, REPLACEMENT)).sum(axis=0)
    shifts = tables["standardised"]["log_odds"] - tables["floored"]["log_odds"]
    return {
        "seed": jobs["standardised"].seed,
        "tiny": is_tiny.sum(axis=0),
        "implied_shift": bonus[1] - bonus[0],
        "seen_shift": shifts.median(),
    } | {
        name: {
            "accuracy": audit(table["label"], table["probability"])["accuracy"],
            "called_positive": (table["probability"] >= 0.5).mean(),
        }
        for name, table in tables.items()
    }


def _deviations(folder: Path) -> np.ndarray:
    """Each pixel's deviation within each class, as the saved model has them: (pixels, 2)."""
    model = adapter_class("h2o").load(folder / member(None)).model
    tables = model._model_json["output"]["pcond"]
    return np.array([[row[2] for row in table.cell_values] for table in tables], dtype=float)
