"""The wrapper itself: its state, its labels, and what its calibrators take."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from evenodds import CalibratedModel, Calibrator, EvenoddsError

X, Y = make_classification(
    3000, 8, n_informative=4, n_clusters_per_class=1, flip_y=0.1, random_state=0
)
TRAIN, CALIB, TEST = slice(0, 1000), slice(1000, 2000), slice(2000, 3000)
WORDS = np.where(Y == 1, "fraud", "honest")  # the positive class sorts first


def svm():
    return make_pipeline(StandardScaler(), LinearSVC())


@pytest.mark.parametrize(("ours", "theirs"), [("platt", "sigmoid"), ("isotonic", "isotonic")])
def test_cross_validation_matches_scikit_learn(ours, theirs):
    model = CalibratedModel(svm(), ours).fit(X[TRAIN], Y[TRAIN])
    peer = CalibratedClassifierCV(svm(), method=theirs).fit(X[TRAIN], Y[TRAIN])
    np.testing.assert_allclose(model.predict_proba(X[TEST]), peer.predict_proba(X[TEST]), atol=1e-4)


@pytest.mark.filterwarnings("ignore:Since FrozenEstimator")
def test_a_trained_model_with_weights_matches_scikit_learn():
    trained = svm().fit(X[TRAIN], Y[TRAIN])
    weights = np.random.default_rng(0).integers(1, 4, 1000)
    model = CalibratedModel(trained, "platt").calibrate(X[CALIB], Y[CALIB], weights)
    peer = CalibratedClassifierCV(FrozenEstimator(trained)).fit(X[CALIB], Y[CALIB], weights)
    np.testing.assert_allclose(model.predict_proba(X[TEST]), peer.predict_proba(X[TEST]), atol=1e-4)


@pytest.mark.parametrize("kind", [LogisticRegression, RandomForestClassifier, GaussianNB])
def test_raw_predictions_are_the_models_own_and_the_given_model_is_untouched(kind):
    given = kind()
    model = CalibratedModel(given).train(X[TRAIN], Y[TRAIN]).calibrate(X[CALIB], Y[CALIB])
    own = model.models_[0].predict_proba(X[TEST])
    np.testing.assert_allclose(model.predict_proba(X[TEST], calibrated=False), own, atol=1e-12)
    assert not hasattr(given, "classes_")
    assert model.score(X[TEST], Y[TEST]) == model.audit(X[TEST], Y[TEST])["accuracy"] > 0.75


def test_a_positive_class_that_sorts_first_keeps_columns_in_class_order():
    model = CalibratedModel(svm(), "platt", pos_label="fraud").fit(X[TRAIN], WORDS[TRAIN])
    plain = CalibratedModel(svm(), "platt").fit(X[TRAIN], Y[TRAIN])
    assert model.classes_.tolist() == ["fraud", "honest"]
    np.testing.assert_allclose(
        model.predict_proba(X[TEST])[:, 0], plain.predict_proba(X[TEST])[:, 1], atol=1e-4
    )
    assert (model.predict(X[TEST]) == WORDS[TEST]).mean() > 0.75


@pytest.mark.parametrize(
    "wrap",
    [
        pd.DataFrame,
        pl.DataFrame,
        sparse.csr_array,
        sparse.coo_matrix,
        sparse.dok_array,
        np.ndarray.tolist,
    ],
)
def test_kinds_of_feature_table(wrap):
    model = CalibratedModel(LogisticRegression(), "platt")
    expected = clone(model).fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST])
    found = model.fit(wrap(X[TRAIN]), Y[TRAIN], np.ones(1000)).predict_proba(wrap(X[TEST]))
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_works_inside_scikit_learns_tools():
    scores = cross_val_score(CalibratedModel(svm(), cv=2), X, Y, scoring="neg_brier_score", cv=2)
    assert (scores > -0.2).all()


def test_errors_name_the_cure():
    with pytest.raises(EvenoddsError, match="LinearRegression is not a supported classifier"):
        CalibratedModel(LinearRegression()).fit(X, Y)
    with pytest.raises(EvenoddsError, match="not trained. Call train"):
        CalibratedModel(svm()).calibrate(X, Y)
    with pytest.raises(EvenoddsError, match="not calibrated. Call calibrate"):
        CalibratedModel(svm()).train(X, Y).predict(X)
    with pytest.raises(EvenoddsError, match="not calibrated"):
        CalibratedModel(svm()).fit(X, Y).train(X, Y).predict(X)
    with pytest.raises(EvenoddsError, match="Use the same labels"):
        CalibratedModel(svm().fit(X, WORDS)).calibrate(X, Y)


def test_a_raw_audit_scores_the_positive_class_before_calibration():
    trained = LogisticRegression().fit(X, WORDS)
    model = CalibratedModel(trained, pos_label="fraud")
    assert model.audit(X, WORDS, calibrated=False)["auc"] > 0.8
    assert model.audit(X[Y == 1], WORDS[Y == 1], calibrated=False)["base_rate"] == 1
    assert (model.predict(X, calibrated=False) == trained.predict(X)).all()
    with pytest.raises(EvenoddsError, match="Use the same labels"):
        model.calibrate(X, WORDS).audit(X, Y)


@pytest.mark.parametrize("first", ["calibrate", "train", "fit"])
@pytest.mark.parametrize("by_assignment", [False, True])
def test_a_new_model_replaces_all_that_was_learnt(first, by_assignment):
    weak, strong = LogisticRegression().fit(X * 0, Y), LogisticRegression().fit(X, Y)
    model = getattr(CalibratedModel(weak, "platt"), first)(X, Y)
    if by_assignment:
        model.model = strong
    else:
        model.set_params(model=strong)
    with pytest.raises(EvenoddsError, match="not calibrated"):
        model.predict(X)
    assert model.calibrate(X, Y).models_ == [strong]


def test_a_new_setting_of_the_model_drops_its_trained_copy():
    model = CalibratedModel(LogisticRegression()).train(X, Y).set_params(model__C=1e-4)
    with pytest.raises(EvenoddsError, match="not trained"):
        model.calibrate(X, Y)


def test_a_failed_call_leaves_the_last_state_whole():
    model = CalibratedModel(svm(), "platt").fit(X, Y)
    before = model.predict(X)
    with pytest.raises(EvenoddsError, match="Use the same labels"):
        model.calibrate(X, WORDS)
    assert (model.predict(X) == before).all()


@pytest.mark.parametrize("pos_label", ["fraud", "honest", None])
def test_text_labels_inside_meta_estimators_that_recode_them(pos_label):
    model = CalibratedModel(LogisticRegression(), "platt", cv=2, pos_label=pos_label)
    chance = cross_val_predict(model, X, WORDS, cv=2, method="predict_proba")
    assert ((chance[:, 0] > 0.5) == Y).mean() > 0.75
    assert StackingClassifier([("ours", model)], cv=2).fit(X, WORDS).score(X, WORDS) > 0.75
    assert model.fit(X, WORDS).pos_label_ == (pos_label or "honest")


@pytest.mark.parametrize(
    ("kind", "method", "score_type"),
    [
        (LinearSVC, "auto", "margin"),
        (GaussianNB, "platt", "margin"),
        (GaussianNB, "sigmoid", "probability"),
        (GaussianNB, "temperature", "probability"),
        (LogisticRegression, "sigmoid", "margin"),
        (LogisticRegression, "histogram", "probability"),
    ],
)
def test_one_model_and_one_saved_calibrator_can_be_shipped(kind, method, score_type, tmp_path):
    model = CalibratedModel(kind(), method, ensemble=False, pos_label="fraud").fit(X, WORDS)
    model.calibrators_[0].save(tmp_path / "c.json")
    loaded, scores = Calibrator.load(tmp_path / "c.json"), model.predict_scores(X)[:, 0]
    assert model.score_type_ == loaded.score_type == score_type
    assert model.explain().startswith(f"The calibrator takes a {score_type}")
    assert (loaded.predict(scores) == model.predict_proba(X)[:, 0]).all()
    if score_type == "probability":
        np.testing.assert_allclose(scores, model.models_[0].predict_proba(X)[:, 0], atol=1e-12)


def test_a_pickle_of_0_2_0_keeps_the_scores_that_its_calibrator_was_fitted_to():
    """0.2.0 read the first class's probability off the margin, even for a hinge-like loss."""
    trained = SGDClassifier(loss="modified_huber", random_state=0).fit(X, WORDS)
    model = CalibratedModel(trained, "histogram", pos_label="fraud").calibrate(X, WORDS)
    names = ["model", "method", "cv", "pos_label", "fit_options", "classes_", "adapters_"]
    old = CalibratedModel.__new__(CalibratedModel)
    old.__setstate__({name: getattr(model, name) for name in [*names, "calibrators_"]})
    expected = model.calibrators_[0].predict(expit(-trained.decision_function(X)))
    assert (pickle.loads(pickle.dumps(old)).predict_proba(X)[:, 0] == expected).all()


