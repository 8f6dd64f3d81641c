from .command import follow_dvc as follow_dvc
from .compare.comparison import WORSE as WORSE, Comparison as Comparison, Move as Move
from .compare.revisions import Revision as Revision
from .composing import checked as checked, composed as composed
from .data.balancing import balance as balance
from .data.features import GROUP as GROUP, LABEL as LABEL, TIME as TIME
from .data.own import feature as feature
from .data.settings import Idx as Idx
from .data.sources import read_dataset as read_dataset
from .data.splitting import split as split
from .fingerprints import (
    DROPPED as DROPPED,
    PACKAGE as PACKAGE,
    data_fingerprint as data_fingerprint,
    fingerprints_of as fingerprints_of,
)
from .parquet import read_table as read_table, write_table as write_table
from .paths import (
    BALANCED as BALANCED,
    CALIBRATED as CALIBRATED,
    DATA as DATA,
    DATASET as DATASET,
    FINGERPRINTS as FINGERPRINTS,
    INDEX as INDEX,
    NAIVE_BAYES as NAIVE_BAYES,
    PARAMS as PARAMS,
    PROBABILITIES as PROBABILITIES,
    REPORT as REPORT,
    SECOND_STUDY as SECOND_STUDY,
    SEEDS as SEEDS,
    SPLIT as SPLIT,
    calibrated_folder as calibrated_folder,
    model_folder as model_folder,
    predictions_path as predictions_path,
    store as store,
)
from .report.run import Run as Run
from .report.study_figures import overlay as overlay
from .results.calibrating import (
    Calibrated as Calibrated,
    Predictions as Predictions,
    calibrate as calibrate,
)
from .results.evaluating import evaluate as evaluate
from .results.exploring import explore as explore
from .results.files import (
    DRAWN as DRAWN,
    DRAWS as DRAWS,
    EVALUATION as EVALUATION,
    EXPLORATIONS as EXPLORATIONS,
    METRICS_FILE as METRICS_FILE,
    PROVENANCE as PROVENANCE,
    Results as Results,
    rounded as rounded,
)
from .results.parallel import in_parallel as in_parallel
from .results.provenance import (
    file_digests as file_digests,
    naive_bayes_inputs as naive_bayes_inputs,
    seeds_inputs as seeds_inputs,
    stale_parts as stale_parts,
)
from .settings import (
    Settings as Settings,
    load_settings as load_settings,
    read_params as read_params,
)
from .sweep.figures import against as against
from .training.outputs import PREDICTIONS as PREDICTIONS, member as member, of_fold as of_fold
from .training.quiet import quiet_adapter_class as quiet_adapter_class
from .training.store import (
    MANIFEST as MANIFEST,
    Job as Job,
    digest_of_data as digest_of_data,
    jobs_of as jobs_of,
)
from .training.trainer import (
    train_missing as train_missing,
    trained as trained,
    trainings_at_once as trainings_at_once,
)
