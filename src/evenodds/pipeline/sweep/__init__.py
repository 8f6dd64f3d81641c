"""Sweeps: the pipeline's own steps over a grid of settings."""
