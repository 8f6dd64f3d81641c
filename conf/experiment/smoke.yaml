# @package _global_
# Every stage and model on a few rows: a check of the machinery, not of the study.
preset: smoke
study: mnist
draws: 200
balance:
  limit: 4000
split:
  valid: 0.2
  calib: 0.2
models:
  h2o_deep_learning:
    estimator:
      epochs: 1
