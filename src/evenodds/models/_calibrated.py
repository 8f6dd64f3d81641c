"""Any classifier, with a calibrator behind it."""

import copy
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.utils import column_or_1d, get_tags
from sklearn.utils.metadata_routing import UNUSED

from evenodds._core import EvenoddsError, Floats, ScoreType, unknown
from evenodds.calibration import NotCalibratedError
from evenodds.metrics import Audit, ClassAudit, audit
from evenodds.models._adapter import Adapter, Part, Prediction, Scorer, Vector
from evenodds.models._calibrators import (
    AnyCalibrator,
    calibrated_chance,
    check_fits_classes,
    check_method,
    scores_of,
)
from evenodds.models._classes import Classes, as_column
from evenodds.models._features import as_indexable, check_names, check_width, column_names
from evenodds.models._many_classes import AnyClasses, ManyClasses, classes_of
from evenodds.models._members import Sample, calibrate_members, cross_fit
from evenodds.models._register import wrap
from evenodds.models._routing import make_router, route
from evenodds.models._splits import Split, is_fold_count, make_splits, runs_forward
from evenodds.models._training import Trainer, own_prediction

LEARNT = ("adapters_", "calibrators_", "classes_", "n_features_in_", "feature_names_in_")
REMEMBERED = ("_source", "_known_classes", "_mirrors_margin")


