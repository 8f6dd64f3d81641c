"""The study on simulated data."""

from collections.abc import Iterator

from evenodds._render import Block, Line, Link, TextTable, listed, number
from evenodds.pipeline import RAW, Additions, Run, Simulated
from evenodds.studies import _claim_text as text
from evenodds.studies._claims import Judgement
from evenodds.studies._study import Study
from evenodds.studies.synthetic.claims import ARTICLE_METHODS, CLAIMS, OWN, PUBLISHED_BRIER

ARTICLE_DATA = {
    "n_samples": 100_000,
    "n_features": 20,
    "n_informative": 7,
    "n_redundant": 10,
    "random_state": 42,
}
ARTICLE_SEED = 42
ARTICLE = Link(
    "Calibration Techniques and it's importance in Machine Learning",
    "https://github.com/SubhamIO/Calibration-Techniques-in-Machine-Learning",
)


class Synthetic(Study):
    claims = CLAIMS

    def applies(self) -> bool:
        data = self.settings.dataset
        return isinstance(data, Simulated) and data.arguments == ARTICLE_DATA

    def additions(self, run: Run, claims: dict[int, Judgement]) -> Additions:
        departures = list(text.list_departures(self.settings, "synthetic"))
        if self.settings.seed != ARTICLE_SEED:
            departures.append(f"its seed is {self.settings.seed}, not {ARTICLE_SEED}")
        basis = "The article gives its seed, so its claims are judged on one run."
        return Additions(
            warnings=list(text.warn_of(departures)),
            aims=[
                "We repeated a published study that calibrates classifiers of simulated data with "
                "Platt scaling and isotonic regression.",
                f"Of its {len(claims)} claims, {text.tally_claims(claims)}.",
            ],
            findings=list(_summarise_baselines(run)),
            sources=[Line(["The study is the article and notebook ", ARTICLE, "."])],
            table=list(_tabulate_published(run)),
            verdicts=[*text.introduce_claims(run, basis), *text.describe_claims(claims)],
            limitations=list(_warn_of_baselines(run)),
            appendices=[text.tabulate_checks(claims)],
            figures_title="The article's own figures from our run, and a few more",
        )


def _tabulate_published(run: Run) -> Iterator[Block]:
    rows = [
        [run.title(model), method, number(value, 6), number(run.mean(model, method), 6)]
        for model, values in PUBLISHED_BRIER.items()
        for method, value in zip(ARTICLE_METHODS, values, strict=True)
        if run.values(model, method)
    ]
    if rows:
        yield TextTable(["Model", "Method", "Published Brier score", "Ours"], rows)


def _list_scaled(run: Run) -> list[str]:
    raw = run.settings.calibrators.get(RAW)
    return [model for model in run.models if raw and raw.scores.get(model) == "min_max"]


def _summarise_baselines(run: Run) -> Iterator[str]:
    if scaled := _list_scaled(run):
        yield (
            f"For {listed(map(run.title, scaled))} the article's baseline, which we keep, is a "
            "rescaled margin and was never a probability."
        )


def _warn_of_baselines(run: Run) -> Iterator[str]:
    if parts := [
        f"{run.title(model)} scores {number(run.mean(model, OWN))} and not "
        f"{number(run.mean(model, RAW))}"
        for model in _list_scaled(run)
        if run.values(model, OWN)
    ]:
        yield (
            "As in the article, some uncalibrated scores are rescaled margins, which can overstate "
            f"the gain. With the margins read as log-odds, {'; '.join(parts)}. The learning curves "
            "take such baselines."
        )
