from ._binned import binned as binned
from ._classes import (
    ClassRows as ClassRows,
    ClassScores as ClassScores,
    RowSumError as RowSumError,
    fit_classes as fit_classes,
    out_of_fold_classes as out_of_fold_classes,
)
from ._columns import FittedColumns as FittedColumns
from ._curves import Polyline as Polyline
from ._estimator import Calibrator as Calibrator, NotCalibratedError as NotCalibratedError
from ._exports import to_onnx as to_onnx, to_sql as to_sql
from ._families import line as line, separated as separated
from ._fitted import Fitted as Fitted, unit_share as unit_share
from ._fitting import (
    as_pair as as_pair,
    binary_method as binary_method,
    fit_binary as fit_binary,
    fit_columns as fit_columns,
    needs_columns as needs_columns,
    out_of_fold_groups as out_of_fold_groups,
)
from ._folds import out_of_fold as out_of_fold
from ._format import load as load, load_any as load_any, save as save
from ._group_names import check_grouping as check_grouping
from ._isotonic import isotonic_curve as isotonic_curve
from ._matching import (
    Label as Label,
    as_class_labels as as_class_labels,
    column_names as column_names,
    column_order as column_order,
    has_columns as has_columns,
    match_classes as match_classes,
    positive_column as positive_column,
)
from ._method import Method as Method
from ._register import METHODS as METHODS, method_named as method_named
from ._reversal import is_reversed as is_reversed
