from .comparison import Comparison as Comparison, Move as Move
from .figure import draw_overlay as draw_overlay
from .history import History as History, read_history as read_history
from .history_figure import draw_history as draw_history
from .history_page import describe_history as describe_history
from .kept_seeds import choose_replicates as choose_replicates
from .page import (
    describe_inputs as describe_inputs,
    describe_moves as describe_moves,
    list_moves as list_moves,
)
from .seeds import (
    JOB_RESULT as JOB_RESULT,
    JOB_SETTINGS as JOB_SETTINGS,
    SEEDS_FOLDER as SEEDS_FOLDER,
    SeedResults as SeedResults,
    read_given_seeds as read_given_seeds,
    read_kept_sweep as read_kept_sweep,
)
from .sides import WORKSPACE as WORKSPACE, Side as Side, read_side as read_side
from .snapshots import find_commit as find_commit
