"""`python -m evenodds.stages STAGE... [--of NAME]`, as dvc.yaml calls it."""

import sys
from pathlib import Path

# A DVC experiment in a temporary copy must run its own commit's code, and not the installed one.
if Path("src/evenodds/stages").is_dir():
    sys.path.insert(0, str(Path("src").resolve()))
    del sys.modules["evenodds"], sys.modules["evenodds.stages"]

from evenodds.stages._runner import main

main()
