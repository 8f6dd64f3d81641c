# @package models.svc
title: SVC
colour: "#56B4E9"
library: sklearn
standardise: ${standardise}
estimator:
  _target_: sklearn.svm.SVC
  gamma: auto
  max_iter: 10000