def test_a_pickle_of_0_2_0_has_the_new_attributes():
    content = (Path(__file__).parent / "fixtures/pickles-0.2.0/trained.pickle").read_bytes()
    model = pickle.loads(content)
    assert (model.pos_label_, model.score_type_, model.models_) == ("bad", "margin", [model.model])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cv": 1}, "2 folds or more"),
        ({"cv": "kfold"}, "splitter"),
        ({"cv": 0.2}, "splitter"),
        ({"cv": []}, "no folds"),
        ({"cv": [([0, 1], [9999])]}, "positions"),
        ({"cv": "prefit"}, "not trained"),
        ({"method": "sigmod"}, "Did you mean 'sigmoid'"),
        ({"ensemble": "no"}, "True, False or 'auto'"),
        ({"score_type": "logit"}, "'margin'"),
        ({"validation_fraction": 10}, "share below 1"),
        ({"pos_label": "spam"}, "Pass one of those"),
        ({"model": LogisticRegression}, "The class LogisticRegression"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(EvenoddsError, match=message):
        CalibratedModel(**settings).fit(X, WORDS)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"y": Y[:-1]}, "lengths differ"),
        ({"y": np.arange(3000) / 7}, "continuous"),
        ({"y": np.where(Y, 1, np.nan)}, "without a label"),
        ({"y": pd.Series(WORDS).where(Y == 1)}, "without a label"),
        ({"y": Y * 0}, "one class"),
        ({"sample_weight": Y}, "one class"),
        ({"sample_weight": -Y}, "negative"),
        ({"groups": Y[:5]}, "groups has 5"),
    ],
)
def test_bad_rows(rows, message):
    with pytest.raises(EvenoddsError, match=message):
        CalibratedModel().fit(**{"X": X, "y": Y} | rows)
