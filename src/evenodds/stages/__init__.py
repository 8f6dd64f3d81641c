"""One thin module for each DVC stage, and what they share with sweeps."""
