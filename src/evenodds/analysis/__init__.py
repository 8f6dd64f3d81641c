"""From held-out predictions to results, verdicts and comparisons."""
