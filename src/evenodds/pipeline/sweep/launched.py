"""What a Hydra launcher runs, on this machine or another."""

import os
import pickle
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig


@dataclass(frozen=True)
class LaunchedBatch:
    """Hydra's task function. It carries its paths, since a cluster's workers start elsewhere."""

    root: Path
    home: Path
    store: Path

    def __call__(self, config: DictConfig) -> None:
        from evenodds.pipeline.sweep.measuring import run_batch

        scratch = Path(HydraConfig.get().sweep.dir)
        os.environ.update(EVENODDS_STORE=str(self.store), HOME=str(self.home))
        batch = pickle.loads((scratch / f"{config.batch}.pickle").read_bytes())
        with chdir(self.root):
            # A fresh copy works out its key again, from the code and packages of this machine.
            run_batch(batch._replace(training=replace(batch.training)), scratch)
