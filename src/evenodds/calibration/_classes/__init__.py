"""Calibration of several classes: a matrix of scores to rows of probabilities that sum to one."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
