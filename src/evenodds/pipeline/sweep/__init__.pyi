from .launching import show_with_hydra as show_with_hydra
from .running import preview_sweep as preview_sweep, run_sweep as run_sweep
from .workers import warm_up as warm_up
