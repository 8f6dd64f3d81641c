from .figures import draw_against as draw_against
from .launching import run_sweep as run_sweep
