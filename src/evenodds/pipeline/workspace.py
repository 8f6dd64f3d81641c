"""Where a study keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path

CONF, OVERRIDES, STUDIES = Path("conf"), Path("overrides.yaml"), Path("studies")

# In a data folder.
DATASET, BALANCED, SPLIT = "dataset.parquet", "balanced.parquet", "split.parquet"
MODELS, PREDICTIONS, TRAINING, CALIBRATED = "models", "predictions", "training.json", "calibrated"


@dataclass(frozen=True)
class Workspace:
    """The files of the main pipeline, or of the one in studies/NAME/."""

    name: str | None = None

    @property
    def folder(self) -> Path:
        return STUDIES / self.name if self.name else Path()

    @property
    def params(self) -> Path:
        return self.folder / "params.yaml"

    @property
    def fingerprints(self) -> Path:
        return self.folder / "fingerprints.json"

    @property
    def data(self) -> Path:
        return self.folder if self.name else Path("data")

    @property
    def reports(self) -> Path:
        return Path("reports", self.name or "")

    @property
    def command(self) -> str:
        """What brings these files up to date."""
        if self.name:
            return f"dvc repro {self.folder.as_posix()}/dvc.yaml"
        return "dvc repro"

    def predictions(self, model: str) -> Path:
        return self.data / PREDICTIONS / f"{model}.parquet"


MAIN = Workspace()


def trained_workspaces() -> list[Workspace]:
    """Those that hold predictions."""
    others = [Workspace(file.parent.name) for file in sorted(STUDIES.glob(f"*/{TRAINING}"))]
    return [each for each in (MAIN, *others) if (each.data / TRAINING).exists()]


def store() -> Path:
    """The folder of trained models. DVC's temporary experiments share their parent's."""
    default = Path(os.environ.get("DVC_ROOT", "."), ".evenodds")
    return Path(os.environ.get("EVENODDS_STORE", default)).resolve()
