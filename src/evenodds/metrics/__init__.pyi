from ._audit import (
    METRICS as METRICS,
    Audit as Audit,
    audit as audit,
    difference_interval as difference_interval,
)
from ._bootstrap import (
    Interval as Interval,
    bootstrap as bootstrap,
    direction as direction,
    draw_counts as draw_counts,
    percentile_interval as percentile_interval,
)
from ._noise import (
    crossed_interval as crossed_interval,
    mean_losses as mean_losses,
    normal_interval as normal_interval,
    simultaneous_reach as simultaneous_reach,
)
from ._reliability import Reliability as Reliability
from ._shapes import histogram as histogram, roc as roc
