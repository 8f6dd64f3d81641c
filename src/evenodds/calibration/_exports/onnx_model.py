"""A calibrator as an ONNX model."""

import json
from collections.abc import Mapping

import numpy as np
from onnx import ModelProto, TensorProto, helper

from evenodds._core import Axis, Floats, ScoreType
from evenodds._version import __version__
from evenodds.calibration import _classes as classes
from evenodds.calibration._classes.scores import LARGEST_LOGIT, LEAST
from evenodds.calibration._columns import FittedColumns
from evenodds.calibration._exports.graph import Graph, Tensor
from evenodds.calibration._fitted import Fitted
from evenodds.calibration._formulas import (
    VALID,
    Algebra,
    Axes,
    Formula,
    Piece,
    Value,
    formula_of,
    weighted_sum,
)
from evenodds.calibration._group_names import UNKNOWN, Groups

# Old enough for runtimes from 2022 on.
OPERATORS, ML_DOMAIN, ML_OPERATORS, IR_VERSION = 17, "ai.onnx.ml", 2, 8
SCORES, GROUPS, PROBABILITIES = "scores", "groups", "probabilities"


class OnnxAlgebra(Algebra):
    """Built on Exp and Log: runtimes lack other functions for doubles, or cut their tails."""

    def least(self, a: Tensor, b: Value) -> Tensor:
        return a.call("Min", b)

    def greatest(self, a: Tensor, b: Value) -> Tensor:
        return a.call("Max", b)

    def sigmoid(self, x: Tensor) -> Tensor:
        return 1.0 / (x.call("Neg").call("Exp") + 1.0)

    def logit(self, p: Tensor) -> Tensor:
        return (p / (1.0 - p)).call("Log")

    def asinh(self, x: Tensor) -> Tensor:
        return (x.call("Abs") + (x * x + 1.0).call("Sqrt")).call("Log") * x.call("Sign")

    def tail(self, x: Tensor) -> Tensor:
        return (x.call("Abs").call("Neg").call("Exp") + 1.0).call("Log")

    def pieces(self, axis: Axis, knots: Floats, table: Floats, piece: Piece) -> Formula:
        edges, rows = self.in_scores(axis, knots, table)

        def search(axes: Axes) -> Value:
            row = axes["score"].count_below(edges)
            return piece(axes, *map(row.look_up, rows.T))

        return search

    def look_up(self, group: Tensor, numbers: Mapping[int, float], default: float) -> Tensor:
        # One entry more, which is the last, for the codes beyond these and for UNKNOWN.
        table = np.array([numbers.get(code, default) for code in range(max(numbers) + 2)])
        return group.call("Min", np.int64(len(table) - 1)).look_up(table)

    def choose(self, group: Tensor, formulas: Mapping[int, Formula], axes: Axes) -> Value:
        chosen = 0.0
        for code, formula in formulas.items():
            chosen = formula(axes).where(group.call("Equal", np.int64(code)), chosen)
        return chosen

    def if_known(self, group: Tensor, known: Tensor, otherwise: Value) -> Tensor:
        return known.where(group.call("Greater", np.int64(UNKNOWN)), otherwise)


def build_model(fitted: Fitted | FittedColumns) -> ModelProto:
    """It gives NaN for a row with a score that is not finite, or is no probability."""
    graph = Graph()
    raw, (low, high) = Tensor(graph, SCORES), VALID[fitted.score_type]
    is_valid = raw.call("GreaterOrEqual", low).call("And", raw.call("LessOrEqual", high))
    scores = raw.where(is_valid, 0.5)
    if fitted.score_type == "probability":
        scores = scores.clip(0.0, 1.0)
    shape: list[str | int] = ["rows"]
    if isinstance(fitted, Fitted):
        probabilities = _binary(fitted, scores)
    else:
        shape.append(len(fitted.classes))
        probabilities = _columns(fitted, scores)
        valid = is_valid.call("Cast", to=TensorProto.DOUBLE).sum_rows()
        is_valid = valid.call("Greater", len(fitted.classes) - 0.5)
    result = probabilities.where(is_valid, np.nan)
    graph.nodes.append(helper.make_node("Identity", [result.name], [PROBABILITIES]))

    inputs = [helper.make_tensor_value_info(SCORES, TensorProto.DOUBLE, shape)]
    output = helper.make_tensor_value_info(PROBABILITIES, TensorProto.DOUBLE, shape)
    versions = [helper.make_opsetid("", OPERATORS)]
    if fitted.groups:
        inputs.append(helper.make_tensor_value_info(GROUPS, TensorProto.STRING, ["rows"]))
        versions.append(helper.make_opsetid(ML_DOMAIN, ML_OPERATORS))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "calibrator", inputs, [output], graph.constants),
        opset_imports=versions,
        ir_version=IR_VERSION,
        producer_name="evenodds",
        producer_version=__version__,
        doc_string=fitted.explain(),
    )
    if not isinstance(fitted, Fitted):
        helper.set_model_props(model, {"classes": json.dumps(fitted.classes)})
    return model


def _binary(fitted: Fitted, scores: Tensor) -> Tensor:
    algebra = OnnxAlgebra(fitted.score_type, fitted.limits)
    group = _codes(fitted.groups, scores.graph) if fitted.groups else None
    probabilities: Tensor = fitted.formula(algebra)(Axes(algebra, scores), group)
    return probabilities


def _codes(groups: Groups, graph: Graph) -> Tensor:
    codes = {text: code for code in groups.codes.values() for text in groups.spellings(code)}
    return Tensor(graph, GROUPS).call(
        "LabelEncoder",
        domain=ML_DOMAIN,
        keys_strings=list(codes),
        values_int64s=list(codes.values()),
        default_int64=UNKNOWN,
    )


