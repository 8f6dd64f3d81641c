# @package _global_
# The study with a quicker H2O network.
preset: fast
study: mnist
models:
  h2o_deep_learning:
    estimator:
      epochs: 5
      # H2O then scales the pixels without centring them, and skips the four fifths that are 0.
      sparse: true
