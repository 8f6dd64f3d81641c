# @package models.h2o_deep_learning
title: H2O network
colour: "#CC79A7"
library: h2o
standardise: false # H2O standardises by itself, with the training rows' mean and deviation
estimator:
  _target_: h2o.estimators.H2ODeepLearningEstimator
  hidden: [200, 200]
  epochs: ${h2o_epochs}
  reproducible: true
  # H2O scores by the clock, so stopping early or keeping the best score would not be repeatable.
  stopping_rounds: 0
  classification_stop: -1
  overwrite_with_best_model: false
  # Only for H2O's own summaries.
  score_training_samples: 100
  variable_importances: false
