"""The functions that users call: `audit` and `verdicts`."""

from collections.abc import Iterable, Mapping
from typing import Any, overload

from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Rows, ScoreType, Strategy
from evenodds.calibration import ClassRows, as_pair, has_columns
from evenodds.metrics._audit import Audit
from evenodds.metrics._class_audit import ClassAudit
from evenodds.metrics._class_verdict import ClassVerdict, judge_classes
from evenodds.metrics._verdict import Verdict, judge


def audit(
    labels: ArrayLike,
    probabilities: ArrayLike,
    bins: int = 10,
    strategy: Strategy = "uniform",
    *,
    sample_weight: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    score_type: ScoreType = "probability",
    pos_label: object = None,
    classes: ArrayLike | None = None,
) -> Audit | ClassAudit:
    """Measure probabilities against outcomes.

    With a column for each of three or more classes, the result is a `ClassAudit`.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The outcomes.
    probabilities : array-like of shape (n,) or (n, k)
        Each row's probability of the positive class, or of each class.
    bins, strategy : int, {"uniform", "quantile"}
        Equal-width or equal-count bins, for ECE, MCE, Hosmer-Lemeshow and the binned curve.
    sample_weight : array-like of shape (n,)
        Sampling weights, which may depend on the label. Each row is still one observation.
    counts : array-like of shape (n,)
        How many identical rows each row stands for.
    clusters : array-like of shape (n,)
        A name shared by rows that are not independent, such as one patient's or one day's.
    score_type : {"probability", "margin"}
        Margins are read as log-odds, or in several columns as logits.
    pos_label : object
        The positive class. Not needed for 0/1, -1/1, true/false or yes/no. With several
        columns, it gives the `Audit` of that class against the rest.
    classes : array-like of shape (k,)
        Each column's class. By default the columns' names say so, or the labels in sorted order.

    Examples
    --------
    >>> found = audit([0, 0, 1, 1], [0.25, 0.5, 0.5, 0.75])
    >>> found["brier"], found["auc"]
    (0.15625, 0.875)
    >>> found = audit(["cat", "dog", "fox"], [[0.5, 0.5, 0], [0, 1, 0], [0, 0.75, 0.25]])
    >>> round(found["accuracy"], 3), round(found["brier"], 3)
    (0.667, 0.542)
    """
    if has_columns(probabilities):
        class_rows = ClassRows.from_arrays(
            probabilities,
            labels,
            sample_weight,
            counts=counts,
            clusters=clusters,
            score_type=score_type,
            classes=classes,
        )
        if len(class_rows.classes) == 2:
            return Audit(as_pair(class_rows, probabilities, pos_label)[0], bins, strategy)
        found = ClassAudit(class_rows, bins, strategy)
        return found if pos_label is None else found.against_rest(pos_label)
    if classes is not None:
        raise EvenoddsError(
            "classes names the columns of probabilities, but there is only one. Pass a column for "
            "each class, or name the positive class with pos_label."
        )
    rows = Rows.from_arrays(
        probabilities,
        labels,
        sample_weight,
        counts=counts,
        clusters=clusters,
        score_type=score_type,
        pos_label=pos_label,
    )
    return Audit(rows, bins, strategy)


@overload
def verdicts(audits: Iterable[Audit], tolerance: float | None = None) -> list[Verdict]: ...
@overload
def verdicts(
    audits: Iterable[ClassAudit], tolerance: float | None = None
) -> list[ClassVerdict]: ...
def verdicts(audits: Iterable[Any], tolerance: float | None = None) -> list[Any]:
    """The verdicts of several groups or columns, corrected together.

    Examples
    --------
    >>> months = [audit([1, 0], [0.1, 0.1], counts=[n, 1000 - n]) for n in (95, 122, 160)]
    >>> [verdict.status for verdict in verdicts(months)]
    ['undecided', 'undecided', 'miscalibrated']
    """
    if isinstance(audits, Mapping):
        raise EvenoddsError("verdicts takes a list of audits. From a dict, pass its values().")
    given = list(audits)
    if all(isinstance(each, Audit) for each in given):
        return judge([each._estimates for each in given], tolerance)
    if all(isinstance(each, ClassAudit) for each in given):
        return judge_classes([each._estimates for each in given], tolerance)
    raise EvenoddsError("verdicts takes audits that are all of two classes, or all of several.")
