"""The report's section on rotated images."""

from collections.abc import Iterator

from evenodds._render import Block, Folded, Heading, TextTable, listed, number, span
from evenodds.pipeline import RAW, Run
from evenodds.studies.mnist.rotation import RotationRun


def describe_rotation(run: Run, runs: list[RotationRun]) -> Iterator[Block]:
    if not runs:
        return
    upright, *rotated = runs
    methods = [name for name in run.settings.calibrators if upright.mean(name, "ece") is not None]
    fitted = [name for name in methods if name != RAW]
    if RAW not in methods or not fitted:
        return
    yield Heading("Calibration under rotation")
    yield (
        "A calibrator assumes that new rows are like those that it was fitted to. Here the models "
        f"and calibrators of seed {run.settings.seed} saw only upright images, and the validation "
        f"images are then rotated by {listed(each.angle for each in rotated)} degrees. We "
        "give the expected calibration error (ECE), which is the mean gap between predicted and "
        "observed shares, averaged over the models. "
        + " ".join(_summarise(each, fitted) for each in (upright, rotated[0], rotated[-1]))
    )
    yield _name_the_harmed(run, rotated[-1], fitted)
    yield from run.figure(
        "rotation",
        "Calibration error (ECE) on the validation images as they are rotated. Each grey line is "
        "one calibrator, fitted to upright images.",
    )
    rows = [
        [
            name,
            *(f"{number(e.mean(name, 'ece'), 3)}; {number(e.mean(name, 'brier'))}" for e in runs),
        ]
        for name in methods
    ]
    table = TextTable(["Calibrator", *(f"{each.angle} degrees" for each in runs)], rows)
    yield Folded("Each calibrator's ECE and Brier score, as means over the models", [table])


def _name_the_harmed(run: Run, found: RotationRun, fitted: list[str]) -> str:
    harmed = [
        run.settings.title(model)
        for model, scores in found.scores.items()
        if all(scores[name].ece > scores[RAW].ece for name in fitted)
    ]
    advice = "When the rows change, audit again, and fit the calibrator to rows like the new ones."
    if not harmed:
        return advice
    return f"At {found.angle} degrees every calibrator raises the ECE of {listed(harmed)}. {advice}"


def _summarise(found: RotationRun, fitted: list[str]) -> str:
    where = f"At {found.angle} degrees" if found.angle else "On upright images"
    errors = span((found.mean(name, "ece") or 0 for name in fitted), 3)
    return (
        f"{where} it is {number(found.mean(RAW, 'ece'), 3)} as trained, and {errors} after the "
        f"calibrators, at an accuracy of {found.mean(RAW, 'accuracy'):.0%}."
    )
