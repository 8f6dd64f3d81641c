# @package models.h2o_deep_learning
title: H2O network
colour: "#CC79A7"
library: h2o
standardise: false # H2O standardises by itself, with the training rows' mean and deviation
estimator:
  _target_: h2o.estimators.H2ODeepLearningEstimator
  hidden: [200, 200]
  epochs: 10
  reproducible: true
  # H2O scores by the clock, so stopping early or keeping the best score would not be repeatable.
  stopping_rounds: 0
  classification_stop: -1
  overwrite_with_best_model: false
  # These change no prediction. The loss by epoch comes from a sample of the training rows.
  score_each_iteration: true
  score_training_samples: 2000
  variable_importances: false
