from ._adapter import Adapter as Adapter, OnProgress as OnProgress, Prediction as Prediction
from ._calibrated import CalibratedModel as CalibratedModel
from ._folds import unshuffled_folds as unshuffled_folds
from ._h2o.frames import fetch as fetch
from ._register import adapter_class as adapter_class
