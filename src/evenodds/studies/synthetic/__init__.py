"""The study on simulated data."""
