from .fitted import FittedClasses as FittedClasses
from .folds import class_folds as class_folds
from .maps import (
    Bend as Bend,
    Chain as Chain,
    ClassMap as ClassMap,
    EachClass as EachClass,
    Kernel as Kernel,
    Mixture as Mixture,
    Softmax as Softmax,
    Unchanged as Unchanged,
)
from .methods import (
    CLASS_METHODS as CLASS_METHODS,
    fit_classes as fit_classes,
    out_of_fold_classes as out_of_fold_classes,
)
from .rows import ClassRows as ClassRows
from .scores import ClassScores as ClassScores, RowSumError as RowSumError
