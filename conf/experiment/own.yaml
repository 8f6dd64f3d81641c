# @package _global_
# A study of your own table: see conf/dataset/table.yaml.
defaults:
  - override /dataset: table
  - override /model: [logistic_regression, random_forest, gradient_boosting, linear_svm]
  - override /calibrator: [uncalibrated, platt, isotonic, beta, spline, venn_abers, auto]

preset: own
strategy: quantile
