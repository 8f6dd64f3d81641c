"""Probability calibration for classifiers.

Each package lists its names in `__init__.pyi` and loads them on first use, so that a command or a
stage imports only what it runs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
