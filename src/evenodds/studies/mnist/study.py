"""The MNIST study: even digits against odd."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from evenodds._core import read_json
from evenodds._render import Block, Callout, Heading, Line, Link, counted, listed
from evenodds.pipeline import MAIN, Additions, Idx, Run, Workspace, provenance_of, stale_parts
from evenodds.studies import _claim_text as text, _rules as rules
from evenodds.studies._claims import CLAIMS_FILE, Judgement, Judgements, judge
from evenodds.studies._experiment import Experiment
from evenodds.studies._study import Study
from evenodds.studies.mnist import discoveries, naive_bayes, opening, rotation, seeds, sigmoid_form
from evenodds.studies.mnist.claims import BAYES, CLAIMS, FOREST, H2O_NET, SIGMOID
from evenodds.studies.mnist.rotation_text import describe_rotation

if TYPE_CHECKING:
    from evenodds.pipeline import Drawings

TRAINING_IMAGES = "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db"
SECOND = Workspace("synthetic")
LIMITATIONS = (
    "MNIST is easy and its classes here are about even in size. The results may not carry over "
    "to rare events or to harder tasks.",
    "The first article set no seeds, so we can show only whether its numbers are like ours. Some "
    "settings of our networks differ from its defaults, so that they repeat exactly.",
    'Words such as "about calibrated" have no single meaning. Our margins were fixed before these '
    "verdicts but after we had seen single runs, and other margins could change a close verdict.",
)


class Mnist(Study):
    claims = CLAIMS

    def applies(self) -> bool:
        data = self.settings.dataset
        if not isinstance(data, Idx) or TRAINING_IMAGES not in data.checksums.values():
            return False
        classes = (set(data.positive), set(data.negative_digits))
        return classes == ({0, 2, 4, 6, 8}, {1, 3, 5, 7, 9}) and not self.settings.shift

    def experiments(self) -> list[Experiment]:
        if self.workspace != MAIN:
            return []
        found: list[Experiment] = [seeds.Seeds(self.settings)]
        if BAYES in self.settings.models:
            found.append(naive_bayes.NaiveBayes(self.settings))
        return [*found, rotation.Rotation(self.settings)]

    def quoted(self) -> dict[str, Any]:
        return self._side_runs | {"second": self._second_claims}

    @cached_property
    def _side_runs(self) -> dict[str, list[Any] | None]:
        return {each.name: each.read() for each in self.experiments()}

    @cached_property
    def _second_claims(self) -> Any:
        """The second article's verdicts as JSON, if its report is current."""
        # Only here, since Hydra is slow to import, and the figures do without it.
        from evenodds.pipeline import check_settings, compose_values

        if self.workspace == MAIN and (SECOND.reports / CLAIMS_FILE).exists():
            settings = check_settings(compose_values([f"experiment={SECOND.name}"]))
            if not stale_parts(SECOND, provenance_of(settings)):
                return read_json(SECOND.reports / CLAIMS_FILE)
        return {}

    @cached_property
    def _seeds(self) -> list[seeds.SeedRun]:
        return [seeds.SeedRun(**each) for each in self._side_runs.get("seeds") or []]

    @cached_property
    def _bayes(self) -> list[naive_bayes.BayesRun]:
        return [naive_bayes.BayesRun(**each) for each in self._side_runs.get("naive_bayes") or []]

    @cached_property
    def _rotation(self) -> list[rotation.RotationRun]:
        return [rotation.RotationRun(**each) for each in self._side_runs.get("rotation") or []]

    def run(self) -> Run:
        return Run(self.settings, self.workspace, self._seeds)

    def judge(self, run: Run) -> dict[int, Judgement]:
        if not self._seeds:
            return super().judge(run)
        return judge(self.claims, [each.measured for each in self._seeds], self.settings)

    def _vary_forms(self, run: Run) -> dict[str, sigmoid_form.Forms]:
        """For the models that this run's own sigmoid fits, since the figures show that one."""
        models = [each for name, each in run.predictions.items() if run.results.has(name, SIGMOID)]
        own = sigmoid_form.vary_forms(self.settings, models)
        pooled = sigmoid_form.pool_forms([each.forms for each in self._seeds], self.settings)
        return {model: pooled.get(model, forms) for model, forms in own.items()}

    def drawings(self, run: Run) -> "Drawings":
        # Only here, since `compose` loads this module too, and matplotlib is slow to import.
        from evenodds.pipeline import GRID, with_narrow
        from evenodds.studies.mnist import figures
        from evenodds.studies.mnist.rotation_figure import draw_rotation

        found: Drawings = {}
        if forms := self._vary_forms(run):
            model = discoveries.choose_example(forms)
            fits = sigmoid_form.fit_both(self.settings, run.predictions[model])
            found |= with_narrow("sigmoid", figures.draw_sigmoid, fits, forms[model])
            model = FOREST if FOREST in forms else model  # the article shows the fit on the forest
            fits = sigmoid_form.fit_both(self.settings, run.predictions[model])
            result = run.results.evaluation.models[model]
            found["sigmoid_fit"] = partial(figures.draw_sigmoid_fit, result, fits, GRID)
        if self._bayes:
            found |= with_narrow("naive_bayes", figures.draw_bayes, self._bayes)
        if self._rotation:
            found |= with_narrow("rotation", draw_rotation, self.settings, self._rotation)
        return found

    def additions(self, run: Run, claims: dict[int, Judgement]) -> Additions:
        forms = self._vary_forms(run)
        second = Judgements.validate_python(self._second_claims)
        departures = [*text.list_departures(self.settings, "study"), *self._list_departures()]
        repeats = counted(len(self._seeds) or 1, "seed")
        whose = "that it and a second article make" if second else "that it makes"
        fit = "How binned_sigmoid is fitted. Numbers count the calibration rows in each bin."
        return Additions(
            title="Calibrating classifiers on MNIST: a replication",
            warnings=[*text.warn_of(departures), *self._warn_of_side_studies()],
            aims=[
                f"We repeated, with {repeats}, a published study in which classifiers tell even "
                "handwritten digits from odd, and are then calibrated so that their probabilities "
                "come true.",
                f"Of {counted(len(claims | second), 'claim')} {whose}, "
                f"{text.tally_claims(claims | second)}.",
            ],
            findings=[
                *discoveries.summarise_sigmoid(run, forms),
                *discoveries.summarise_bayes(self._bayes),
            ],
            sources=[opening.SOURCES],
            table=list(opening.tabulate_published(run)),
            discoveries=[
                *discoveries.describe_sigmoid(run, forms),
                *discoveries.describe_bayes(run, self._bayes),
                *describe_rotation(run, self._rotation),
            ],
            verdicts=list(self._describe_claims(run, claims, second)),
            limitations=LIMITATIONS,
            appendices=[
                text.tabulate_checks(claims | second),
                *discoveries.tabulate_forms(run, forms),
                *discoveries.tabulate_bayes(self._bayes),
            ],
            figures=list(run.figure("sigmoid_fit", fit)),
            figures_title="The article's own figures from our run, and a few more",
        )

    def _describe_claims(
        self, run: Run, claims: dict[int, Judgement], second: dict[int, Judgement]
    ) -> Iterator[Block]:
        basis = "These claims are judged on one run, which leaves out the variation of training."
        if self._seeds:
            basis = f"The first article's claims are judged over {len(self._seeds)} seeds."
        yield from text.introduce_claims(run, basis)
        yield (
            '"Sigmoid" and "isotonic" in claims 1 to 7 are the binned methods. A model that says '
            '90% expects one error in ten. We call it "about calibrated" if it makes '
            f"{rules.LEAST_RATIO} to {rules.MOST_RATIO} times the errors that it expects, and its "
            f"mean probability is within {100 * rules.LEVEL:g} points of the share of positives. "
            "With more errors it is overconfident, and with fewer underconfident. This counts all "
            "errors alike, so it overlooks the far tails that the first figure magnifies."
        )
        yield from text.describe_claims(claims)
        yield Heading("The second article, on simulated data", 3)
        if second:
            own = Link("its own report", f"{SECOND.name}/README.md")
            yield Line(["It gives its seed, so these verdicts come from one run, in ", own, "."])
            yield from text.describe_claims(second)
        else:
            yield "Claims 9 to 12 are not judged here; run: make reproduce experiment=synthetic"

    def _warn_of_side_studies(self) -> Iterator[Block]:
        if missing := [each for each in self.experiments() if not self._side_runs[each.name]]:
            names = listed(each.name for each in missing)
            yield Callout(
                f"The report leaves out each side study that has no results for these settings and "
                f"this code: {names}. To make them, run: dvc repro studies/dvc.yaml && dvc repro",
                "open",
            )

    def _list_departures(self) -> Iterator[str]:
        settings = self.settings
        if (settings.bins, settings.strategy) != (10, "uniform"):
            yield f"it has {settings.bins} {settings.strategy} bins"
        split = settings.split
        if (split.valid, split.calib, settings.balance.scope) != (0.1, 0.1, "all"):
            yield "it balances or splits the rows otherwise"
        network = settings.models.get(H2O_NET)
        if network and (epochs := network.estimator.get("epochs", 10)) != 10:
            yield f"the H2O network's number of epochs is {epochs:g}, not 10"
