"""H2O's binomial estimators."""

import atexit
import inspect
import io
import time
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, Self

import h2o
import numpy as np

from evenodds._core import EvenoddsError
from evenodds.models._adapter import Adapter, OnProgress, Prediction, Vector, instantiate
from evenodds.models._h2o.frames import ROW, fetch, sent
from evenodds.models._h2o.server import private_server

LABEL, WEIGHT = "evenodds_label", "evenodds_weight"
SMALLEST = 5e-324
SET_BY_TRAINING = {"model_id", "training_frame", "response_column", "ignored_columns"}


@contextmanager
def _connected() -> Iterator[None]:
    """Quietly use the caller's H2O connection; without one, keep a private server until exit."""
    if h2o.connection() is None or not h2o.connection().connected:
        stack = ExitStack()
        stack.enter_context(private_server())
        atexit.register(stack.close)
    with redirect_stdout(io.StringIO()), warnings.catch_warnings():  # it draws progress bars
        warnings.filterwarnings("ignore", "Dropping bad and constant columns")
        yield


class H2OAdapter(Adapter):
    @classmethod
    def session(cls) -> AbstractContextManager[None]:
        return private_server()

    @classmethod
    def build(cls, settings: dict[str, Any], seed: int) -> Self:
        model = instantiate(settings["estimator"])
        if "seed" not in settings["estimator"]:
            model.seed = seed
        return cls(model, settings["fit"])

    def untrained(self) -> Self:
        kind = type(self.model)
        names = inspect.signature(kind).parameters.keys() - SET_BY_TRAINING
        settings = {name: value for name, value in self.model._parms.items() if name in names}
        return type(self)(kind(**settings), self.fit_options)

    @property
    def is_trained(self) -> bool:
        return self.model._model_json is not None

    @property
    def classes(self) -> list[Any]:
        output = self.model._model_json["output"]
        if output["model_category"] != "Binomial":
            raise EvenoddsError(
                f"The H2O model is {output['model_category']}, not Binomial. "
                "Train it on a response with two levels (use asfactor)."
            )
        return self._classes or list(output["domains"][-1])

    def fit(
        self, features: Any, labels: Vector, weights: Vector | None, on_progress: OnProgress
    ) -> None:
        target = self._numbered(labels)
        columns = {LABEL: target} if weights is None else {LABEL: target, WEIGHT: weights}
        with _connected(), sent(features, **columns) as frame:
            frame[LABEL] = frame[LABEL].asfactor()
            self.model.start(
                x=[name for name in frame.names if name not in (ROW, LABEL, WEIGHT)],
                y=LABEL,
                training_frame=frame,
                weights_column=None if weights is None else WEIGHT,
                **self.fit_options,
            )
            # H2O's own polling swallows Ctrl-C, and retries a dead server for 90 seconds.
            address = f"GET /3/Jobs/{self.model._job.job_key}"
            while (job := h2o.api(address)["jobs"][0])["status"] in ("CREATED", "RUNNING"):
                on_progress(job["progress"])
                time.sleep(0.5)
            self.model.join()

    def predict(self, features: Any) -> Prediction:
        """Log-odds come from both probabilities: either alone rounds to 1 and loses the ranking."""
        _ = self.classes
        with _connected(), sent(features) as frame:
            needed = self.model._model_json["output"]["names"][:-1]
            if missing := [name for name in needed if name not in (*frame.names, WEIGHT)]:
                raise EvenoddsError(  # H2O itself would fill them in and carry on
                    f"The rows lack the columns {missing[:5]} that the H2O model was trained on. "
                    "Pass a data frame with those names."
                )
            answer = self.model.predict(frame)[:, 1:3].cbind(frame[ROW])
            first, second, _ = fetch(answer, frame.nrow).to_numpy().T
        return Prediction(second, np.log(second.clip(SMALLEST)) - np.log(first.clip(SMALLEST)))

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


ADAPTER = H2OAdapter
