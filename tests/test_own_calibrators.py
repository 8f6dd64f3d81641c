import json
import re
import sys

import numpy as np
import polars as pl
import pytest
from conftest import simulate
from projects import ROOT
from scipy.special import logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from evenodds import Calibrator
from evenodds._core import EvenoddsError
from evenodds.calibration import load
from evenodds.pipeline import Predictions, calibrate, check_calibrators, check_settings
from evenodds.pipeline.composing import compose_values
from evenodds.pipeline.sweep.grid import complete_overrides, expand
from evenodds.pipeline.sweep.plan import plan_jobs

P, Y = simulate(1200)
CALIB, VALID = slice(600), slice(600, None)
MODULE = """
import numpy as np

class Odd:
    def __init__(self, kind):
        self.kind = kind
    def fit(self, scores, labels):
        scores[:] = 0
        self.chance = np.random.rand()
        if self.kind == "raises":
            raise KeyError("oops")
    def predict(self, scores):
        ranks = scores.argsort().argsort() / len(scores)
        found = {"large": scores + 1, "short": scores[1:], "ranks": ranks}
        return found.get(self.kind, scores * self.chance)
"""


@pytest.fixture
def settings_with(conf, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "odd", raising=False)
    (conf.parent / "odd.py").write_text(MODULE)
    values = compose_values(["model=naive_bayes", "calibrator=platt"])
    return lambda **own: check_settings(
        values | {"calibrators": values["calibrators"] | {"mine": own}}
    )


def calibrated_by(settings):
    columns = {"split": ["calib"] * 600 + ["valid"] * 600, "probability": P, "log_odds": logit(P)}
    table = pl.DataFrame(columns | {"row": range(1200), "label": Y}).with_columns(fold=None)
    return calibrate(settings, Predictions("naive_bayes", table, 0, []))


@pytest.mark.parametrize(
    ("own", "scores", "direct"),
    [
        (
            {"_target_": "sklearn.isotonic.IsotonicRegression", "out_of_bounds": "clip"},
            P,
            lambda x, y: IsotonicRegression(out_of_bounds="clip").fit(x, y).predict,
        ),
        (
            {"_target_": "sklearn.linear_model.LogisticRegression", "C": 0.1, "takes": "log_odds"},
            logit(P),
            lambda x, y: (
                lambda new: (
                    LogisticRegression(C=0.1).fit(x[:, None], y).predict_proba(new[:, None])[:, 1]
                )
            ),
        ),
        (
            {"_target_": "evenodds.Calibrator", "method": "histogram", "bins": 7},
            P,
            lambda x, y: Calibrator("histogram", bins=7).fit(x, y).predict,
        ),
        (
            {"_target_": "evenodds.Calibrator", "method": "beta", "score_type": "margin"},
            logit(P),
            lambda x, y: Calibrator("beta", score_type="margin").fit(x, y).predict,
        ),
    ],
)
def test_its_numbers_are_its_own_and_its_file_is_plain_data(
    settings_with, tmp_path, own, scores, direct
):
    calibrated, predict = calibrated_by(settings_with(**own)), direct(scores[CALIB], Y[CALIB])
    assert calibrated.rows("valid")["mine"].scores.score == pytest.approx(predict(scores[VALID]))
    calibrated.write(tmp_path, predictions="", settings="")
    assert json.loads((tmp_path / "mine.json").read_text())["curve"]["kind"] == "polyline"
    fresh = np.random.default_rng(0).uniform(scores.min(), scores.max(), 5000)
    assert load(tmp_path / "mine.json").predict(fresh) == pytest.approx(predict(fresh), abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "words"),
    [("raises", "odd.Odd raised KeyError"), ("large", "from 0 to 1"), ("short", "shape (599,)")],
)
def test_a_fault_is_named_and_the_others_go_on(settings_with, kind, words):
    calibrated = calibrated_by(settings_with(_target_="odd.Odd", kind=kind))
    assert words in calibrated.notes.failures["mine"]
    assert list(calibrated.rows("valid")) == ["platt"]


def test_chance_is_seeded(settings_with):
    settings = settings_with(_target_="odd.Odd", kind="random")
    assert calibrated_by(settings).table.equals(calibrated_by(settings).table)


def test_one_that_is_no_curve_is_not_saved_as_one(settings_with, tmp_path):
    calibrated = calibrated_by(settings_with(_target_="odd.Odd", kind="ranks"))
    with pytest.raises(EvenoddsError, match="score alone"):
        calibrated.write(tmp_path, predictions="", settings="")


@pytest.mark.parametrize(
    ("own", "words"),
    [
        ({"_target_": "odd.Even"}, "odd.Even"),
        ({"_target_": "odd.Odd", "kinds": 1}, "kinds"),
        ({"_target_": "collections.Counter"}, "not a calibrator"),
        ({"_target_": "odd.Odd", "takes": "odds"}, "calibrators.mine.takes is 'odds'"),
    ],
)
def test_wrong_settings_are_found_before_any_work(settings_with, own, words):
    with pytest.raises(EvenoddsError, match=words):
        check_calibrators(settings_with(**own))


def test_the_manuals_example(settings_with, conf):
    manual = (ROOT / "docs/sweeps.md").read_text()
    for language, file in (
        ("python", "my_calibrators.py"),
        ("yaml", "conf/calibrator/shrunk.yaml"),
    ):
        (conf.parent / file).write_text(re.search(f"```{language}\n(.*?)```", manual, re.S)[1])
    command = re.search("evenodds sweep (.*shrunk.*)", manual)[1]
    jobs = plan_jobs(expand(complete_overrides(command.split())).points).jobs
    assert [job.fault for job in jobs] == [None] * 6
    found = calibrated_by(jobs[2].settings).rows("valid")["shrunk"].scores.score
    assert found == pytest.approx((P[VALID] + Y[CALIB].mean()) / 2)
