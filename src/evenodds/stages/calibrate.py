"""Stage: every calibrator fitted to every model's calibration rows."""

import sys

from evenodds._core import file_digest, replacing
from evenodds.pipeline import (
    CALIBRATED,
    Workspace,
    calibrate,
    calibration_digest,
    load_settings,
    read_predictions,
)


def run(workspace: Workspace) -> None:
    settings = load_settings(workspace)
    with replacing(workspace.data / CALIBRATED) as folder:
        for model in read_predictions(settings, workspace):
            calibrated = calibrate(settings, model)
            for name, cause in calibrated.notes.failures.items():
                print(f"evenodds: no {name} for {model.name}: {cause}", file=sys.stderr)
            calibrated.write(
                folder / model.name,
                predictions=file_digest(workspace.predictions(model.name)),
                settings=calibration_digest(settings, model.name),
            )
