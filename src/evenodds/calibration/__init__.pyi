from ._binned import binned as binned
from ._classes import ClassRows as ClassRows, ClassScores as ClassScores, fit_classes as fit_classes
from ._estimator import Calibrator as Calibrator, NotCalibratedError as NotCalibratedError
from ._families import line as line, separated as separated
from ._fitted import Fitted as Fitted, unit_share as unit_share
from ._folds import out_of_fold as out_of_fold
from ._format import load as load, save as save
from ._isotonic import isotonic_curve as isotonic_curve
from ._matching import (
    Label as Label,
    column_names as column_names,
    has_columns as has_columns,
    match_classes as match_classes,
)
from ._method import Method as Method
from ._register import METHODS as METHODS, method_named as method_named
from ._reversal import is_reversed as is_reversed
