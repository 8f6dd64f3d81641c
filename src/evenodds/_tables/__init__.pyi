from .cells import MISSING as MISSING, Cells as Cells, is_missing as is_missing
from .classes import positives as positives, settle_none as settle_none
from .frames import FrameTable as FrameTable
from .joining import LabelFile as LabelFile
from .notations import stated_notation as stated_notation
from .numerals import NUMERAL as NUMERAL, Notation as Notation
from .options import ReadOptions as ReadOptions
from .reading import open_table as open_table
from .scores import ScoreFile as ScoreFile, read_scores as read_scores
from .table import ROW as ROW, TableFile as TableFile
from .writing import extend as extend
