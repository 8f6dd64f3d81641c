# @package _global_
# The MNIST study as published.
preset: study
study: mnist # whose claims the report judges
