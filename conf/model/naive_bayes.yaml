# @package models.naive_bayes
title: Gaussian naive Bayes
colour: "#882255"
library: sklearn
standardise: ${standardise}
estimator:
  _target_: sklearn.naive_bayes.GaussianNB
