from ._core import EvenoddsError as EvenoddsError
from ._render import plot_reliability as plot_reliability
from ._version import __version__ as __version__
from .calibration import METHODS as METHODS, Calibrator as Calibrator
from .metrics import (
    METRICS as METRICS,
    Audit as Audit,
    ClassAudit as ClassAudit,
    ClassVerdict as ClassVerdict,
    Interval as Interval,
    Reliability as Reliability,
    Verdict as Verdict,
    audit as audit,
    threshold_for_costs as threshold_for_costs,
    verdicts as verdicts,
)
from .models import CalibratedModel as CalibratedModel
