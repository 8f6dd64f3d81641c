# @package _global_
# The second study: three models on simulated data, calibrated on five folds of the training rows.
defaults:
  - override /dataset: synthetic
  - override /model: [logistic_regression, naive_bayes, svc]
  - override /calibrator: [uncalibrated, platt, isotonic, auto]

preset: synthetic
study: synthetic
seed: 42
standardise: false
bins: 8
strategy: quantile

# The article's three columns take other scores than the default, a model's log-odds.
calibrators:
  uncalibrated:
    scores: {logistic_regression: min_max, svc: min_max}
  platt:
    scores: {naive_bayes: probability_as_margin}
  isotonic:
    scores: {naive_bayes: probability_as_margin}
  own_probability:
    method: uncalibrated
