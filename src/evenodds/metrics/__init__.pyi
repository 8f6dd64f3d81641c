from ._audit import Audit as Audit, BaseAudit as BaseAudit
from ._auditing import audit as audit, verdicts as verdicts
from ._bootstrap import bootstrap as bootstrap, draw_counts as draw_counts
from ._class_audit import ClassAudit as ClassAudit
from ._class_review import (
    ClassFinding as ClassFinding,
    ClassReview as ClassReview,
    class_entries as class_entries,
    review_classes as review_classes,
)
from ._class_verdict import ClassVerdict as ClassVerdict
from ._decisions import NetBenefit as NetBenefit, threshold_for_costs as threshold_for_costs
from ._gain import (
    Gain as Gain,
    expected_class_gain as expected_class_gain,
    expected_gain as expected_gain,
)
from ._glossary import MEANINGS as MEANINGS, METRICS as METRICS
from ._grades import Grade as Grade
from ._interval import (
    Interval as Interval,
    difference_interval as difference_interval,
    direction as direction,
    normal_interval as normal_interval,
    percentile_interval as percentile_interval,
)
from ._noise import crossed_interval as crossed_interval, simultaneous_reach as simultaneous_reach
from ._reliability import Reliability as Reliability
from ._review import (
    Finding as Finding,
    Review as Review,
    has_grades as has_grades,
    review as review,
)
from ._shapes import histogram as histogram, roc as roc
from ._verdict import Conclusion as Conclusion, GapVerdict as GapVerdict, Verdict as Verdict
