"""The study on simulated data."""

from collections.abc import Iterator

from evenodds.pipeline import RAW, Additions, Run, Simulated
from evenodds.studies._claim_text import describe_claims, describe_departures, tally_claims
from evenodds.studies._claims import Judgement
from evenodds.studies._study import Study
from evenodds.studies.synthetic.claims import CLAIMS

ARTICLE_DATA = {
    "n_samples": 100_000,
    "n_features": 20,
    "n_informative": 7,
    "n_redundant": 10,
    "random_state": 42,
}
SOURCE = (
    'The study is the article "Calibration Techniques and it\'s importance in Machine Learning", '
    "whose notebook is in the repository SubhamIO/Calibration-Techniques-in-Machine-Learning."
)
OWN = "own_probability"


class Synthetic(Study):
    claims = CLAIMS

    def applies(self) -> bool:
        data = self.settings.dataset
        return isinstance(data, Simulated) and data.arguments == ARTICLE_DATA

    def additions(self, run: Run, claims: dict[int, Judgement]) -> Additions:
        return Additions(
            opening=list(describe_departures(self.settings, "synthetic")),
            first_findings=[tally_claims(claims)],
            last_findings=list(_describe_own_probabilities(run)),
            source=[SOURCE],
            after_design=list(describe_claims(claims)),
        )


def _describe_own_probabilities(run: Run) -> Iterator[str]:
    raw = run.settings.calibrators.get(RAW)
    scaled = [model for model in run.models if raw and raw.scores.get(model) == "min_max"]
    if parts := [
        f"{run.results.title(model)}, {run.brier(model, OWN):.4f} against "
        f"{run.brier(model, RAW):.4f}"
        for model in scaled
        if run.results.has(model, OWN)
    ]:
        yield (
            "The article's uncalibrated scores are rescaled margins. Read as log-odds, the margins "
            f"score: {'; '.join(parts)}."
        )
