"""`python -m evenodds.stages STAGE [MODEL]`, as dvc.yaml calls it."""

import sys
from importlib import import_module

from evenodds._core import exits_cleanly, needs_extra


def main() -> None:
    stage, *arguments = sys.argv[1:]
    with exits_cleanly():
        with needs_extra("pipeline"):
            module = import_module(f"evenodds.stages.{stage}")
        module.run(*arguments)


if __name__ == "__main__":
    main()
