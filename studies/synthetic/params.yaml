seed: 42
bins: 8
strategy: quantile
evaluation_bins: null
evaluation_strategy: null
calibration_rows: null
draws: 1000
standardise: false
dataset:
  kind: simulated
  title: simulated data
  arguments:
    n_samples: 100000
    n_features: 20
    n_informative: 7
    n_redundant: 10
    random_state: 42
balance:
  scope: none
  limit: null
split:
  strategy: random
  valid: 0.8
  calib: 0
  folds: 5
models:
  logistic_regression:
    title: Logistic regression
    colour: '#0072B2'
    library: sklearn
    standardise: false
    estimator:
      _target_: sklearn.linear_model.LogisticRegression
      C: 1.0
      max_iter: 100
  naive_bayes:
    title: Gaussian naive Bayes
    colour: '#882255'
    library: sklearn
    standardise: false
    estimator:
      _target_: sklearn.naive_bayes.GaussianNB
  svc:
    title: SVC
    colour: '#56B4E9'
    library: sklearn
    standardise: false
    estimator:
      _target_: sklearn.svm.SVC
      gamma: auto
      max_iter: 10000
calibrators:
  uncalibrated:
    method: uncalibrated
    scores:
      logistic_regression: min_max
      svc: min_max
  platt:
    method: platt
    scores:
      naive_bayes: probability_as_margin
  isotonic:
    method: isotonic
    scores:
      naive_bayes: probability_as_margin
  auto:
    method: auto
  own_probability:
    method: uncalibrated
preset: synthetic
study: synthetic
