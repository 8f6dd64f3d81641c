"""The default folds on rows that are sorted by date or by subject, and on rows that are not."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from evenodds import CalibratedModel, EvenoddsError
from evenodds.models._runs import has_sorted_column

TREES = LGBMClassifier(n_estimators=20, learning_rate=0.2, num_leaves=8, n_jobs=1, verbose=-1)


def dated(seed, rows=1000, level=0):
    rng = np.random.default_rng(seed)
    features = np.column_stack([np.sort(rng.integers(0, 100, rows)), rng.normal(size=(rows, 2))])
    return features, rng.random(rows) < expit(level - 2 + features @ [0.04, 1.5, -1])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ensemble", [True, False])
def test_rows_sorted_by_date_stop_with_the_splitters_to_pass(seed, ensemble):
    with pytest.raises(EvenoddsError, match="shuffle=True.*TimeSeriesSplit.*GroupKFold"):
        CalibratedModel(TREES, "platt", ensemble=ensemble).fit(*dated(seed))


def test_a_named_splitter_is_obeyed_and_shows_the_harm():
    features, labels = dated(1, 4000)
    in_order, shuffled = (
        log_loss(
            labels, CalibratedModel(TREES, "platt", cv=cv).fit(*dated(0)).predict_proba(features)
        )
        for cv in (StratifiedKFold(), StratifiedKFold(shuffle=True, random_state=0))
    )
    assert in_order > 1.2 * shuffled


def test_rows_sorted_by_subject_stop_until_the_subjects_are_named():
    rng, subjects = np.random.default_rng(0), np.arange(1000) // 20
    traits = rng.normal(size=(50, 3))
    features = traits[subjects] + rng.normal(0, 0.05, (1000, 3))
    labels = rng.random(1000) < expit(traits[:, 0] + rng.normal(0, 2, 50))[subjects]
    model = CalibratedModel(KNeighborsClassifier(), "platt")
    with pytest.raises(EvenoddsError, match="groups=subjects"):
        model.fit(features, labels)
    assert len(model.fit(features, labels, groups=subjects).models_) == 5


@pytest.mark.parametrize("draws", [12, pytest.param(600, marks=pytest.mark.slow)])
@pytest.mark.filterwarnings("error:The scores run the wrong way")
def test_rows_in_a_random_order_or_sorted_by_label_are_let_through(draws):
    """An unsteady model's folds differ from each other, which is no sign of an order."""
    for seed in range(draws):
        features, labels = dated(seed, *[(60, 0), (400, 0), (2000, -4)][seed % 3])
        order = np.random.default_rng(seed).permutation(len(labels))
        if seed % 2:
            order = order[np.argsort(labels[order], kind="stable")]
        unsteady = SGDClassifier(max_iter=2, tol=None, random_state=seed)
        model = CalibratedModel(unsteady if seed % 4 < 2 else TREES, "platt")
        assert len(model.fit(features[order], labels[order]).models_) == 5


def test_a_small_sorted_table_is_fitted_with_a_warning():
    features, kinds = load_iris(return_X_y=True)
    with pytest.warns(UserWarning, match="rows are sorted"):
        model = CalibratedModel(GaussianNB(), "sigmoid").fit(features, kinds == 2)
    assert model.score(features, kinds == 2) > 0.9


def test_explain_says_when_the_models_margin_is_the_other_classs():
    features, labels = dated(0)
    for positive, is_turned in (("churn", True), ("stay", False)):
        words = np.where(labels, "churn", "stay")
        model = CalibratedModel(clone(TREES).fit(features, words), pos_label=positive)
        assert ("minus its margin" in model.calibrate(features, words).explain()) == is_turned
        raw = model.models_[0].predict(features, raw_score=True)
        np.testing.assert_allclose(model.predict_scores(features)[:, 0], -raw if is_turned else raw)


def test_an_order_that_does_no_harm_is_let_through():
    features, labels = load_breast_cancer(return_X_y=True)
    numbered = np.column_stack([features, np.arange(len(labels))])
    assert has_sorted_column(numbered, labels == 1)
    assert (
        CalibratedModel(GaussianNB(), "platt").fit(numbered, labels).score(numbered, labels) > 0.9
    )


@pytest.mark.parametrize(
    "wrap",
    [
        sparse.csr_array,
        np.ndarray.tolist,
        pl.DataFrame,
        lambda rows: pd.DataFrame({"day": pd.to_datetime(rows[:, 0], unit="D"), "x": rows[:, 1]}),
        lambda rows: pd.DataFrame({"month": [f"m{day // 20}" for day in rows[:, 0]], "gap": None}),
    ],
)
def test_a_sorted_column_is_found_in_any_table(wrap):
    features, labels = dated(0)
    assert has_sorted_column(wrap(features), labels)
    assert not has_sorted_column(wrap(np.random.default_rng(0).permutation(features)), labels)
