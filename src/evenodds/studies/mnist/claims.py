"""The eight claims of the MNIST study: their checks, and their evidence in words."""

from collections.abc import Iterator

from evenodds._render import change, span
from evenodds.metrics import direction
from evenodds.pipeline import RAW
from evenodds.studies._claims import (
    Check,
    Claim,
    Outcomes,
    about_calibrated,
    overconfident,
    underconfident,
)
from evenodds.studies._quantities import (
    effect,
    error_ratio,
    extreme,
    in_sample_brier,
    isotonic_excess,
    lead_over,
    score,
)
from evenodds.studies._rules import HOLDS, SAME_BRIER, Effect, Equivalent, Published

LOGISTIC, FOREST, BAYES, H2O_NET, KERAS = ALL_MODELS = (
    "logistic_regression",
    "random_forest",
    "h2o_naive_bayes",
    "h2o_deep_learning",
    "keras_mlp",
)
SIGMOID, ISOTONIC = "binned_sigmoid", "binned_isotonic"
STUDY_METHODS = (RAW, SIGMOID, ISOTONIC)
WORDS = {RAW: "as trained", SIGMOID: "after sigmoid", ISOTONIC: "after isotonic"}
PUBLISHED_ACCURACY = {
    LOGISTIC: (0.8977, 0.8977, 0.8986),
    FOREST: (0.9778, 0.9772, 0.9772),
    BAYES: (0.7512, 0.7520, 0.7512),
    H2O_NET: (0.9865, 0.9866, 0.9872),
    KERAS: (0.9834, 0.9834, 0.9823),
}
# As trained, in another run of the author's. No claim rests on these: they test the rule.
SECOND_RUN = {LOGISTIC: 0.8989, FOREST: 0.9740, BAYES: 0.6608, H2O_NET: 0.9837, KERAS: 0.9807}
ACCURACY_MARGIN = 0.0011
SMALL_SETS, BOUNDARY, LARGE_SET = (32, 64, 128, 256, 512), 1024, 2048
WORST = lead_over([model for model in ALL_MODELS if model != BAYES])
LOWER, HIGHER = Effect(high=0), Effect(low=0)


def _check_accuracies() -> Iterator[Check]:
    for model, values in PUBLISHED_ACCURACY.items():
        for method, value in zip(STUDY_METHODS, values, strict=True):
            yield Check(
                model, f"accuracy {WORDS[method]}", score("accuracy", method), Published(value)
            )


def _tell_accuracies(found: Outcomes) -> str:
    inside = sum(each.verdict == HOLDS for each in found.values())
    bayes = found.of(BAYES, score("accuracy", RAW))
    own = (each.ours for each in found.values() if each.model == bayes.model)
    widest = max(100 * ((high or 0) - (low or 0)) for _, low, high in own)
    reach = (
        "we predict for one more run" if len(bayes.by_run) > 1 else "the luck of the rows allows"
    )
    return (
        f"Of the {len(found)} published accuracies, {inside} lie in the range that {reach}. For "
        f"naive Bayes that range is up to {widest:.0f} points wide."
    )


def _check_as_trained() -> Iterator[Check]:
    for model in (LOGISTIC, KERAS):
        yield from about_calibrated(model, RAW, "calibration as trained")
        same = Equivalent(-SAME_BRIER, SAME_BRIER)
        yield Check(model, "the same score after isotonic", effect(ISOTONIC), same)


def _tell_as_trained(found: Outcomes) -> str:
    ratio, gain = error_ratio(RAW), effect(ISOTONIC)
    return (
        f"Logistic regression makes {found.of(LOGISTIC, ratio)} times the errors that it expects, "
        f"and the Keras network {found.of(KERAS, ratio)} times. Isotonic changes their Brier "
        f"scores by {found.of(LOGISTIC, gain)} and {found.of(KERAS, gain)}."
    )


def _check_forest() -> Iterator[Check]:
    yield underconfident(FOREST, RAW)
    for method in (SIGMOID, ISOTONIC):
        yield Check(FOREST, f"a gain {WORDS[method]}", effect(method), LOWER)
        yield from about_calibrated(FOREST, method, f"calibration {WORDS[method]}")


def _tell_forest(found: Outcomes) -> str:
    raw, sigmoid, isotonic = (found.of(FOREST, error_ratio(each)) for each in STUDY_METHODS)
    return (
        f"It makes {raw} times the errors that it expects. That becomes {sigmoid} after sigmoid, "
        f"and {isotonic} after isotonic. They change its Brier score by "
        f"{found.of(FOREST, effect(SIGMOID))} and {found.of(FOREST, effect(ISOTONIC))}."
    )


def _check_bayes() -> Iterator[Check]:
    yield Check(BAYES, "the worst score", WORST, HIGHER)
    yield Check(BAYES, "a gain after sigmoid", effect(SIGMOID), LOWER)
    yield Check(BAYES, "a further gain after isotonic", effect(ISOTONIC, SIGMOID), LOWER)
    for method, value in ((RAW, 0.249), (SIGMOID, 0.215)):
        yield Check(BAYES, "the published scores", in_sample_brier(method), Published(value))
    yield Check(BAYES, "the published range", extreme("lowest", SIGMOID), Published(0.45))
    yield Check(BAYES, "the published range", extreme("highest", SIGMOID), Published(0.6))


