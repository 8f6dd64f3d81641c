"""LightGBM, XGBoost and CatBoost, as estimators and as trained boosters."""

import pickle
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import sklearn
import xgboost
import yaml
from classified import WEIGHTS, WORDS, X, Y, raw
from imblearn.pipeline import make_pipeline as resampling
from imblearn.under_sampling import RandomUnderSampler
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from evenodds import CalibratedModel, EvenoddsError
from evenodds.models import adapter_class
from evenodds.models._splits import validation_split

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

TABLE = pd.DataFrame(X, columns=["a a", "b", "c"]).assign(
    kind=pd.Categorical(np.where(X[:, 0] > 0, "up", "down"))
)
QUIET_CATBOOST = {"thread_count": 1, "verbose": 0, "allow_writing_files": False, "depth": 3}


def light(trees=6, **settings):
    return lightgbm.LGBMClassifier(n_estimators=trees, n_jobs=1, verbose=-1, **settings)


def extreme(trees=6, **settings):
    return xgboost.XGBClassifier(n_estimators=trees, n_jobs=1, enable_categorical=True, **settings)


def cat(trees=6, **settings):
    return catboost.CatBoostClassifier(iterations=trees, **QUIET_CATBOOST, **settings)


def logistic_loss(labels, margins, sample_weight=None):
    return expit(margins) - labels, expit(margins) * expit(-margins)


def native_loss(margins, data):
    return logistic_loss(data.get_label(), margins)


class CatLoss:
    def calc_ders_range(self, margins, labels, weights):
        first, second = logistic_loss(np.array(list(labels)), np.array(list(margins)))
        return list(zip(-first, -second, strict=True))


ESTIMATORS = {
    "lightgbm": lambda: light(subsample=0.5, subsample_freq=1, random_state=3),
    "lightgbm with a steeper link": lambda: light(sigmoid=2.0),
    "xgboost": lambda: extreme(subsample=0.5, random_state=3),
    "xgboost with its own loss": lambda: extreme(objective=logistic_loss),
    "catboost": lambda: cat(cat_features=["kind"], random_seed=3),
    "catboost in a pipeline": lambda: make_pipeline(
        FunctionTransformer(), cat(cat_features=["kind"])
    ),
}


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("pos_label", [0, 1])
def test_an_estimator_is_never_altered(name, pos_label):
    given, own = ESTIMATORS[name](), ESTIMATORS[name]().fit(TABLE, Y)
    copy = clone(CalibratedModel(given, pos_label=pos_label)).train(TABLE, Y)
    wrapped = CalibratedModel(own, "platt", pos_label=pos_label).calibrate(TABLE, Y)
    for model in (copy, wrapped, pickle.loads(pickle.dumps(wrapped))):
        assert_allclose(raw(model, TABLE), own.predict_proba(TABLE), atol=1e-7)
    with pytest.raises(EvenoddsError, match="not trained"):
        CalibratedModel(given).calibrate(TABLE, Y)


@pytest.mark.parametrize("make", [light, extreme, cat])
def test_the_probabilities_are_scikit_learns_and_labels_may_be_text(make):
    ours = CalibratedModel(make(), "sigmoid", cv=2).fit(X, WORDS, WEIGHTS)
    theirs = CalibratedClassifierCV(make(), cv=2).fit(X, 1 - Y, WEIGHTS)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4)


@pytest.mark.filterwarnings("ignore:Failed to import numba")
@pytest.mark.parametrize(
    ("given", "margins"),
    [
        (light(objective=logistic_loss), lambda model: model.predict(X, raw_score=True)),
        (extreme(objective="binary:logitraw"), lambda model: model.predict_proba(X)[:, 1]),
        (
            make_pipeline(FunctionTransformer(), extreme(objective="binary:logitraw")),
            lambda model: model.predict_proba(X)[:, 1],
        ),
        (
            cat(2, loss_function=CatLoss(), eval_metric="Logloss"),
            lambda model: model.predict(X, prediction_type="RawFormulaVal"),
        ),
    ],
)
def test_custom_losses(given, margins):
    model = CalibratedModel(given, "platt", cv=2, ensemble=False).fit(X, Y)
    assert_allclose(raw(model, X)[:, 1], expit(margins(model.models_[0])), atol=1e-7)
    assert model.score(X, Y) > 0.7


def light_booster(**settings):
    booster = lightgbm.train({"verbose": -1, "n_jobs": 1} | settings, lightgbm.Dataset(TABLE, Y), 6)
    return booster, booster.predict(TABLE)


def extreme_booster(loss=None, **settings):
    matrix = xgboost.DMatrix(TABLE, Y, enable_categorical=True)
    booster = xgboost.train({"nthread": 1} | settings, matrix, 6, obj=loss)
    return booster, booster.predict(matrix)


def cat_booster():
    pool = catboost.Pool(TABLE, Y, cat_features=["kind"])
    booster = catboost.train(pool, QUIET_CATBOOST | {"loss_function": "Logloss"}, iterations=6)
    return booster, booster.predict(TABLE, prediction_type="Probability")


