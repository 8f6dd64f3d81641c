# @package models.h2o_naive_bayes
title: H2O naive Bayes
colour: "#D55E00"
library: h2o
standardise: ${standardise}
estimator:
  _target_: h2o.estimators.H2ONaiveBayesEstimator
  eps_sdev: 0 # the default: only a deviation of exactly zero is replaced
  compute_metrics: false
