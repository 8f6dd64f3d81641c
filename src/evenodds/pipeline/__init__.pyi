from .code import code_digest as code_digest
from .composing import check_settings as check_settings, compose_values as compose_values
from .data.features import LABEL as LABEL, Encoder as Encoder
from .data.keys import dataset_key as dataset_key
from .data.own import feature as feature
from .data.settings import Idx as Idx, OwnTable as OwnTable, Shift as Shift, Simulated as Simulated
from .data.steps import (
    balance as balance,
    fetch as fetch,
    prepare_data as prepare_data,
    split as split,
)
from .deployment import deployed as deployed
from .fingerprints import (
    calibration_digest as calibration_digest,
    fingerprints_of as fingerprints_of,
    own_code as own_code,
)
from .libraries import NUMERIC as NUMERIC, versions as versions
from .overrides import (
    Override as Override,
    current_settings as current_settings,
    from_environment as from_environment,
    infer_overrides as infer_overrides,
    kept_overrides as kept_overrides,
    overrides_of as overrides_of,
    read_overrides as read_overrides,
    write_overrides as write_overrides,
)
from .parquet import read_table as read_table
from .preflight import (
    TEMPLATE as TEMPLATE,
    check_estimators as check_estimators,
    check_pipeline_file as check_pipeline_file,
    pull_table as pull_table,
)
from .report.drawings import (
    GRID as GRID,
    Drawings as Drawings,
    list_drawings as list_drawings,
    trace_calibrator as trace_calibrator,
    with_narrow as with_narrow,
    write_figures as write_figures,
)
from .report.effect_figures import draw_changes as draw_changes, frame_odds as frame_odds
from .report.paper import Additions as Additions, write_paper as write_paper
from .report.pooling import Pooled as Pooled, pool_curve as pool_curve
from .report.run import Run as Run
from .repository import git as git
from .results.calibrating import Calibrated as Calibrated, calibrate as calibrate
from .results.evaluating import evaluate as evaluate
from .results.evaluation import ModelResult as ModelResult
from .results.exploring import (
    Exploration as Exploration,
    Explorations as Explorations,
    HeldOut as HeldOut,
    Learning as Learning,
    explore as explore,
    trace_learning as trace_learning,
)
from .results.files import (
    DRAWN as DRAWN,
    EXPLORATIONS as EXPLORATIONS,
    METRICS_FILE as METRICS_FILE,
    PROVENANCE as PROVENANCE,
    REPORT as REPORT,
    SUMMARY as SUMMARY,
    Metrics as Metrics,
    Results as Results,
    rounded as rounded,
)
from .results.headline import write_curves as write_curves, write_summary as write_summary
from .results.intervals import Intervals as Intervals
from .results.own_calibrators import check_calibrators as check_calibrators
from .results.predictions import Predictions as Predictions, read_predictions as read_predictions
from .results.provenance import (
    file_digests as file_digests,
    provenance_of as provenance_of,
    stale_parts as stale_parts,
)
from .results.replicates import (
    Replicate as Replicate,
    mean_interval as mean_interval,
    prediction_interval as prediction_interval,
)
from .settings import RAW as RAW, Settings as Settings, load_settings as load_settings
from .staleness import require_reported as require_reported, require_run as require_run
from .training.carrying import (
    CARRIED as CARRIED,
    UNCHANGED as UNCHANGED,
    Trials as Trials,
    carry as carry,
    try_out as try_out,
)
from .training.jobs import Job as Job, jobs_key as jobs_key, jobs_of as jobs_of
from .training.publishing import publish as publish
from .training.records import outdated_inputs as outdated_inputs, require_current as require_current
from .workspace import (
    CALIBRATED as CALIBRATED,
    DATASET as DATASET,
    MAIN as MAIN,
    OVERRIDES as OVERRIDES,
    SPLIT as SPLIT,
    STUDIES as STUDIES,
    TRAINING as TRAINING,
    Workspace as Workspace,
    trained_workspaces as trained_workspaces,
)
