# @package models.lightgbm
title: LightGBM
colour: "#44AA99"
library: sklearn
standardise: false # trees split between the same values on any scale
estimator:
  _target_: lightgbm.LGBMClassifier # pip install lightgbm
  n_estimators: 100
  learning_rate: 0.1
  num_leaves: 31
  # LightGBM would otherwise time two ways of summing, and take the faster.
  deterministic: true
  force_col_wise: true
  n_jobs: 0 # OpenMP's number of threads, which the pipeline sets
  verbose: -1
