"""Plain functions, and PyTorch modules where torch is installed."""

import copy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from classified import MARGIN, WORDS, X, Y, raw
from numpy.testing import assert_allclose
from scipy.special import expit, log_softmax

from evenodds import CalibratedModel, EvenoddsError


def margin(rows):
    return rows @ [2.0, -1.0, 0.0]


def logits(rows):
    return np.outer(margin(rows), [-0.5, 0.5])


class Tensor:
    """As much of a tensor as we use."""

    def __init__(self, values):
        self.numpy = lambda: values
        self.detach = self.cpu = self.double = lambda: self


@pytest.mark.parametrize(
    ("function", "score_type"),
    [
        (margin, "margin"),
        (logits, "margin"),
        (lambda rows: log_softmax(logits(rows), axis=1), "margin"),
        (lambda rows: Tensor(margin(rows)[:, None]), "margin"),
        (lambda rows: list(expit(margin(rows))), "probability"),
        (lambda rows: expit(2 * logits(rows)), "probability"),
    ],
)
def test_a_function_is_read_the_same_way_for_any_rows(function, score_type):
    model = CalibratedModel(function, "platt", pos_label="bad").calibrate(X, WORDS)
    ambiguous = np.flatnonzero((MARGIN > 0) & (MARGIN < 1))[:1]
    assert model.score_type_ == score_type
    assert_allclose(raw(model, X)[:, 0], expit(MARGIN))
    assert_allclose(model.predict_proba(X[ambiguous]), model.predict_proba(X)[ambiguous])


def test_what_cannot_be_told_is_refused():
    with pytest.raises(EvenoddsError, match="Say which with score_type"):
        raw(CalibratedModel(margin), np.array([[0.2, 0, 0]]))
    assert raw(CalibratedModel(margin, score_type="margin"), np.zeros((1, 3)))[0, 1] == 0.5
    model = CalibratedModel(lambda scores: scores).calibrate(expit(MARGIN), Y)
    with pytest.raises(EvenoddsError, match="not probabilities.*score_type='margin'"):
        model.predict(MARGIN)
    with pytest.raises(EvenoddsError, match="runs the wrong way"):  # as a meta-estimator recodes
        CalibratedModel(margin, pos_label="bad").calibrate(X, 1 - Y)
    with pytest.raises(EvenoddsError, match="runs the wrong way"):
        CalibratedModel(lambda rows: -margin(rows), pos_label="bad").calibrate(X, WORDS)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rows: rows[:, :, None] * rows[:, None], r"shape \(3, 3\)"),
        (lambda rows: margin(rows)[:99], "lengths differ"),
        (lambda rows: np.where(Y, np.nan, MARGIN), "is NaN"),
        (lambda rows: {"score": 1}, "returns a dict"),
    ],
)
def test_bad_outputs(function, message):
    with pytest.raises(EvenoddsError, match=message):
        CalibratedModel(function).calibrate(X, Y)


def test_wrapping_imports_no_library_of_models():
    code = (
        "import sys, evenodds; model = evenodds.CalibratedModel(lambda x: x, 'platt');"
        "model.calibrate([-2, 1, 0, 3], [0, 0, 1, 1]);"
        "print({'torch', 'lightgbm', 'xgboost', 'catboost', 'keras', 'h2o'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("head", ["logit", "sigmoid", "two logits", "softmax"])
def test_a_torch_module_is_never_altered(head):
    torch = pytest.importorskip("torch")
    nn = torch.nn
    torch.manual_seed(0)
    tail = {"sigmoid": [nn.Sigmoid()], "softmax": [nn.Softmax(1)]}.get(head, [])
    last = nn.Linear(3, 1 if head in ("logit", "sigmoid") else 2)
    module = nn.Sequential(nn.ELU(inplace=True), nn.BatchNorm1d(3), nn.Dropout(), last, *tail)
    module[2].eval()
    state, modes = copy.deepcopy(module.state_dict()), [m.training for m in module.modules()]
    own = copy.deepcopy(module).eval()(torch.tensor(X).float()).detach()
    own = {"logit": own.sigmoid(), "two logits": own.softmax(1)}.get(head, own)[:, -1].numpy()

    model = CalibratedModel(module, "platt")
    assert_allclose(raw(model, X[:1])[:, 1], own[:1], atol=1e-6)
    tensor = torch.tensor(X).float()
    for rows in (X, pd.DataFrame(X), X.tolist(), tensor):
        assert_allclose(raw(model.calibrate(rows, torch.tensor(Y)), rows)[:, 1], own, atol=1e-6)
    assert torch.equal(tensor, torch.tensor(X).float())
    assert modes == [layer.training for layer in module.modules()]
    assert all(torch.equal(value, state[name]) for name, value in module.state_dict().items())


def test_a_torch_module_with_several_inputs_and_more_rows_than_a_batch():
    torch = pytest.importorskip("torch")

    class Module(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.offset = torch.nn.Embedding.from_pretrained(torch.tensor([[0.0], [1.0]]))

        def forward(self, numbers, kind):
            return (numbers[:, :1] + self.offset(kind)).squeeze()

    numbers, kind = np.resize(X, (1025, 3)), np.arange(1025) % 2
    for rows in ((numbers, kind), {"kind": kind, "numbers": numbers}):
        found = raw(CalibratedModel(Module()), rows)[:, 1]
        assert_allclose(found, expit(numbers[:, 0] + kind), atol=1e-6)
