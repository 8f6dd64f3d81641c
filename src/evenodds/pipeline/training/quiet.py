"""A model library in this very process, without its banners."""

import os
import sys

from evenodds.models import Adapter, adapter_class


def quiet_adapter_class(library: str) -> type[Adapter]:
    """TensorFlow writes to the file descriptor while it loads, before any setting applies."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("CUDA_VISIBLE_DEVICES", "-1")
    sys.path.append(os.getcwd())  # a model's settings may name a module of the study's own
    kept = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            return adapter_class(library)
    finally:
        os.dup2(kept, 2)
        os.close(kept)
