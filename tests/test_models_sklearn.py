"""`CalibratedModel` beside scikit-learn's `CalibratedClassifierCV`, and around its estimators."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from classified import MARGIN, WEIGHTS, WORDS, X, Y, raw
from imblearn.pipeline import make_pipeline as resampling
from imblearn.under_sampling import RandomUnderSampler
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit
from sklearn import discriminant_analysis, ensemble, linear_model, model_selection as selection
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from evenodds import CalibratedModel, EvenoddsError

GROUPS = np.arange(300) % 30
FOREST = ensemble.RandomForestClassifier(4, max_depth=5, random_state=0)
MODELS = [
    LogisticRegression(),
    linear_model.SGDClassifier(loss="modified_huber", random_state=0),
    SVC(probability=True, random_state=0),
    ensemble.BaggingClassifier(LogisticRegression(), 3, random_state=0),
    ensemble.AdaBoostClassifier(n_estimators=4, random_state=0),
    ensemble.GradientBoostingClassifier(loss="exponential", n_estimators=4, random_state=0),
    ensemble.HistGradientBoostingClassifier(max_iter=4, random_state=0),
    ensemble.VotingClassifier([("a", GaussianNB()), ("b", LogisticRegression())], voting="soft"),
    ensemble.StackingClassifier([("a", GaussianNB())], cv=2),
    FOREST,
    DecisionTreeClassifier(random_state=0),
    GaussianNB(),
    BernoulliNB(),
    KNeighborsClassifier(),
    discriminant_analysis.QuadraticDiscriminantAnalysis(),
    MLPClassifier([4], max_iter=5, random_state=0),
    DummyClassifier(),
    make_pipeline(StandardScaler(), LogisticRegression()),
    selection.GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2),
    resampling(RandomUnderSampler(random_state=0), LogisticRegression()),
]


def assert_same(ours, theirs, features=X):
    assert_allclose(ours.predict_proba(features), theirs.predict_proba(features), atol=1e-6)


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore:Stochastic Optimizer")
@pytest.mark.parametrize("given", MODELS, ids=lambda model: type(model).__name__)
def test_a_model_is_never_altered(given):
    own, before = clone(given).fit(X, WORDS), pickle.dumps(given)
    for pos_label in ("bad", "good"):
        trained = CalibratedModel(given, pos_label=pos_label).train(X, WORDS)
        wrapped = CalibratedModel(own, "platt", pos_label=pos_label)
        assert_allclose(raw(trained, X), own.predict_proba(X), atol=1e-12)
        assert_allclose(raw(wrapped, X), own.predict_proba(X), atol=1e-12)
        assert_allclose(raw(wrapped.calibrate(X, WORDS), X), own.predict_proba(X), atol=1e-12)
    assert pickle.dumps(given) == before


@pytest.mark.parametrize(
    "given", [LinearSVC(), GaussianNB(), FOREST], ids=["svm", "bayes", "forest"]
)
@pytest.mark.parametrize("method", ["sigmoid", "isotonic", "temperature"])
@pytest.mark.parametrize("is_ensemble", [True, False])
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_the_probabilities_are_scikit_learns(given, method, is_ensemble, weights):
    settings = {"method": method, "cv": 3, "ensemble": is_ensemble}
    theirs = CalibratedClassifierCV(given, **settings).fit(X, Y, weights)
    assert_same(CalibratedModel(given, **settings).fit(X, Y, weights), theirs)


@pytest.mark.parametrize(
    "cv",
    [
        None,
        selection.KFold(3, shuffle=True, random_state=0),
        selection.TimeSeriesSplit(3),
        selection.ShuffleSplit(2, test_size=0.3, random_state=0),
        selection.RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
        selection.PredefinedSplit(np.arange(300) % 3 - 1),
        [(np.arange(200), np.arange(200, 300))],
        [(GROUPS < 20, GROUPS >= 20)],
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_any_splitter(cv):
    theirs = CalibratedClassifierCV(cv=cv).fit(X, WORDS)
    assert_same(CalibratedModel(method="sigmoid", cv=cv, pos_label="bad").fit(X, WORDS), theirs)
    assert CalibratedModel(cv=cv, ensemble=False).fit(X, WORDS).score(X, WORDS) > 0.7


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    ("cv", "meant"),
    [(selection.GroupKFold(3), selection.GroupKFold(3)), (3, selection.StratifiedGroupKFold(3))],
)
def test_groups_stay_in_one_fold(cv, meant, routing):
    theirs = CalibratedClassifierCV(cv=list(meant.split(X, Y, GROUPS))).fit(X, Y)
    with sklearn.config_context(enable_metadata_routing=routing):
        assert_same(CalibratedModel(method="sigmoid", cv=cv).fit(X, Y, groups=GROUPS), theirs)


def test_the_default_folds_are_fewer_for_few_groups_or_rare_rows():
    assert len(CalibratedModel().fit(X, Y, groups=GROUPS % 3).models_) == 3
    assert len(CalibratedModel().fit(X, np.arange(300) % 75 == 0).models_) == 4
    with pytest.raises(EvenoddsError, match="5 folds need 5 groups"):
        CalibratedModel(cv=5).fit(X, Y, groups=GROUPS % 3)


def test_groups_reach_a_search_that_splits_by_them():
    search = selection.GridSearchCV(LogisticRegression(), {"C": [1]}, cv=selection.GroupKFold(2))
    assert CalibratedModel(search, "platt", cv=2).fit(X, Y, groups=GROUPS).score(X, Y) > 0.7


def test_metadata_routing_through_an_outer_cross_validation():
    with sklearn.config_context(enable_metadata_routing=True):
        inner = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=False),
            LogisticRegression().set_fit_request(sample_weight="importance"),
        )
        params = {"importance": WEIGHTS, "sample_weight": WEIGHTS[::-1], "groups": GROUPS}
        found = []
        for kind in (CalibratedModel, CalibratedClassifierCV):
            model = kind(inner, method="sigmoid", cv=selection.GroupKFold(2))
            model.set_fit_request(sample_weight=True)
            found.append(
                selection.cross_val_predict(
                    model, X, Y, cv=2, params=params, method="predict_proba"
                )
            )
    assert_allclose(*found, atol=1e-6)


@pytest.mark.filterwarnings("ignore:Since FrozenEstimator")
@pytest.mark.parametrize(("is_ensemble", "count"), [("auto", 1), (False, 1), (True, 5)])
def test_a_frozen_estimator(is_ensemble, count):
    frozen = FrozenEstimator(LinearSVC().fit(X[:50], Y[:50]))
    ours = clone(CalibratedModel(frozen, "sigmoid", ensemble=is_ensemble)).fit(X, Y, WEIGHTS)
    assert_same(ours, CalibratedClassifierCV(frozen, ensemble=is_ensemble).fit(X, Y, WEIGHTS))
    assert len(ours.calibrators_) == count


def test_prefit_only_calibrates_even_in_a_clone():
    trained = LinearSVC().fit(X[:50], Y[:50])
    ours = clone(CalibratedModel(trained, cv="prefit")).fit(X, Y)
    assert_same(ours, CalibratedModel(trained).calibrate(X, Y))


@pytest.mark.parametrize("is_ensemble", [True, False])
def test_a_precomputed_kernel_is_cut_on_both_axes(is_ensemble):
    ours = CalibratedModel(SVC(kernel="precomputed"), "sigmoid", ensemble=is_ensemble)
    theirs = CalibratedClassifierCV(SVC(kernel="linear"), ensemble=is_ensemble).fit(X, Y)
    found = ours.fit(X @ X.T, Y).predict_proba(X[:9] @ X.T)
    assert_allclose(found, theirs.predict_proba(X[:9]), atol=1e-3)
    with pytest.raises(ValueError, match="300"):
        ours.predict(np.ones((2, 301)))


def test_parallel_folds_give_the_same_result():
    from joblib import parallel_config

    with parallel_config("threading"):
        ours = CalibratedModel(FOREST, n_jobs=2).fit(X, Y)
    assert_same(ours, CalibratedModel(FOREST).fit(X, Y))


def test_texts_and_named_columns():
    texts = [f"{word} thing" for word in WORDS]
    model = CalibratedModel(make_pipeline(CountVectorizer(), LinearSVC()), "sigmoid").fit(texts, Y)
    assert model.score(texts, Y) == 1
    assert not hasattr(model, "n_features_in_")
    model = CalibratedModel().fit(pd.DataFrame(X, columns=list("abc")), Y)
    assert (model.n_features_in_, list(model.feature_names_in_)) == (3, list("abc"))
    assert not hasattr(model.fit(sparse.lil_array(X), Y), "feature_names_in_")


@pytest.mark.filterwarnings("ignore:The scoring")
@pytest.mark.parametrize("weights", [WEIGHTS, np.ones(300)], ids=["small", "ones"])
@pytest.mark.parametrize(
    ("given", "keyword"),
    [
        (LogisticRegression(), "sample_weight"),
        (FOREST, "sample_weight"),
        (MODELS[7], "sample_weight"),
        (MODELS[17], "logisticregression__sample_weight"),
        (
            selection.GridSearchCV(MODELS[17], {"logisticregression__C": [1]}, cv=2),
            "logisticregression__sample_weight",
        ),
    ],
)
def test_weights_reach_the_model_as_given(given, keyword, weights):
    own = clone(given).fit(X, Y, **{keyword: weights}).predict_proba(X)
    assert_allclose(raw(CalibratedModel(given).train(X, Y, weights), X), own, atol=1e-12)


@pytest.mark.parametrize("given", [KNeighborsClassifier(), MODELS[-1]])
def test_weights_go_to_the_calibrator_alone_if_the_model_takes_none(given):
    with pytest.warns(UserWarning, match="calibrator alone"):
        ours = CalibratedModel(given, "sigmoid").fit(X, Y, WEIGHTS)
    with pytest.warns(UserWarning, match="sample_weight"):
        assert_same(ours, CalibratedClassifierCV(given).fit(X, Y, WEIGHTS))


class Recorder(ClassifierMixin, BaseEstimator):
    """It has no classes_, and its predict_proba has one column."""

    def fit(self, features, labels, **options):
        self.features_, self.options_ = features, options
        return self

    def predict_proba(self, features):
        return expit(features @ [2, -1, 0])


def test_options_with_a_value_for_each_row_are_cut_to_each_fold():
    whole = {"eval_X": X, "name": "x" * 300, "few": [1, 2], "rate": np.float64(1)}
    model = CalibratedModel(Recorder(), "platt", fit_options={"listed": list(X[:, 0])})
    for copy in model.fit(X, Y, column=pd.Series(X[:, 1]), **whole).models_:
        assert copy.options_["listed"] == list(copy.features_[:, 0])
        assert (copy.options_["column"] == copy.features_[:, 1]).all()
        assert all(copy.options_[name] is value for name, value in whole.items())
    assert_allclose(raw(model, X)[:, 1], expit(MARGIN))


def test_a_trained_model_without_classes_scores_the_positive_class():
    trained = Recorder().fit(X, Y)
    assert CalibratedModel(trained, pos_label="bad").calibrate(X, WORDS).score(X, WORDS) > 0.7
    with pytest.raises(EvenoddsError, match="no classes_.*pos_label"):
        CalibratedModel(trained).calibrate(X, WORDS)


def test_a_fold_that_holds_out_one_class():
    cv = [(np.arange(200), np.arange(200, 300)), (np.arange(300), np.flatnonzero(Y)[:9])]
    with pytest.raises(EvenoddsError, match="Fold 2 holds out only one class.*ensemble=False"):
        CalibratedModel(cv=cv).fit(X, Y)
    with pytest.warns(UserWarning, match="only one class"):
        ours = CalibratedModel(method="sigmoid", cv=cv).fit(X, Y)
    assert_same(ours, CalibratedClassifierCV(cv=cv).fit(X, Y))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [
        CalibratedModel(LogisticRegression(), "sigmoid", cv=2),
        pytest.param(CalibratedModel(), marks=pytest.mark.slow),
        pytest.param(CalibratedModel(LogisticRegression()), marks=pytest.mark.slow),
        pytest.param(CalibratedModel(GaussianNB(), ensemble=False), marks=pytest.mark.slow),
    ],
)
def test_scikit_learns_estimator_checks(model):
    results = check_estimator(model, on_fail=None)
    failed = {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    }
    assert len(results) > 50
    if model.method == "auto":  # it deals rows to folds of its own, and a repeat is another row
        failed = {name: error for name, error in failed.items() if "weight_equivalence" not in name}
    assert failed == {}
