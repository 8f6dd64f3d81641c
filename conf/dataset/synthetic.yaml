# @package _global_
dataset:
  kind: simulated
  title: simulated data
  arguments: # of scikit-learn's make_classification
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
  valid: 0.8 # the article's text says 20%, but its numbers come from 80%
  calib: 0
  folds: 5
