from .bars import progress as progress, say as say
from .chunking import (
    LONG_CHUNK as LONG_CHUNK,
    chunks as chunks,
    map_chunks as map_chunks,
    ones as ones,
    sum_chunks as sum_chunks,
    sum_runs as sum_runs,
)
from .errors import EvenoddsError as EvenoddsError, needs_extra as needs_extra, unknown as unknown
from .exits import collect_seldom as collect_seldom, exits_cleanly as exits_cleanly
from .files import (
    digest as digest,
    file_digest as file_digest,
    read_json as read_json,
    remove as remove,
    replacing as replacing,
    write_json as write_json,
    write_text as write_text,
)
from .inputs import (
    Bools as Bools,
    Floats as Floats,
    Indices as Indices,
    ScoreType as ScoreType,
    as_labels as as_labels,
    as_scores as as_scores,
    same_length as same_length,
)
from .isotonic import isotonic_blocks as isotonic_blocks
from .labels import positive_class as positive_class, spelling as spelling
from .newton import Solution as Solution, log_loss_sum as log_loss_sum, solve as solve
from .pooling import pool as pool
from .processes import (
    call_when_gone as call_when_gone,
    die_with_parent as die_with_parent,
    kill_descendants as kill_descendants,
)
from .rows import (
    PROBABILITY_LIMITS as PROBABILITY_LIMITS,
    Axis as Axis,
    Rows as Rows,
    Scores as Scores,
    logit as logit,
    sigmoid as sigmoid,
)
from .table import (
    Strategy as Strategy,
    Table as Table,
    check_bins as check_bins,
    entries_at as entries_at,
    fine_slots as fine_slots,
    locate as locate,
    locate_bins as locate_bins,
    median as median,
    quantile_edges as quantile_edges,
    run_starts as run_starts,
    uniform_edges as uniform_edges,
)
from .weights import (
    as_sampling_weights as as_sampling_weights,
    look_like_counts as look_like_counts,
)
