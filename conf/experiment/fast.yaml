# @package _global_
# The study with one change: the H2O network trains for fewer epochs.
preset: fast
study: mnist
models:
  h2o_deep_learning:
    estimator:
      epochs: 3
