"""A study of the user's own."""

from dataclasses import replace
from functools import cached_property

from evenodds.pipeline import Additions, Run
from evenodds.pipeline.compare import SEEDS_FOLDER, SeedResults, choose_replicates, read_kept_sweep
from evenodds.studies._claims import Judgement
from evenodds.studies._study import Study


class OwnStudy(Study):
    """It has no claims. Its report rests on the seeds that it keeps, where those repeat its run."""

    @cached_property
    def _kept(self) -> SeedResults:
        return read_kept_sweep(self.workspace.reports)

    def quoted(self) -> str | None:
        return repr(self._kept) if self._kept else None

    def run(self) -> Run:
        run = super().run()
        if not self._kept:
            return run
        found = choose_replicates(self._kept, self.settings, run.results.metrics)
        return replace(run, replicates=found)

    def additions(self, run: Run, claims: dict[int, Judgement]) -> Additions:
        if run.replicates or not self._kept:
            return Additions()
        folder = (self.workspace.reports / SEEDS_FOLDER).as_posix()
        cause = (
            "it does not repeat this run. That takes three or more seeds, this run's among them, "
            "with the same data, code and settings, and with the uncalibrated scores"
        )
        if self.settings.split.strategy == "time":
            cause = "all seeds of a split by time share their validation rows"
        return Additions(limitations=[f"The sweep in {folder} is left out, because {cause}."])
