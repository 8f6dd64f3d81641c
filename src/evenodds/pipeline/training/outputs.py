"""The names of what training writes."""

HELD_OUT, ENCODER, NOTATIONS = "predictions.parquet", "encoder.json", "notations.json"


def member(fold: int | None) -> str:
    """The folder of the model that was trained without that fold, or on all training rows."""
    return "model" if fold is None else f"fold{fold}"


def of_fold(name: str, fold: int | None) -> str:
    """The name of a column or a calibrator that belongs to one fold's model."""
    return name if fold is None else f"{name}_{member(fold)}"