def _column(matrix: Tensor, index: int) -> Tensor:
    return matrix.call("Gather", np.int64(index), axis=1)


def _stack(columns: list[Tensor]) -> Tensor:
    first, *rest = (column.call("Unsqueeze", np.array([1], np.int64)) for column in columns)
    return first.call("Concat", *rest, axis=1)


def _columns(fitted: FittedColumns, scores: Tensor) -> Tensor:
    inner, width = fitted.inner, len(fitted.classes)
    if isinstance(inner, Fitted):
        scores = scores.clip(-LARGEST_LOGIT, LARGEST_LOGIT)
        score = _column(scores, fitted.positive)
        if fitted.score_type == "margin":
            score -= _column(scores, 1 - fitted.positive)
        p = _binary(inner, score)
        return _stack([1.0 - p, p] if fitted.positive else [p, 1.0 - p])
    p = _map(inner.map, _ClassAxes(scores, width, inner.score_type, inner.least))
    if change := fitted.rate_change:
        p = _normalise(p * (change.new / change.fitted))
    return p


def _normalise(values: Tensor) -> Tensor:
    return values / values.sum_rows()


def _log_sum(z: Tensor) -> Tensor:
    """The logarithm of each row's sum of exponentials."""
    top = z.max_rows()
    return top + (z - top).call("Exp").sum_rows().call("Log")


class _ClassAxes(dict[str, Tensor]):
    """The steps of `ClassScores`, each added to the graph when first needed."""

    def __init__(self, scores: Tensor, width: int, score_type: ScoreType, least: float) -> None:
        self.scores, self.width, self.score_type, self.least = scores, width, score_type, least

    def __missing__(self, axis: str) -> Tensor:
        is_margin = self.score_type == "margin"
        if axis == "log_odds":
            value = self._log_odds()
        elif axis == "probability":
            value = self["log_probability"].call("Exp") if is_margin else self._sum_to_one()
        elif is_margin:
            z = self.scores.clip(-LARGEST_LOGIT, LARGEST_LOGIT)
            z -= z.max_rows()
            value = z - _log_sum(z)
        else:
            value = _normalise(self["probability"].call("Max", self.least)).call("Log")
        self[axis] = value
        return value

    def _sum_to_one(self) -> Tensor:
        """A row that is off by rounding alone stays as it is, and so on its side of any step."""
        total = self.scores.sum_rows()
        return (self.scores / total).where(
            (total - 1.0).call("Abs").call("Greater", 1e-12), self.scores
        )

    def _log_odds(self) -> Tensor:
        z = self["log_probability"]
        is_top = z.call("ArgMax", axis=1).call("Equal", np.arange(self.width, dtype=np.int64))
        others = z.graph.call("Where", is_top, -10 * LARGEST_LOGIT, z)
        return z - _log_sum(others).where(is_top, (1.0 - others.call("Exp")).call("Log"))


def _map(fitted: classes.ClassMap, axes: _ClassAxes) -> Tensor:
    if isinstance(fitted, classes.Softmax | classes.Kernel | classes.Bend):
        z = _logits(fitted, axes["log_probability"], axes.width)
        return _normalise((z - z.max_rows()).call("Exp"))
    if isinstance(fitted, classes.Mixture):
        shares = (fitted.shares * (1 - axes.width * fitted.floor)).tolist()
        mean: Tensor = weighted_sum(shares, [_map(part, axes) for part in fitted.parts])
        return mean + float(fitted.floor)
    if isinstance(fitted, classes.Chain):
        first = _map(fitted.first, axes)
        return _map(fitted.second, _ClassAxes(first, axes.width, "probability", LEAST))
    if isinstance(fitted, classes.EachClass):
        return _each_class(fitted, axes)
    assert isinstance(fitted, classes.Unchanged)
    return axes["probability"]


def _logits(
    fitted: classes.Softmax | classes.Kernel | classes.Bend, u: Tensor, width: int
) -> Tensor:
    if isinstance(fitted, classes.Bend):
        knots, values = fitted.knots, fitted.values
        piece, left = u.count_below(knots), [0, *range(len(knots))]
        slopes = np.array([0.0, *(np.diff(values) / np.diff(knots)), 0.0])
        run = u - piece.look_up(knots[left])
        return piece.look_up(slopes) * run + piece.look_up(values[left])
    z: Tensor = u * fitted.diagonal + fitted.intercepts
    if isinstance(fitted, classes.Softmax):
        return z + u.call("MatMul", fitted.matrix.reshape(-1, width)) if len(fitted.matrix) else z
    centres = fitted.centres.reshape(-1, width)
    squares = (u * u).sum_rows() + u.call("MatMul", -2 * centres.T) + (centres**2).sum(axis=1)
    bumps: Tensor = (squares * -float(fitted.sharpness)).clip(-60.0, 0.0).call("Exp")
    return z + bumps.call("MatMul", fitted.heights.reshape(-1, width))


def _each_class(fitted: classes.EachClass, axes: _ClassAxes) -> Tensor:
    scores = axes["log_odds" if axes.score_type == "margin" else "probability"]
    columns = []
    for index, curve in enumerate(fitted.curves):
        limits = (float(fitted.lows[index]), float(fitted.highs[index]))
        algebra = OnnxAlgebra(axes.score_type, limits)
        columns.append(formula_of(curve, algebra)(Axes(algebra, _column(scores, index))))
    q = _stack(columns)
    return _normalise(q).where(q.sum_rows().call("Greater", 0.0), axes["probability"])
