"""Intervals for a run's metrics, from the same audit that users get."""

from evenodds.metrics import Audit, Interval
from evenodds.pipeline.results.calibrating import Calibrated
from evenodds.pipeline.results.predictions import scored_rows
from evenodds.pipeline.settings import RAW, Settings


class Intervals:
    """Every model has an audit of `RAW`: of its own probabilities, if the run lists no such one."""

    def __init__(self, settings: Settings, calibrated: dict[str, Calibrated]) -> None:
        self.calibrated = calibrated
        self.audits = {name: each.audits(settings) for name, each in calibrated.items()}
        for name, audits in self.audits.items():
            if RAW not in audits:
                valid = calibrated[name].table.filter(split="valid")
                audits[RAW] = Audit(scored_rows(valid, valid["probability"]), *settings.binning())

    @property
    def clusters(self) -> int | None:
        """How many the validation rows have, if any rows belong together."""
        return next(a.rows.cluster_count for each in self.audits.values() for a in each.values())

    def has(self, model: str, method: str) -> bool:
        return method in self.audits.get(model, {})

    def difference(self, first: tuple[str, str], second: tuple[str, str], metric: str) -> Interval:
        """The first (model, method) minus the second, paired over the validation rows."""
        ours, theirs = (self.audits[model][method] for model, method in (first, second))
        return ours.difference(theirs, metrics=(metric,))[metric]
