"""Where work is kept between runs."""

import os
from pathlib import Path


def store() -> Path:
    """The folder of trained models. DVC's temporary experiments share their parent's."""
    default = Path(os.environ.get("DVC_ROOT", "."), ".evenodds")
    return Path(os.environ.get("EVENODDS_STORE", default)).resolve()
