# @package models.linear_svm
title: Linear SVM
colour: "#999933"
library: sklearn
standardise: true
estimator:
  _target_: sklearn.svm.LinearSVC
  C: 1.0