def _tell_bayes(found: Outcomes) -> str:
    lowest, highest = (
        found.of(BAYES, extreme(end, SIGMOID)).by_run for end in ("lowest", "highest")
    )
    gain = found.of(BAYES, effect(SIGMOID))
    reach = f"Its probabilities after sigmoid run from {lowest[0]:.2f} to {highest[0]:.2f}."
    if len(lowest) > 1:
        reach = (
            f"Sigmoid helps in {sum(each < 0 for each in gain.by_run)} of {len(lowest)} seeds. "
            f"After it, the lowest probability is {span(lowest, 2)} depending on the seed, "
            f"and the highest {span(highest, 2)}."
        )
    return (
        f"Sigmoid changes its Brier score by {gain}, and isotonic by "
        f"a further {found.of(BAYES, effect(ISOTONIC, SIGMOID))}. {reach}"
    )


def _check_network() -> Iterator[Check]:
    yield overconfident(H2O_NET, RAW)
    yield Check(H2O_NET, "harm from sigmoid", effect(SIGMOID), HIGHER)
    yield Check(H2O_NET, "a gain after isotonic", effect(ISOTONIC), LOWER)


def _tell_network(found: Outcomes) -> str:
    return (
        f"It makes {found.of(H2O_NET, error_ratio(RAW))} times the errors that it expects. Sigmoid "
        f"changes its Brier score by {found.of(H2O_NET, effect(SIGMOID))}, and isotonic by "
        f"{found.of(H2O_NET, effect(ISOTONIC))}."
    )


def _tell_logistic(found: Outcomes) -> str:
    return f"Sigmoid changes its Brier score by {found.of(LOGISTIC, effect(SIGMOID))}."


def _check_accuracy_stays() -> Iterator[Check]:
    rule = Equivalent(-ACCURACY_MARGIN, ACCURACY_MARGIN, always=True)
    for model in ALL_MODELS:
        for method in (SIGMOID, ISOTONIC):
            quantity = effect(method, metric="accuracy")
            yield Check(model, f"the change {WORDS[method]}", quantity, rule)


def _tell_accuracy_stays(found: Outcomes) -> str:
    inside = sum(each.verdict == HOLDS for each in found.values())
    value, worst = max(
        ((value, each) for each in found.values() for value in each.by_run),
        key=lambda pair: abs(pair[0]),
    )
    text = (
        f"The change is clearly within that margin for {inside} of the {len(found)} pairs of "
        "model and method."
    )
    if value:
        largest = change([100 * value, None, None], " points")
        text += f" The largest in any run is {largest}, for {worst.model}."
    return text


def _check_small_sets() -> Iterator[Check]:
    rules: dict[int, Effect | Equivalent] = {
        **dict.fromkeys(SMALL_SETS, HIGHER),
        BOUNDARY: Equivalent(low=-SAME_BRIER),
        LARGE_SET: Equivalent(high=SAME_BRIER),
    }
    for model in ALL_MODELS:
        for rows, rule in rules.items():
            yield Check(model, f"{rows:,} rows", isotonic_excess(rows), rule)


def _tell_small_sets(found: Outcomes) -> str:
    def count(rows: int, side: int) -> int:
        return sum(direction(found.of(m, isotonic_excess(rows)).ours) == side for m in ALL_MODELS)

    fewest, most = SMALL_SETS[0], SMALL_SETS[-1]
    large = sum(found.of(m, isotonic_excess(LARGE_SET)).verdict == HOLDS for m in ALL_MODELS)
    return (
        f"On {fewest} rows, Platt scaling is clearly better for {count(fewest, 1)} of the 5 "
        f"models, and isotonic regression for {count(fewest, -1)}. On {most} rows those counts "
        f"are {count(most, 1)} and {count(most, -1)}. On {LARGE_SET:,}, isotonic regression does "
        f"at least as well for {large}."
    )


CLAIMS = {
    1: Claim(
        "The five models reach the published accuracies.",
        list(_check_accuracies()),
        _tell_accuracies,
    ),
    2: Claim(
        "Logistic regression and the Keras network are about calibrated as trained, and "
        "isotonic leaves their Brier score about the same.",
        list(_check_as_trained()),
        _tell_as_trained,
    ),
    3: Claim(
        "The forest is underconfident, and both methods mend it.",
        list(_check_forest()),
        _tell_forest,
    ),
    4: Claim(
        "Naive Bayes has the worst Brier score. Sigmoid improves it and narrows its range to "
        "about 0.45-0.6; isotonic improves it more.",
        list(_check_bayes()),
        _tell_bayes,
    ),
    5: Claim(
        "The H2O network is overconfident. Sigmoid makes its Brier score worse, and isotonic "
        "makes it better.",
        list(_check_network()),
        _tell_network,
    ),
    6: Claim(
        "Sigmoid makes logistic regression's calibration worse.",
        [Check(LOGISTIC, "harm from sigmoid", effect(SIGMOID), HIGHER)],
        _tell_logistic,
    ),
    7: Claim(
        "Calibration hardly changes accuracy: by 0.11 points at most.",
        list(_check_accuracy_stays()),
        _tell_accuracy_stays,
    ),
    8: Claim(
        "Platt scaling suits small calibration sets; isotonic regression needs more than about "
        "1,000 rows.",
        list(_check_small_sets()),
        _tell_small_sets,
    ),
}