@pytest.mark.parametrize(
    ("make", "link"),
    [
        (lambda: light_booster(objective="binary", sigmoid=2), None),
        (lambda: light_booster(objective="multiclass", num_class=2), None),
        (lambda: light_booster(objective=native_loss), expit),
        (lambda: extreme_booster(objective="binary:logistic"), None),
        (lambda: extreme_booster(objective="multi:softprob", num_class=2), None),
        (lambda: extreme_booster(objective="binary:logitraw"), expit),
        (lambda: extreme_booster(native_loss), expit),
        (cat_booster, None),
    ],
)
def test_native_boosters(make, link):
    booster, own = make()
    own = own.reshape(300, -1)[:, -1]
    for pos_label in (0, 1):
        model = clone(CalibratedModel(booster, "platt", cv="prefit", pos_label=pos_label))
        assert_allclose(
            raw(model.fit(TABLE, Y), TABLE)[:, 1], link(own) if link else own, atol=1e-6
        )
        assert model.score_type_ == "margin"
        assert model.score(TABLE, Y) > 0.7
    with pytest.raises(EvenoddsError, match="cannot be trained again.*calibrate"):
        CalibratedModel(booster).fit(TABLE, Y)


def test_lightgbm_is_not_given_columns_in_another_order():
    table, swapped = TABLE.iloc[:, :3], TABLE.iloc[:, [1, 0, 2]]
    trained = light().fit(table, Y)
    for given in (trained, trained.booster_):
        with pytest.raises(EvenoddsError, match="same order"):
            CalibratedModel(given).calibrate(swapped, Y)
    with pytest.raises(EvenoddsError, match="same order"):
        CalibratedModel(light(), "platt", cv=2).fit(table, Y).predict(swapped)


def trees_in(model):
    if hasattr(model, "tree_count_"):
        return model.tree_count_
    return model.best_iteration_ if hasattr(model, "booster_") else model.best_iteration + 1


def stopping(make):
    return make(300, learning_rate=0.3, early_stopping_rounds=3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [light, extreme, cat])
@pytest.mark.parametrize("weights", [None, WEIGHTS * 4], ids=["plain", "weighted"])
def test_early_stopping_inside_each_fold(make, weights, capfd):
    given = stopping(make)
    if make is cat:
        given.set_params(cat_features=["kind"])
    model = CalibratedModel(given, "platt", cv=2).fit(TABLE, WORDS, weights)
    assert all(1 <= trees_in(copy) < 60 for copy in model.models_)
    assert model.score(TABLE, WORDS) > 0.7
    assert capfd.readouterr() == ("", "")


def test_the_rows_to_stop_by_are_neither_trained_nor_calibrated_on():
    seen = []

    class Spy(xgboost.XGBClassifier):
        def fit(self, X, y, **options):  # noqa: N803
            seen.append((X[:, 0], options["eval_set"][0][0][:, 0], options["base_margin"]))
            return super().fit(X, y, **options)

    rows, splitter = np.column_stack([np.arange(300), X]), TimeSeriesSplit(2)
    model = CalibratedModel(
        Spy(early_stopping_rounds=2, n_jobs=1), cv=splitter, validation_fraction=0.2
    )
    model.fit(rows, Y, base_margin=np.arange(300) / 1e4)
    for (trained, stopped, offsets), (training, _) in zip(seen, splitter.split(X), strict=True):
        assert [*trained, *stopped] == list(training)
        assert len(stopped) == len(training) / 5
        assert (offsets == trained / 1e4).all()
    groups = np.arange(300) % 30
    training, held_out = validation_split(Y, 0.1, groups, forward=False)
    assert not set(groups[training]) & set(groups[held_out])


@pytest.mark.parametrize("routing", [False, True])
def test_early_stopping_inside_pipelines_and_searches(routing):
    bare = CalibratedModel(stopping(extreme)).train(-X, Y)
    with sklearn.config_context(enable_metadata_routing=routing):
        piped = make_pipeline(FunctionTransformer(np.negative), stopping(extreme))
        assert (raw(CalibratedModel(piped).train(X, Y), X) == raw(bare, -X)).all()
        search = GridSearchCV(stopping(extreme), {"max_depth": [6]}, cv=2)
        assert (raw(CalibratedModel(search).train(-X, Y), -X) == raw(bare, -X)).all()
        sampled = resampling(RandomUnderSampler(random_state=0), stopping(light))
        assert trees_in(CalibratedModel(sampled).train(X, Y).models_[0][-1]) < 60


def test_early_stopping_by_a_callback_or_by_the_users_rows():
    callbacks = [lightgbm.early_stopping(3, verbose=False)]
    model = CalibratedModel(light(300), "platt", cv=2).fit(X, Y, callbacks=callbacks)
    assert all(1 <= trees_in(copy) < 100 for copy in model.models_)
    options = {"eval_set": [(X[200:], Y[200:])], "verbose": False}
    own = stopping(extreme).fit(X[:200], Y[:200], **options)
    copy = CalibratedModel(stopping(extreme)).train(X[:200], Y[:200], **options)
    assert_allclose(raw(copy, X), own.predict_proba(X), atol=1e-7)
    words = np.array(["ham", "spam"])[Y]
    copy.train(X[:200], words[:200], eval_set=[(X[200:], words[200:])], verbose=False)
    assert_allclose(raw(copy, X), own.predict_proba(X), atol=1e-7)


def test_the_model_file_for_lightgbm_is_repeatable_and_quiet(capfd, tmp_path):
    settings = yaml.safe_load((Path(__file__).parents[1] / "conf/model/lightgbm.yaml").read_text())
    kind, found = adapter_class(settings["library"]), []
    for _ in range(2):
        adapter = kind.build(settings | {"fit": {}}, 0)
        adapter.fit(X, Y, None, print)
        adapter.save(tmp_path)
        found.append(np.array(kind.load(tmp_path).predict(X)))
    assert found[0].tobytes() == found[1].tobytes()
    assert_allclose(found[0][0], expit(found[0][1]))
    assert capfd.readouterr() == ("", "")
