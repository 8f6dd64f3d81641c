"""A study's folder: its settings, its files, and digests of what its results depend on."""
