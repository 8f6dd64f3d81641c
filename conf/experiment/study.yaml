# @package _global_
# The MNIST study as published.
preset: study
