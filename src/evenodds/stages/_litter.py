"""Files in the workspace that no stage accounts for."""

from pathlib import Path

from evenodds._core import remove
from evenodds.pipeline import MANIFEST, Settings, model_folder, predictions_path


def clear_litter(settings: Settings) -> None:
    """Remove what a killed stage was writing, and the outputs of models no longer in use."""
    for folder in ("data", "data/*", "reports", "reports/*"):
        for path in Path().glob(f"{folder}/.partial-*"):
            remove(path)
    for manifest in list(Path().glob(str(model_folder("*") / MANIFEST))):
        if (name := manifest.parent.name) not in settings.models:
            remove(predictions_path(name))
            remove(manifest.parent)
