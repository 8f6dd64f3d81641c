# Every setting lives under conf/. params.yaml is composed from it: do not edit that file.
defaults:
  - _self_
  - dataset: mnist
  - model:
      - logistic_regression
      - random_forest
      - h2o_naive_bayes
      - h2o_deep_learning
      - keras_mlp
  - calibrator:
      - uncalibrated
      - binned_sigmoid
      - binned_isotonic
      - platt
      - isotonic
      - temperature
      - beta
      - quadratic
      - spline
      - centered_isotonic
      - venn_abers
      - histogram
      - auto
  - experiment: study # or fast, smoke, synthetic, own

seed: 0 # for balancing, splitting and every model

bins: 10 # of the binned calibrators
strategy: uniform # equal-width bins; quantile gives equal-count bins
evaluation_bins: null # of ECE and of reliability curves; null follows `bins`
evaluation_strategy: null # null follows `strategy`
calibration_rows: null # fit calibrators to only this many rows; null uses all
draws: 1000 # bootstrap draws, from which `evenodds compare` takes the noise

standardise: true # whether models that ask for it get standardised features
