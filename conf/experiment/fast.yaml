# @package _global_
# The study with one change: the H2O network trains for fewer epochs.
preset: fast
h2o_epochs: 3
