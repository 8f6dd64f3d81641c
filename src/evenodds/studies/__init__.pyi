from ._claims import CLAIMS_FILE as CLAIMS_FILE, Judgements as Judgements
from ._register import (
    experiment_named as experiment_named,
    recorded_jobs as recorded_jobs,
    study_of as study_of,
)
