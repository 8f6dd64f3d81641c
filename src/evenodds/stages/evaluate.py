"""Stage: metrics on the validation rows, their bootstrap draws, and curves."""

from evenodds.pipeline import (
    CALIBRATED,
    Calibrated,
    Workspace,
    evaluate,
    load_settings,
    read_predictions,
    write_curves,
    write_summary,
)


def run(workspace: Workspace) -> None:
    settings = load_settings(workspace)
    models, folder = read_predictions(settings, workspace), workspace.data / CALIBRATED
    calibrated = {name: Calibrated.read(folder / name) for name in settings.models}
    results = evaluate(settings, calibrated, models[0].training_rows)
    results.write(workspace.reports)
    write_summary(settings, results, workspace.reports)
    write_curves(settings, results, models, workspace.reports)
