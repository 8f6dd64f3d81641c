"""From held-out predictions to calibrators, metrics and experiments."""
