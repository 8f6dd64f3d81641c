"""Stage, on request: why H2O's naive Bayes scores so differently from one split to the next."""

from evenodds._core import unknown, write_json
from evenodds.models import adapter_class
from evenodds.pipeline import (
    NAIVE_BAYES,
    follow_dvc,
    load_settings,
    naive_bayes_inputs,
    rounded,
    trained,
    trainings_at_once,
)
from evenodds.stages._prepare import prepared_jobs
from evenodds.studies import BAYES, summary, variants

COUNT = 8


def run() -> None:
    follow_dvc()
    settings = load_settings()
    if BAYES not in settings.models:
        raise unknown("model", BAYES, settings.models)
    alone = {"models": {BAYES: settings.models[BAYES]}}
    groups = [
        variants(*prepared_jobs(settings.model_copy(update=alone | {"seed": seed})))
        for seed in range(COUNT)
    ]
    trained([job for group in groups for job in group.values()], at_once=trainings_at_once())
    with adapter_class("h2o").session():
        runs = [summary(group) for group in groups]
    write_json(NAIVE_BAYES, rounded({"settings": naive_bayes_inputs(settings), "runs": runs}))
