from ._claims import BAYES as BAYES, RAW as RAW, Evidence as Evidence, judge as judge
from ._paper import paper as paper
from .mnist.naive_bayes import summary as summary, variants as variants
