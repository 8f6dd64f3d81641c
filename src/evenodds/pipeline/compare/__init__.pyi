from .comparison import WORSE as WORSE, Comparison as Comparison, Move as Move
from .figure import draw_overlay as draw_overlay
from .revisions import WORKSPACE as WORKSPACE, Revision as Revision, find_commit as find_commit
