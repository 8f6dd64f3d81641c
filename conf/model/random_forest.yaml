# @package models.random_forest
title: Random forest
colour: "#009E73"
library: sklearn
standardise: false # trees split between the same values on any scale
estimator:
  _target_: sklearn.ensemble.RandomForestClassifier
  n_estimators: 100
  max_depth: null
