"""What a published study adds to the pipeline."""

from typing import TYPE_CHECKING, ClassVar

from evenodds.pipeline import Additions, Run, Settings, Workspace
from evenodds.studies._claims import Claim, Judgement, judge, measure
from evenodds.studies._experiment import Experiment
from evenodds.studies._quantities import Evidence

if TYPE_CHECKING:
    from evenodds.pipeline import Drawings


class Study:
    """What the stages ask of a study. A subclass adds claims, text and figures."""

    claims: ClassVar[dict[int, Claim]] = {}

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self.settings, self.workspace = settings, workspace

    def applies(self) -> bool:
        """Whether the settings have the study's own data, without which its claims say nothing."""
        return True

    def experiments(self) -> list[Experiment]:
        return []

    def quoted(self) -> object:
        """The current results of other pipelines that the report shows, as JSON."""
        return None

    def run(self) -> Run:
        return Run(self.settings, self.workspace)

    def judge(self, run: Run) -> dict[int, Judgement]:
        learning = {model: found.learning for model, found in run.explorations.items()}
        measured = measure(self.claims, Evidence(run.intervals, learning))
        return judge(self.claims, [measured], self.settings)

    def drawings(self, run: Run) -> "Drawings":
        return {}

    def additions(self, run: Run, claims: dict[int, Judgement]) -> Additions:
        return Additions()
