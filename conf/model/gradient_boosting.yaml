# @package models.gradient_boosting
title: Gradient boosting
colour: "#332288"
library: sklearn
standardise: false
estimator:
  _target_: sklearn.ensemble.HistGradientBoostingClassifier
  max_iter: 100
  learning_rate: 0.1
