# @package _global_
dataset:
  kind: openml
  title: German credit
  id: 31
  label: null # null takes the data set's default target
  positive: bad
  drop: []
  categorical: []
  accept: []
  group: null
  time: null

balance:
  scope: none
  limit: null

split:
  strategy: stratified
  valid: 0.2
  calib: 0.2
  folds: null
