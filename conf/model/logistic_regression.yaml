# @package models.logistic_regression
title: Logistic regression
colour: "#0072B2"
library: sklearn
standardise: ${standardise}
estimator:
  _target_: sklearn.linear_model.LogisticRegression
  C: 1.0
  max_iter: 100 # the default; on MNIST it stops unconverged, as in the study
