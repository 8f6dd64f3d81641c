"""A sweep over seeds that a study keeps among its reports, as the replicates of its run."""

import json

from evenodds.pipeline.compare.recipes import Series
from evenodds.pipeline.compare.seeds import FEWEST_SEEDS, SeedResults, choose_seeds
from evenodds.pipeline.results.files import Metrics
from evenodds.pipeline.results.replicates import Replicate
from evenodds.pipeline.settings import RAW, Settings


def choose_replicates(kept: SeedResults, settings: Settings, own: Metrics) -> list[Replicate]:
    """None at all, unless the sweep repeats each of the run's `own` results under its seed.

    With a split by time there are none either: every seed validates on the same rows, so the
    seeds' spread would leave out the luck of those rows.
    """
    if settings.split.strategy == "time":
        return []
    values = json.loads(settings.model_dump_json())
    by_seed: dict[int, Metrics] = {}
    for model, methods in own.items():
        for method, metrics in methods.items():
            found = choose_seeds([kept], values, Series(model, method), metrics["brier"])
            if settings.seed not in found:
                return []
            for seed, each in found.items():
                by_seed.setdefault(seed, {}).setdefault(model, {})[method] = each
    whole = [
        Replicate(seed=seed, metrics=metrics, learning={})
        for seed, metrics in sorted(by_seed.items())
        if all(RAW in metrics.get(model, {}) for model in own)
    ]
    return whole if len(whole) >= FEWEST_SEEDS else []
