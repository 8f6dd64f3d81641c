import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from evenodds import CalibratedModel, EvenoddsError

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
    own = model.adapters_[0].model.predict_proba(X[TEST])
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


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.DataFrame, sparse.csr_array, np.ndarray.tolist])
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
        CalibratedModel(LinearRegression())
    with pytest.raises(EvenoddsError, match="not trained. Call train"):
        CalibratedModel(svm()).calibrate(X, Y)
    with pytest.raises(EvenoddsError, match="not calibrated. Call calibrate"):
        CalibratedModel(svm()).train(X, Y).predict(X)
    with pytest.raises(EvenoddsError, match="not calibrated"):
        CalibratedModel(svm()).fit(X, Y).train(X, Y).predict(X)
    with pytest.raises(EvenoddsError, match="Use the same labels"):
        CalibratedModel(svm().fit(X, WORDS)).calibrate(X, Y)
    with pytest.raises(EvenoddsError, match="3 classes"):
        CalibratedModel(svm().fit(X, np.arange(3000) % 3)).predict_proba(X, calibrated=False)


@pytest.mark.parametrize(
    ("units", "activation"), [(1, "sigmoid"), (1, None), (2, "softmax"), (1, "layer")]
)
def test_keras_networks(units, activation):
    import keras

    keras.utils.set_random_seed(0)
    head = [keras.layers.Dense(units, activation=None if activation == "layer" else activation)]
    head += [keras.layers.Activation("sigmoid")] * (activation == "layer")
    network = keras.Sequential(
        [keras.Input((8,)), keras.layers.Dense(32, activation="relu"), *head]
    )
    model = CalibratedModel(network, fit_options={"epochs": 6}).train(X[TRAIN], Y[TRAIN])
    trained = model.adapters_[0].model
    own = trained.predict(X[TEST], verbose=0)[:, -1]
    own = 1 / (1 + np.exp(-own)) if activation is None else own
    np.testing.assert_allclose(model.predict_proba(X[TEST], calibrated=False)[:, 1], own, atol=1e-5)

    wrapped = CalibratedModel(trained, pos_label="fraud").calibrate(X[CALIB], WORDS[CALIB])
    assert wrapped.audit(X[TEST], WORDS[TEST])["auc"] > 0.8
    assert np.abs(model.adapters_[0].predict(X[TEST] * 100).log_odds).max() > 40  # not saturated


def test_h2o_estimators_trained_or_not():
    import h2o
    from h2o.estimators import H2OGeneralizedLinearEstimator

    from evenodds.models._h2o.server import private_server

    table = pd.DataFrame(X).add_prefix("x").assign(colour=np.where(X[:, 0] > 0, "red", "blue"))
    with private_server():
        glm = H2OGeneralizedLinearEstimator(family="binomial", lambda_=0)
        model = CalibratedModel(glm, "platt", cv=2).fit(X[TRAIN], Y[TRAIN], np.arange(1000) % 2 + 1)
        assert model.audit(X[TEST], Y[TEST])["auc"] > 0.8

        frame = h2o.H2OFrame(table.assign(y=WORDS))
        glm.train(y="y", training_frame=frame[TRAIN, :])
        own = np.array(
            glm.predict(frame[TEST, :])["fraud"].as_data_frame(use_pandas=False)[1:], float
        )
        wrapped = CalibratedModel(glm, pos_label="fraud").calibrate(table[CALIB], WORDS[CALIB])
        for rows in (table[TEST], frame[TEST, :]):
            raw = wrapped.predict_proba(rows, calibrated=False)[:, 0]
            np.testing.assert_allclose(raw, own.ravel(), atol=1e-9)
        refitted = CalibratedModel(glm, cv=2, pos_label="fraud").fit(
            frame[TRAIN, :-1], frame[TRAIN, "y"]
        )
        assert refitted.score(table[TEST], WORDS[TEST]) > 0.75
        with pytest.raises(EvenoddsError, match="lack the columns"):
            wrapped.predict(X[TEST])
