"""The MNIST study: even digits against odd."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from evenodds._core import read_json
from evenodds.pipeline import (
    MAIN,
    Additions,
    Idx,
    Run,
    Workspace,
    check_settings,
    compose_values,
    provenance_of,
    stale_parts,
)
from evenodds.studies._claim_text import describe_claims, describe_departures, tally_claims
from evenodds.studies._claims import CLAIMS_FILE, Judgement, Judgements
from evenodds.studies._study import Experiment, Study
from evenodds.studies.mnist import naive_bayes, seeds, sigmoid_form
from evenodds.studies.mnist.claims import BAYES, CLAIMS, FOREST, H2O_NET, SIGMOID

if TYPE_CHECKING:
    from evenodds.pipeline import Drawings

TRAINING_IMAGES = "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db"
SECOND = Workspace("synthetic")
SOURCE = (
    'The study is Wojciech Blachowski\'s "A guide to model calibration" (2021). Its sigmoid and '
    "isotonic methods are fitted to the points of a reliability curve, and are called "
    "binned_sigmoid and binned_isotonic here; platt and isotonic are the textbook methods. MNIST "
    "is by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0)."
)


class Mnist(Study):
    claims = CLAIMS

    def applies(self) -> bool:
        data = self.settings.dataset
        is_mnist = isinstance(data, Idx) and TRAINING_IMAGES in data.checksums.values()
        return is_mnist and set(getattr(data, "positive", [])) == {0, 2, 4, 6, 8}

    def experiments(self) -> list[Experiment]:
        if self.workspace != MAIN:
            return []
        kinds = (
            [seeds.Seeds, naive_bayes.NaiveBayes]
            if BAYES in self.settings.models
            else [seeds.Seeds]
        )
        return [kind(self.settings) for kind in kinds]

    def quoted(self) -> dict[str, Any]:
        found: dict[str, Any] = {each.name: each.read() for each in self.experiments()}
        if self.workspace == MAIN and (SECOND.reports / CLAIMS_FILE).exists():
            settings = check_settings(compose_values([f"experiment={SECOND.name}"]))
            if not stale_parts(SECOND, provenance_of(settings)):
                found["second"] = read_json(SECOND.reports / CLAIMS_FILE)
        return found

    def drawings(self, run: Run) -> "Drawings":
        # Only here, since `compose` loads this module too, and matplotlib is slow to import.
        from evenodds.pipeline import GRID, trace_calibrator
        from evenodds.studies.mnist.figures import draw_sigmoid_fit

        # The study shows the fit on the forest.
        for model in (FOREST, *run.models):
            if run.results.has(model, SIGMOID):
                fit = trace_calibrator(run, model, SIGMOID)
                result = run.results.evaluation.models[model]
                return {"sigmoid_fit": partial(draw_sigmoid_fit, result, GRID, fit)}
        return {}

    def additions(self, run: Run, claims: dict[int, Judgement]) -> Additions:
        quoted = self.quoted()
        by_seed = [seeds.SeedRun(**each) for each in quoted.get("seeds") or []]
        bayes = [naive_bayes.BayesRun(**each) for each in quoted.get("naive_bayes") or []]
        verdicts, forms = [each.verdicts for each in by_seed], sigmoid_form.vary_forms(run)
        claims = claims | Judgements.validate_python(quoted.get("second", {}))
        notes = [
            f"The side study {each.name} has no results for these settings and this code. "
            f"To make them, run: {each.command}"
            for each in self.experiments()
            if not quoted[each.name]
        ]
        second = "Claims 9 to 12 are those of a second study, on simulated data. "
        if "second" in quoted:
            second += "Their verdicts come from its own report, in the folder synthetic."
        else:
            second += "They are not judged here; run: make reproduce experiment=synthetic"
        return Additions(
            opening=list(describe_departures(self.settings, "study", *self._departures())),
            first_findings=[tally_claims(claims, verdicts)],
            last_findings=[*sigmoid_form.summarise(run, forms), *naive_bayes.summarise(bayes)],
            source=[SOURCE],
            after_design=list(describe_claims(claims, verdicts, second, *notes)),
            after_methods=[
                *seeds.describe(run, by_seed),
                *sigmoid_form.describe(run, forms),
                *naive_bayes.describe(bayes),
            ],
        )

    def _departures(self) -> Iterator[str]:
        settings = self.settings
        if (settings.bins, settings.strategy) != (10, "uniform"):
            yield f"it has {settings.bins} {settings.strategy} bins"
        network = settings.models.get(H2O_NET)
        if network and (epochs := network.estimator.get("epochs", 10)) != 10:
            yield f"the H2O network's number of epochs is {epochs:g}, not 10"