class CalibratedModel(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier, of two classes or more, whose probabilities are calibrated.

    Either `calibrate` a trained model on held-out rows (after `train`, if it is untrained), or
    `fit`, which does both by cross-validation. Training always works on a copy of the model.

    Parameters
    ----------
    model : classifier, optional
        An estimator with scikit-learn's interface, an H2O or Keras model, a trained LightGBM,
        XGBoost, CatBoost or PyTorch model, or a function from rows to scores. By default, a
        linear support vector machine.
    method : str
        One of `evenodds.METHODS`, or "sigmoid"; for several classes also "vector" or "matrix".
        With "sigmoid", "isotonic" and "temperature", the probabilities are those of
        scikit-learn's `CalibratedClassifierCV`.
    cv : int, splitter, list of (train, test) pairs or "prefit", optional
        The folds of `fit`. A number gives stratified folds in row order, or of whole groups if
        `fit` is given `groups`. None is 5, or fewer if under two classes have 5 rows. With
        "prefit", `fit` only calibrates.
    ensemble : bool or "auto"
        Whether `fit` keeps a model and a calibrator for each fold, or one of each for all rows.
        "auto" is True unless the model is a `FrozenEstimator`.
    n_jobs : int, optional
        How many folds train at once. H2O and Keras models train one at a time.
    pos_label : object, optional
        Of two classes, the positive one. By default 1, true or yes, or else the last in order.
    fit_options : dict, optional
        Passed to the library's training call, such as `{"epochs": 10}` for Keras.
    score_type : {"probability", "margin"}, optional
        What the model's output is, for a model that does not make it plain.
    validation_fraction : float or None
        The share of its training rows that a boosted model stops by, if it is set to stop early
        and is given no `eval_set`. None holds out no rows.

    Attributes
    ----------
    classes_ : ndarray of shape (k,)
        The labels in sorted order, as the columns of `predict_proba` are.
    pos_label_ : object
        The class whose probability the calibrators give; None if there are over two.
    models_ : list
        The trained models, as their library made them.
    calibrators_ : list of Calibrator
        One for each of `models_`.
    score_type_ : {"probability", "margin"}
        What the calibrators take. `predict_scores` gives those very numbers.
    n_features_in_, feature_names_in_ : int, ndarray
        The number and names of the columns, where the rows have them.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.svm import LinearSVC
    >>> X, y = make_classification(300, random_state=0)
    >>> model = CalibratedModel(LinearSVC()).fit(X, y)
    >>> model.predict_proba(X[:3]).shape, len(model.models_), model.score_type_
    ((3, 2), 5, 'margin')
    >>> X, y = make_classification(300, n_classes=4, n_informative=4, random_state=0)
    >>> CalibratedModel(LinearSVC()).fit(X, y).predict_proba(X[:3]).shape
    (3, 4)
    """

    # Under metadata routing, the splitter and the model ask for groups themselves.
    __metadata_request__fit = {"groups": UNUSED}

    # A calibrator of 0.2.0 for a positive class that sorts first took its probability from the
    # margin, whatever the model's own was.
    _mirrors_margin = False

    def __init__(
        self,
        model: Any = None,
        method: str = "auto",
        *,
        cv: Any = None,
        ensemble: bool | Literal["auto"] = "auto",
        n_jobs: int | None = None,
        pos_label: object = None,
        fit_options: dict[str, Any] | None = None,
        score_type: ScoreType | None = None,
        validation_fraction: float | None = 0.1,
    ) -> None:
        self.model = model
        self.method = method
        self.cv = cv
        self.ensemble = ensemble
        self.n_jobs = n_jobs
        self.pos_label = pos_label
        self.fit_options = fit_options
        self.score_type = score_type
        self.validation_fraction = validation_fraction

    def train(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        """Train a copy of the model, with `params`. Any earlier calibration is dropped."""
        sample = self._sample(X, y, sample_weight, groups)
        if self._is_frozen:
            return self._keep([self._trained_given()], [], sample)
        return self._keep([self._trainer(sample, params)[0].train()], [], sample)

    def calibrate(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the calibrator on rows that the model was not trained on."""
        scorers, sample = self._scorers(), self._sample(X, y, sample_weight)
        self._check_columns(scorers[0], X)
        return self._calibrate(scorers, sample)

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        """Train copies by cross-validation, and calibrate them on the rows that they did not see.

        `groups` keep a subject's rows in one fold. `params` go to the model's training call, and
        any with one value for each row are cut to each fold.
        """
        if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
            y = column_or_1d(y, warn=True)  # as every scikit-learn classifier does
        sample = self._sample(X, y, sample_weight, groups)
        if self._is_frozen:
            given, splits = self._trained_given(), None
            self._check_columns(given, X, seen=False)
            if self.ensemble != "auto" and self.ensemble and not isinstance(self.cv, str):
                options = {} if groups is None else {"groups": sample.groups}
                splits = make_splits(self.cv, X, sample.labels, options)
            return self._calibrate([given], sample, splits)
        check_fits_classes(self.method, sample.classes.labels)
        trainer, split_options = self._trainer(sample, params)
        splits = make_splits(self.cv, trainer.whole.features, sample.labels, split_options)
        members = cross_fit(
            replace(trainer, forward=runs_forward(splits)),
            sample,
            splits,
            self.method,
            ensemble=bool(self.ensemble),
            n_jobs=self.n_jobs,
            check_order=is_fold_count(self.cv) and groups is None,
        )
        return self._keep(*members)

    def predict_proba(self, X: Any, *, calibrated: bool = True) -> Floats:
        """Each class's probability, of shape (n, k). Raw margins are read as log-odds or logits."""
        classes, chance = self._chance(X, calibrated)
        return classes.columns(chance)

    def predict(self, X: Any, *, calibrated: bool = True) -> Vector:
        """The most probable class. Of two that tie, the positive one."""
        classes, chance = self._chance(X, calibrated)
        return classes.decide(chance)

    def predict_scores(self, X: Any) -> Floats:
        """What each calibrator takes for these rows: `[:, i]` is for `calibrators_[i]`.

        The shape is (n, len(calibrators_)), and for several classes (n, len(calibrators_), k).
        """
        return np.stack(self._scores(X), axis=1)

    def audit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
        calibrated: bool = True,
    ) -> Audit | ClassAudit:
        """All metrics, on rows that were used for neither training nor calibration."""
        labels = as_column(y)
        classes, chance = self._chance(X, calibrated, labels)
        targets, names = classes.targets(labels), None
        if isinstance(classes, ManyClasses):
            targets, names = classes.labels[targets], classes.labels
        return audit(
            targets,
            chance,
            sample_weight=sample_weight,
            counts=counts,
            clusters=clusters,
            classes=names,
        )

    def explain(self) -> str:
        """What the calibrators take and give, and what each of them fitted."""
        self._check_calibrated()
        count = len(self.calibrators_)
        model = self.models_[0]
        name = getattr(model, "__name__", type(model).__name__)
        subject = "The calibrator takes" if count == 1 else f"Each of {count} calibrators takes"
        taken = {"margin": "a margin, not a probability,", "probability": "a probability"}
        each, given = "", repr(self.pos_label_)
        if isinstance(self._known_classes, ManyClasses):
            each, given = f" for each of {len(self.classes_)} classes", "each"
        lines = [
            f"{subject} {taken[self.score_type_]} from {name}{each}, and gives the probability of "
            f"{given}." + (" Their probabilities are averaged." if count > 1 else "")
        ]
        if self._is_scored_negative(self.adapters_[0]):
            turned = "minus its margin" if self.score_type_ == "margin" else "its first column"
            lines[0] += f" The model's own score is the other class's, so give it {turned}."
        return "\n\n".join(lines + [calibrator.explain() for calibrator in self.calibrators_])

    @property
    def models_(self) -> list[Any]:
        if not self._is_current:
            raise NotCalibratedError("There are no trained models. Call fit, train or calibrate.")
        return [scorer.model for scorer in self.adapters_]

    @property
    def pos_label_(self) -> Any:
        if not self._is_current:
            raise NotCalibratedError("No labels have been seen. Call fit, train or calibrate.")
        return self._known_classes.pos_label

    @property
    def score_type_(self) -> ScoreType:
        self._check_calibrated()
        return self.calibrators_[0].score_type

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A change to the model drops all that was learnt with the old one."""
        super().set_params(**params)
        if any(name.startswith("model__") for name in params) or not self._is_current:
            self._forget()
        return self

    def get_metadata_routing(self) -> Any:
        return make_router(self, None if self._is_frozen else self._model, self.cv)

    def __sklearn_is_fitted__(self) -> bool:
        return self._is_current and bool(self.calibrators_)

    def __sklearn_clone__(self) -> Self:
        shell = copy.copy(self)
        shell.model = shell.fit_options = None
        twin: Self = BaseEstimator.__sklearn_clone__(shell)
        twin.fit_options = copy.copy(self.fit_options)
        if self.model is not None:
            twin.model = self.model if self._is_frozen else wrap(self.model).cloned_model()
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if isinstance(self._model, BaseEstimator):
            own = get_tags(self._model)
            if own.classifier_tags is not None:
                tags.classifier_tags.multi_class = own.classifier_tags.multi_class
            tags.input_tags = replace(own.input_tags)
            tags.input_tags.pairwise &= not self._is_frozen  # its columns are not these rows
            tags.non_deterministic = own.non_deterministic
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "ensemble" not in state:  # pickled by 0.2.0
            state = CalibratedModel().get_params() | state
            if "adapters_" in state:
                classes = Classes.choose(state["classes_"], state["pos_label"])
                state |= {"_source": state["model"], "_known_classes": classes}
                state["_mirrors_margin"] = True
        super().__setstate__(state)

    @property
    def _model(self) -> Any:
        if self.model is not None:
            return self.model
        from sklearn import config_context
        from sklearn.svm import LinearSVC

        with config_context(enable_metadata_routing=True):
            return LinearSVC(random_state=0).set_fit_request(sample_weight=True)

    @property
    def _is_frozen(self) -> bool:
        is_prefit = isinstance(self.cv, str) and self.cv == "prefit"
        return is_prefit or isinstance(self.model, FrozenEstimator)

    @property
    def _is_current(self) -> bool:
        """Whether something was learnt, and with the model that is set now."""
        return hasattr(self, "adapters_") and self._source is self.model

    def _given(self) -> Scorer:
        if self.score_type not in (None, "probability", "margin"):
            raise unknown("score type", self.score_type, ["probability", "margin"])
        model = self._model
        return wrap(
            model.estimator if isinstance(model, FrozenEstimator) else model, self.score_type
        )

    def _trained_given(self) -> Scorer:
        given = self._given()
        if not given.is_trained:
            cure = "Call train(X, y) or fit(X, y)."
            if self._is_frozen or not isinstance(given, Adapter):
                cure = "Train it before you wrap it."
            raise NotCalibratedError(
                f"The model is not trained. {cure} An estimator shows that it is by its classes_."
            )
        return given

    def _scorers(self) -> list[Scorer]:
        """The copies that were trained here, or else the given model as it is now."""
        if self._is_current and not self._holds_given:
            return self.adapters_
        return [self._trained_given()]

    @property
    def _holds_given(self) -> bool:
        return self.adapters_[0].model is self._given().model

    def _sample(self, features: Any, y: Any, weights: Any, groups: Any = None) -> Sample:
        check_method(self.method)
        if self.ensemble not in (True, False, "auto"):
            raise EvenoddsError(f"ensemble is {self.ensemble!r}. Pass True, False or 'auto'.")
        return Sample.check(features, y, weights, groups, self.pos_label)

    def _trainer(self, sample: Sample, params: dict[str, Any]) -> tuple[Trainer, dict[str, Any]]:
        """What trains the copies, and the options of the splitter."""
        given, fraction = self._given(), self.validation_fraction
        if not isinstance(given, Adapter):
            raise EvenoddsError(
                f"A {type(given.model).__name__} cannot be trained again here. Call "
                "calibrate(X, y), or fit with cv='prefit', on rows that it was not trained on."
            )
        if fraction is not None and not (isinstance(fraction, Real) and 0 < fraction < 1):
            raise EvenoddsError(f"validation_fraction is {fraction!r}. Pass a share below 1.")
        routes = route(self, given, sample.weights, sample.groups, params)
        features = as_indexable(sample.features)
        whole = Part(features, sample.labels, routes.weights, routes.model_options)
        groups = routes.split_options.get("groups")
        trainer = Trainer(given, whole, sample.classes, groups, fraction)
        return trainer, routes.split_options

    def _forget(self) -> None:
        for name in (*LEARNT, *REMEMBERED):
            if name in vars(self):
                delattr(self, name)

    def _keep(
        self, scorers: list[Scorer], calibrators: list[AnyCalibrator], sample: Sample
    ) -> Self:
        """Replace all that was learnt, at once, so that a failure leaves the last state whole."""
        self._forget()
        self.adapters_: list[Scorer] = scorers
        self.calibrators_: list[AnyCalibrator] = calibrators
        self.classes_ = sample.classes.labels
        self._known_classes: AnyClasses = sample.classes
        self._source: Any = self.model
        shape = getattr(sample.features, "shape", ())
        if isinstance(shape, tuple) and len(shape) > 1:
            self.n_features_in_ = shape[1]
        elif scorers[0].kernel_columns is not None:
            self.n_features_in_ = len(sample.features[0])
        elif count := getattr(scorers[0].model, "n_features_in_", None):
            self.n_features_in_ = count
        if names := column_names(sample.features):
            self.feature_names_in_ = np.array(names, object)
        return self

    def _check_calibrated(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotCalibratedError(
                "The model is not calibrated. Call calibrate(X, y) on held-out rows or fit(X, y), "
                "or ask for raw predictions with calibrated=False."
            )

    def _check_columns(self, scorer: Scorer, features: Any, *, seen: bool = True) -> None:
        """Refuse columns that the model would take, by their places, for others."""
        is_seen = seen and self._is_current
        if scorer.kernel_columns is not None:
            check_width(features, self.n_features_in_)
        known = getattr(self, "feature_names_in_", None) if is_seen else None
        check_names(features, scorer.column_order(None if known is None else list(known)))

    def _calibrate(
        self, scorers: list[Scorer], sample: Sample, splits: list[Split] | None = None
    ) -> Self:
        def choose_classes(prediction: Prediction) -> AnyClasses:
            is_ours = self._is_current and scorers is self.adapters_
            if is_ours and isinstance(self._known_classes, ManyClasses):
                return self._known_classes  # of which each copy may know only some
            return classes_of(scorers[0], prediction, sample.labels, self.pos_label)

        return self._keep(*calibrate_members(scorers, sample, self.method, choose_classes, splits))

    def _scores(self, features: Any) -> list[Floats]:
        self._check_calibrated()
        self._check_columns(self.adapters_[0], features)
        classes, scores = self._known_classes, []
        for scorer, calibrator in zip(self.adapters_, self.calibrators_, strict=True):
            score_type = calibrator.score_type
            is_mirrored = self._mirrors_margin and self._is_scored_negative(scorer)
            own = own_prediction(scorer, features, None if is_mirrored else score_type)
            prediction = classes.align(scorer, own)
            if is_mirrored and prediction.log_odds is not None:
                prediction = Prediction.from_log_odds(prediction.log_odds)
            scores.append(scores_of(prediction, score_type))
        return scores

    def _is_scored_negative(self, scorer: Scorer) -> bool:
        classes = self._known_classes
        return isinstance(classes, Classes) and classes.is_scored_negative(scorer)

    def _chance(
        self, features: Any, calibrated: bool, labels: Vector | None = None
    ) -> tuple[AnyClasses, Floats]:
        """The classes, and the models' mean probability of the positive one or of each."""
        if calibrated:
            scores = self._scores(features)
            classes = self._known_classes
            chances = list(map(calibrated_chance, self.calibrators_, scores))
        else:
            scorers = self.adapters_ if self._is_current else [self._trained_given()]
            self._check_columns(scorers[0], features)
            own = [own_prediction(scorer, features, "probability") for scorer in scorers]
            if self._is_current:
                classes = self._known_classes
            else:
                classes = classes_of(scorers[0], own[0], labels, self.pos_label)
            chances = [each.probability for each in map(classes.align, scorers, own)]
        return classes, np.asarray(sum(chances) / len(chances))
