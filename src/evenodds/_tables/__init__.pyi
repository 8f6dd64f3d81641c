from .cells import Cells as Cells, is_missing as is_missing, positives as positives
from .numerals import NUMERAL as NUMERAL
from .reading import ROW as ROW, TableFile as TableFile, open_table as open_table
from .scores import ScoreFile as ScoreFile, read_scores as read_scores
from .writing import extend as extend
