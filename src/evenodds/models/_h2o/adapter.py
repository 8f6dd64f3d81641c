"""H2O's classifiers."""

import atexit
import copyreg
import io
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, Self

import h2o
import numpy as np

from evenodds._core import EvenoddsError
from evenodds.models._adapter import Adapter, OnProgress, Prediction, Scorer, Vector, instantiate
from evenodds.models._features import column_names
from evenodds.models._h2o.columns import Known, needed_columns
from evenodds.models._h2o.frames import ROW, fetch, removing, sent
from evenodds.models._h2o.server import private_server
from evenodds.models._h2o.settings import assign_columns, copy_to_train
from evenodds.models._outputs import margin_of, own_scores

LABEL, WEIGHT = "evenodds_label", "evenodds_weight"
SMALLEST = 5e-324


@contextmanager
def _connected() -> Iterator[None]:
    """Quietly use the caller's H2O connection; without one, keep a private server until exit."""
    if h2o.connection() is None or not h2o.connection().connected:
        stack = ExitStack()
        stack.enter_context(private_server())
        atexit.register(stack.close)
    with redirect_stdout(io.StringIO()), warnings.catch_warnings():  # it draws progress bars
        warnings.filterwarnings("ignore", "Dropping bad and constant columns")
        warnings.filterwarnings("ignore", "Test/Validation dataset is missing (weights|fold) col")
        yield


class H2OAdapter(Adapter):
    @classmethod
    def kind_for(cls, model: Any) -> type[Scorer] | None:
        if not isinstance(model, h2o.model.ModelBase):
            return None
        _allow_pickling(model)
        return cls

    @classmethod
    def session(cls) -> AbstractContextManager[None]:
        return private_server()

    @classmethod
    def build(cls, settings: dict[str, Any], seed: int) -> Self:
        model = instantiate(settings["estimator"])
        if "seed" not in settings["estimator"]:
            model.seed = seed
        return cls(model, settings["fit"])

    def untrained(self, features: Any) -> Self:
        names = column_names(features) or []
        return type(self)(
            copy_to_train(self.model, names), self.fit_options, score_type=self.score_type
        )

    def cloned_model(self) -> Any:
        """A trained model stays trained: the columns decide which settings its copies need."""
        twin = object.__new__(type(self.model))
        vars(twin).update(vars(self.model), _parms=dict(self.model._parms))
        return twin

    @property
    def is_trained(self) -> bool:
        return self.model._model_json is not None

    @property
    def classes(self) -> list[Any]:
        output = self.model._model_json["output"]
        if output["model_category"] not in ("Binomial", "Multinomial", "Ordinal"):
            raise EvenoddsError(
                f"The H2O model is {output['model_category']}, not a classifier. "
                "Train it on a response with levels (use asfactor)."
            )
        levels = list(output["domains"][-1])
        # A model that was trained here knows each class by its number.
        return [self._classes[int(level)] for level in levels] if self._classes else levels

    def fit(
        self, features: Any, labels: Vector, weights: Vector | None, on_progress: OnProgress
    ) -> None:
        target = self._numbered(labels)
        columns = {LABEL: target} if weights is None else {LABEL: target, WEIGHT: weights}
        with _connected(), sent(features, None, **columns) as frame:
            frame[LABEL] = frame[LABEL].asfactor()
            names = [name for name in frame.names if name not in (ROW, LABEL, WEIGHT)]
            weight = None if weights is None else WEIGHT
            roles = assign_columns(self.model, self.fit_options, names, weight)
            self.model.start(y=LABEL, training_frame=frame, **roles)
            # H2O's own polling swallows Ctrl-C, and retries a dead server for 90 seconds.
            address, pause = f"GET /3/Jobs/{self.model._job.job_key}", 0.02
            while (job := h2o.api(address)["jobs"][0])["status"] in ("CREATED", "RUNNING"):
                on_progress(job["progress"])
                time.sleep(pause := min(1.5 * pause, 0.5))
            self.model.join()
        _allow_pickling(self.model)

    def predict(self, features: Any) -> Prediction:
        """Log-odds come from both probabilities: either alone rounds to 1 and loses the ranking."""
        count = len(self.classes)
        with _connected(), sent(features, Known.by(self.model)) as frame:
            if missing := [name for name in needed_columns(self.model) if name not in frame.names]:
                raise EvenoddsError(  # H2O itself would fill them in and carry on
                    f"The rows lack the columns {missing[:5]} that the H2O model was trained on. "
                    "Pass a data frame with those names."
                )
            answer = self.model.predict(frame)
            with removing(answer.frame_id):
                table = fetch(answer[:, 1 : count + 1].cbind(frame[ROW]), frame.nrow)
        columns = table.to_numpy()[:, :count]
        if self.score_type == "probability":
            return Prediction(own_scores(columns))
        return Prediction(own_scores(columns), margin_of(np.log(columns.clip(SMALLEST))))

    def discard(self) -> None:
        h2o.remove(self.model)

    def losses(self) -> list[float]:
        """H2O scores by the clock, and so not repeatably, unless it scores each iteration."""
        history = self.model._model_json["output"]["scoring_history"]
        if not self.model.actual_params.get("score_each_iteration") or history is None:
            return []
        return history["training_logloss"][1:] if "epochs" in history.col_header else []

    def save(self, folder: Path) -> None:
        h2o.download_model(self.model, str(folder.resolve()), filename="model.h2o")

    @classmethod
    def load(cls, folder: Path) -> Self:
        with _connected():
            return cls(h2o.upload_model(str(folder.resolve() / "model.h2o")))


def _allow_pickling(model: Any) -> None:
    """A trained model is a handle on the cluster, of a class that H2O makes up as it runs."""
    if model._model_json is not None:
        copyreg.pickle(type(model), _download)


def _download(model: Any) -> tuple[Any, ...]:
    with tempfile.TemporaryDirectory(prefix="evenodds-h2o-") as folder:
        H2OAdapter(model).save(Path(folder))
        return restore_model, (Path(folder, "model.h2o").read_bytes(),)


def restore_model(content: bytes) -> Any:
    """A pickled model, uploaded to the cluster. Pickles hold this function's name."""
    with tempfile.TemporaryDirectory(prefix="evenodds-h2o-") as folder:
        Path(folder, "model.h2o").write_bytes(content)
        model = H2OAdapter.load(Path(folder)).model
    _allow_pickling(model)
    return model


ADAPTER = H2OAdapter
