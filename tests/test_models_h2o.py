"""H2O's models: their own predictions, and copies with every setting."""

import pickle

import h2o
import numpy as np
import pandas as pd
import polars as pl
import pytest
from classified import WEIGHTS, WORDS, X, Y, raw
from h2o.estimators import (
    H2OGeneralizedLinearEstimator as Linear,
    H2OGradientBoostingEstimator as Trees,
    H2ONaiveBayesEstimator,
    H2ORandomForestEstimator,
)
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.model_selection import ShuffleSplit

from evenodds import CalibratedModel, EvenoddsError
from evenodds.models._h2o.server import private_server

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")
slow = pytest.mark.slow

TABLE = pd.DataFrame(X.round(4), columns=list("abc")).assign(
    colour=np.where(X[:, 2] > 0, "red", "blue"),
    w=(WEIGHTS * 10).round(2),
    fold=np.arange(300) % 2,
    leak=Y,
)


@pytest.fixture(scope="module", autouse=True)
def server():
    with private_server():
        h2o.no_progress()
        yield


def frame_of(table, factors=()):
    frame = h2o.H2OFrame(table.assign(y=WORDS))
    for name in factors:
        frame[name] = frame[name].asfactor()
    return frame


def own(model, frame):
    return np.array(model.predict(frame)[:, 1:3].as_data_frame(use_pandas=False)[1:], float)


@pytest.mark.parametrize(
    ("make", "roles"),
    [
        (lambda: Linear(family="binomial", lambda_=0.05, interactions=["a", "b"]), {}),
        pytest.param(
            lambda: Trees(ntrees=3, seed=1, categorical_encoding="one_hot_explicit"),
            {"weights_column": "w"},
            marks=slow,
        ),
        pytest.param(
            lambda: Trees(ntrees=3, seed=1, sample_rate=0.6, monotone_constraints={"b": 1}),
            {"fold_column": "fold"},
            marks=slow,
        ),
        pytest.param(
            lambda: Linear(family="binomial", interaction_pairs=[("a", "colour")]),
            {"offset_column": "w"},
            marks=slow,
        ),
        pytest.param(lambda: H2ORandomForestEstimator(ntrees=3, seed=1), {}, marks=slow),
        pytest.param(lambda: H2ONaiveBayesEstimator(laplace=9), {}, marks=slow),
    ],
)
def test_a_model_is_never_altered_however_it_was_obtained(make, roles):
    frame, features = frame_of(TABLE), ["a", "b", "colour"]
    trained = make().train(features, "y", frame, **roles)
    expected = own(trained, frame)
    new_rows = TABLE[features + ["w"] * ("offset_column" in roles)]
    wrapped = CalibratedModel(trained, "platt", pos_label="bad").calibrate(new_rows, WORDS)
    assert_allclose(raw(wrapped, new_rows), expected, atol=1e-9)
    restored = pickle.loads(pickle.dumps(wrapped))
    assert_allclose(restored.predict_proba(new_rows), wrapped.predict_proba(new_rows))
    for given in (trained, restored.model):
        copy = clone(CalibratedModel(given)).train(TABLE.assign(y=WORDS), WORDS)
        assert_allclose(raw(copy, new_rows), expected, atol=1e-6)


def test_an_untrained_model_keeps_its_settings():
    settings = {"family": "binomial", "ignored_columns": ["leak", "w"]}
    given, frame = Linear(lambda_=0.5, **settings), frame_of(TABLE)
    model = clone(CalibratedModel(given)).set_params(model__lambda=0.05).train(TABLE, WORDS)
    expected = own(Linear(lambda_=0.05, **settings).train(y="y", training_frame=frame), frame)
    assert_allclose(raw(model, frame), expected, atol=1e-6)
    assert_allclose(raw(model, frame), expected, atol=1e-6)  # the user's frame is still whole
    assert (given.lambda_, given.ignored_columns) == (0.5, ["leak", "w"])
    with pytest.raises(EvenoddsError, match="ignored_columns names 'leak'"):
        CalibratedModel(given).train(X, Y)
    with pytest.raises(EvenoddsError, match="no fit option 'lamda'"):
        CalibratedModel(given).train(TABLE, Y, lamda=1)
    with pytest.raises(EvenoddsError, match="validation_frame cannot be trained again"):
        CalibratedModel(Trees(validation_frame=frame, stopping_rounds=2)).train(TABLE, Y)


@pytest.mark.parametrize("encoding", ["auto", pytest.param("one_hot_explicit", marks=slow)])
def test_times_flags_and_coded_categories_are_read_as_h2o_reads_them(encoding):
    moments = pd.Timestamp("2024-01-01") + pd.to_timedelta((X[:, 0] * 1e6).round(), "s")
    table = pd.DataFrame({"when": moments, "flag": X[:, 1] > 0, "code": (X[:, 1] > 1) * 7})
    frame = frame_of(table, factors=["code"])
    assert frame.types["when"] == "time"
    trees = Trees(ntrees=4, min_rows=2, seed=1, categorical_encoding=encoding)
    expected = own(trees.train(y="y", training_frame=frame), frame)
    for rows in (table, pl.from_pandas(table), table.astype({"when": str, "code": float})):
        assert_allclose(raw(CalibratedModel(trees), rows), expected, atol=1e-9)


@slow
def test_folds_of_an_h2o_frame_and_nothing_left_in_the_cluster():
    def keys():
        frames, models = (h2o.api(f"GET /3/{kind}")[kind.lower()] for kind in ("Frames", "Models"))
        return {each["frame_id"]["name"] for each in frames} | {
            m["model_id"]["name"] for m in models
        }

    frame = frame_of(TABLE[list("abc")])
    features, labels = frame[:, :3], frame["y"]
    _ = features.frame_id, labels.frame_id
    before = keys()
    splitter = ShuffleSplit(2, test_size=0.5, random_state=0)  # its rows come in no order
    model = CalibratedModel(Linear(family="binomial"), "platt", cv=splitter, ensemble=False)
    assert model.fit(features, labels, WEIGHTS).score(TABLE, WORDS) > 0.7
    with pytest.raises(EvenoddsError, match="lack the columns"):
        model.predict(X)
    assert keys() - before == {model.models_[0].model_id}


@slow
def test_a_dozen_classes_keep_their_order():
    labels = np.digitize(X[:, 0], np.quantile(X[:, 0], np.arange(1, 12) / 12)) * 5
    labels[7] = 7  # a class that some fold lacks
    table = pd.DataFrame({"a": X[:, 0].round(4)})
    model = CalibratedModel(Trees(ntrees=3, min_rows=2), "temperature", cv=2).fit(table, labels)
    assert model.score(table, labels) > 0.8

    frame = h2o.H2OFrame(table.assign(y=labels))
    frame["y"] = frame["y"].asfactor()
    trained = Trees(ntrees=3, min_rows=2).train(y="y", training_frame=frame)
    kept = labels != 7
    model = CalibratedModel(trained, "temperature").calibrate(table[kept], labels[kept])
    assert model.classes_.tolist() == sorted(set(labels))
    names, *rows = trained.predict(frame).as_data_frame(use_pandas=False)
    columns = [names.index(f"p{label}") for label in model.classes_]
    assert_allclose(raw(model, table), np.array(rows, float)[:, columns])
