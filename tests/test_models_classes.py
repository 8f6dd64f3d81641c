"""`CalibratedModel` with three or more classes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from classified import ANIMALS, KINDS, LOGITS, RARE, WEIGHTS, X, raw
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits, load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC

from evenodds import CalibratedModel, Calibrator, EvenoddsError

pytestmark = pytest.mark.filterwarnings("error")

NEW = np.random.default_rng(1).normal(size=(50, 3))
FOREST = RandomForestClassifier(5, max_depth=4, random_state=0)


def check_probabilities(model, count=4):
    p = model.predict_proba(NEW)
    assert p.shape == (50, count)
    assert_allclose(p.sum(axis=1), 1)
    assert (model.predict(NEW) == model.classes_[p.argmax(axis=1)]).all()


@pytest.mark.parametrize("method", ["sigmoid", "isotonic", "temperature"])
@pytest.mark.parametrize(
    ("model", "ensemble", "weights"),
    [(LinearSVC(), True, WEIGHTS), (FOREST, True, None), (GaussianNB(), False, WEIGHTS)],
)
def test_scikit_learns_methods_give_its_probabilities(method, model, ensemble, weights):
    ours = CalibratedModel(model, method, cv=3, ensemble=ensemble).fit(X, ANIMALS, weights)
    theirs = CalibratedClassifierCV(model, method=method, cv=3, ensemble=ensemble)
    theirs.fit(X, ANIMALS, weights)
    assert_allclose(ours.predict_proba(NEW), theirs.predict_proba(NEW), atol=2e-5)
    assert (ours.classes_ == theirs.classes_).all()


@pytest.mark.filterwarnings("ignore:.*class")
@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_folds_that_lack_a_class_are_as_in_scikit_learn(method):
    cv = list(KFold(3).split(X))
    ours = CalibratedModel(LinearSVC(), method, cv=cv).fit(X, RARE)
    theirs = CalibratedClassifierCV(LinearSVC(), method=method, cv=cv).fit(X, RARE)
    assert_allclose(ours.predict_proba(NEW), theirs.predict_proba(NEW), atol=2e-5)


@pytest.mark.parametrize(
    ("model", "method", "ensemble"),
    [
        (LinearSVC(), "auto", True),
        (FOREST, "auto", False),
        (LinearSVC(), "temperature", True),
        (GaussianNB(), "matrix", False),
        (FOREST, "platt", True),
    ],
)
def test_a_class_of_one_row_gets_a_small_probability(model, method, ensemble):
    fitted = CalibratedModel(model, method, ensemble=ensemble).fit(X, RARE)
    check_probabilities(fitted, 5)
    assert 0 < fitted.predict_proba(NEW)[:, 1].mean() < 0.06
    assert fitted.score(X, RARE) > 0.6


def test_a_fold_may_train_on_two_classes_of_three():
    features, labels = load_iris(return_X_y=True)
    mixed = np.random.default_rng(0).permutation(150)
    cv = [(np.arange(100), mixed[:75]), (mixed[:75], mixed[75:])]
    model = CalibratedModel(LinearSVC(), "vector", cv=cv).fit(features, labels)
    assert (
        model.predict_scores(features)[:, 0].argmax(axis=1)[:100].tolist() == labels[:100].tolist()
    )
    assert model.calibrate(features, labels).predict_proba(features).shape == (150, 3)


def test_calibration_mends_an_overconfident_model_and_ships_as_a_file(tmp_path):
    model = CalibratedModel(lambda rows: 3 * rows).calibrate(LOGITS[:200], ANIMALS[:200])
    before, after = (model.audit(LOGITS[200:], ANIMALS[200:], calibrated=c) for c in (False, True))
    assert after["log_loss"] < log_loss(KINDS[200:], softmax(LOGITS[200:], axis=1)) + 0.05
    assert before["log_loss"] > after["log_loss"] + 0.1
    assert (model.score_type_, model.pos_label_) == ("margin", None)
    assert "for each of 4 classes" in model.explain()
    model.calibrators_[0].save(tmp_path / "c.json")
    loaded = Calibrator.load(tmp_path / "c.json")
    assert (loaded.predict(model.predict_scores(LOGITS)[:, 0]) == model.predict_proba(LOGITS)).all()
    assert loaded.classes_.tolist() == ["ant", "bee", "cat", "dog"]


@pytest.mark.parametrize("kept", [[0, 2, 3], [1, 3]])
def test_calibration_rows_may_lack_classes(kept):
    rows, trained = np.isin(KINDS, kept), LogisticRegression().fit(X, ANIMALS)
    frozen = CalibratedModel(FrozenEstimator(trained), "temperature").fit(X[rows], ANIMALS[rows])
    assert frozen.classes_.tolist() == ["ant", "bee", "cat", "dog"]
    nameless = CalibratedModel(trained.decision_function, "temperature")
    nameless.calibrate(X[rows], KINDS[rows])
    assert_allclose(nameless.predict_proba(NEW), frozen.predict_proba(NEW))
    assert frozen.audit(X[rows], ANIMALS[rows]).classes == ("ant", "bee", "cat", "dog")


def test_a_function_may_give_logits_probabilities_or_a_sigmoid_for_each_class():
    chances = softmax(LOGITS, axis=1)
    assert_allclose(raw(CalibratedModel(np.asarray), LOGITS), chances)
    assert_allclose(raw(CalibratedModel(np.asarray), chances), chances)
    assert_allclose(
        raw(CalibratedModel(expit), LOGITS) * expit(LOGITS).sum(1)[:, None], expit(LOGITS)
    )
    assert CalibratedModel(np.asarray).audit(LOGITS, ANIMALS, calibrated=False)["accuracy"] > 0.6


def test_options_work_as_for_two_classes():
    table, groups = pd.DataFrame(X, columns=list("abc")), np.arange(300) % 30
    model = CalibratedModel(LogisticRegression(), "vector").fit(table, ANIMALS, groups=groups)
    twin = pickle.loads(pickle.dumps(model))
    assert (twin.predict_proba(table) == model.predict_proba(table)).all()
    assert model.predict_scores(table).shape == (300, 5, 4)
    forward = CalibratedModel(LinearSVC(), "vector", cv=TimeSeriesSplit(3), ensemble=False)
    check_probabilities(forward.fit(X, ANIMALS))
    kernel = CalibratedModel(SVC(kernel="precomputed"), "vector", cv=2).fit(X @ X.T, KINDS)
    linear = CalibratedModel(SVC(kernel="linear"), "vector", cv=2).fit(X, KINDS)
    assert_allclose(kernel.predict_proba(NEW @ X.T), linear.predict_proba(NEW), atol=1e-3)
    grid = {"method": ["sigmoid", "matrix"]}
    search = GridSearchCV(CalibratedModel(GaussianNB(), cv=2), grid, scoring="neg_log_loss", cv=2)
    assert search.fit(X, ANIMALS).best_score_ > -1


def test_sorted_rows_are_refused_where_the_folds_matter():
    rng = np.random.default_rng(0)
    dates = np.sort(rng.uniform(size=(900, 1)), axis=0)
    labels = (dates[:, 0] * 12).astype(int) % 3
    with pytest.raises(EvenoddsError, match="rows are sorted"):
        CalibratedModel(KNeighborsClassifier(), "vector").fit(dates, labels)
    CalibratedModel(GaussianNB(), "vector").fit(*load_iris(return_X_y=True))  # sorted by label only
    CalibratedModel(KNeighborsClassifier(), "vector").fit(
        *load_digits(return_X_y=True)
    )  # by writer


def test_a_slight_harm_of_sorted_rows_does_not_stop_the_fit():
    features, digits = load_digits(return_X_y=True)
    model = CalibratedModel(GaussianNB(), "vector")
    with pytest.warns(UserWarning, match="rows are sorted"):
        scores = cross_val_score(model, features, digits, cv=3, error_score="raise")
    assert scores.min() > 0.7


def test_calibrators_against_the_rest_say_how_to_get_one_file(tmp_path):
    (calibrator,) = (
        CalibratedModel(GaussianNB(), "sigmoid", ensemble=False).fit(X, KINDS).calibrators_
    )
    with pytest.raises(EvenoddsError, match="'platt' or 'ovr_isotonic'"):
        calibrator.save(tmp_path / "c.json")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CalibratedModel(pos_label="ant").fit(X, ANIMALS), "none is the positive"),
        (lambda: CalibratedModel(method="matrix").fit(X, KINDS > 1), "three or more classes"),
        (lambda: CalibratedModel().fit(X, X[:, 0]), "continuous"),
        (lambda: CalibratedModel().fit(X, np.eye(4)[KINDS]), "argmax"),
        (lambda: CalibratedModel(SVC(decision_function_shape="ovo")).fit(X, KINDS % 3), "pairs"),
        (lambda: CalibratedModel(LinearSVC().fit(X, ANIMALS)).calibrate(X, RARE), "same labels"),
        (lambda: CalibratedModel(LinearSVC().fit(X, KINDS > 1)).calibrate(X, KINDS), "two classes"),
        (lambda: CalibratedModel(np.asarray).calibrate(LOGITS, RARE), "5 values.*0 to 3"),
        (lambda: CalibratedModel(np.fliplr).calibrate(LOGITS, ANIMALS), "another order"),
        (lambda: CalibratedModel(np.asarray).calibrate(LOGITS * np.nan, KINDS), "NaN"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(EvenoddsError, match=message):
        call()


def boosted(library):
    module = pytest.importorskip(library)
    if library == "lightgbm":
        return module.LGBMClassifier(n_estimators=60, early_stopping_rounds=2, n_jobs=1, verbose=-1)
    if library == "xgboost":
        return module.XGBClassifier(n_estimators=60, early_stopping_rounds=2, n_jobs=1)
    options = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    return module.CatBoostClassifier(60, 0.5, 2, early_stopping_rounds=2, **options)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "catboost"])
def test_boosted_trees_stop_early_with_a_rare_class(library):
    model = CalibratedModel(boosted(library), "vector", cv=2).fit(X, RARE, WEIGHTS)
    check_probabilities(model, 5)
    assert model.score(X, RARE) > 0.6


def booster(library, objective):
    """A trained booster, and its own prediction."""
    module = pytest.importorskip(library)
    if library == "catboost":
        options = {"iterations": 5, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
        trees = module.CatBoost({"loss_function": objective} | options).fit(X, KINDS)
        return trees, trees.predict(X, prediction_type="Probability")
    settings = {"objective": objective, "num_class": 4, "nthread": 1}
    if library == "lightgbm":
        trees = module.train(settings | {"verbose": -1}, module.Dataset(X, KINDS), 5)
        return trees, trees.predict(X)
    trees = module.train(settings, module.DMatrix(X, KINDS), 5)
    return trees, softmax(trees.predict(module.DMatrix(X), output_margin=True), axis=1)


@pytest.mark.parametrize(
    ("library", "objective"),
    [
        ("lightgbm", "multiclass"),
        ("lightgbm", "multiclassova"),
        ("xgboost", "multi:softprob"),
        ("xgboost", "multi:softmax"),
        ("catboost", "MultiClass"),
        ("catboost", "MultiClassOneVsAll"),
    ],
)
def test_trained_boosters(library, objective):
    trees, own = booster(library, objective)
    model = CalibratedModel(trees, "vector").calibrate(X, KINDS)
    assert_allclose(raw(model, X), own / own.sum(axis=1, keepdims=True), atol=1e-6)
    assert model.score_type_ == "margin"
    check_probabilities(model)


@pytest.mark.slow
@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize(
    ("activation", "loss"),
    [("softmax", "categorical_crossentropy"), (None, None), ("sigmoid", "binary_crossentropy")],
)
def test_keras_networks(activation, loss):
    import keras

    keras.utils.set_random_seed(0)
    network = keras.Sequential([keras.Input((3,)), keras.layers.Dense(5, activation)])
    if loss:
        network.compile(keras.optimizers.Adam(0.05), loss)
    model = CalibratedModel(network, "matrix", cv=2).fit(X, RARE, epochs=5)
    check_probabilities(model, 5)
    assert model.score_type_ == "margin"
    assert not loss or model.score(X, RARE) > 0.5  # the default optimiser needs more epochs
    own = model.models_[0].predict(X, verbose=0)
    own = own / own.sum(axis=1, keepdims=True) if activation else softmax(own, axis=1)
    assert_allclose(softmax(model.predict_scores(X)[:, 0], axis=1), own, atol=1e-5)
    with pytest.raises(EvenoddsError, match="5 outputs for each row, but y holds 4 classes"):
        model.fit(X, ANIMALS)


@pytest.mark.parametrize("last", ["Identity", "Softmax", "LogSoftmax"])
def test_torch_modules(last):
    torch = pytest.importorskip("torch")
    layer = torch.nn.Linear(4, 4, bias=False)
    layer.weight.data = torch.eye(4)
    module = torch.nn.Sequential(layer, getattr(torch.nn, last)(dim=1))
    model = CalibratedModel(module).calibrate(LOGITS, torch.tensor(KINDS))
    assert_allclose(raw(model, LOGITS), softmax(LOGITS, axis=1), atol=1e-6)
    assert model.predict_proba(LOGITS[:1]).shape == (1, 4)
