"""How many threads a model trains on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joblib import parallel_config
from threadpoolctl import threadpool_limits

# These share out whole trees or whole features, so no sum depends on the number of threads.
INDEPENDENT = {
    "sklearn.ensemble.ExtraTreesClassifier",
    "sklearn.ensemble.HistGradientBoostingClassifier",
    "sklearn.ensemble.RandomForestClassifier",
}


def threads_for(recipe: dict[str, Any], cores: int) -> int:
    """The user's choice; or else every free core, if the model comes out the same on any number."""
    estimator = recipe["estimator"]
    is_independent = estimator["_target_"] in INDEPENDENT or (
        estimator["_target_"] == "lightgbm.LGBMClassifier" and estimator.get("deterministic")
    )
    return int(recipe.get("threads", cores if is_independent else 1))


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """For OpenMP, and for estimators whose `n_jobs` is unset. Load their libraries first."""
    with threadpool_limits(count, user_api="openmp"), parallel_config(n_jobs=count):
        yield
