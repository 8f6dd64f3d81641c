# Overrides from `dvc exp run -S` that `dvc repro` keeps. Delete a line to drop it.
