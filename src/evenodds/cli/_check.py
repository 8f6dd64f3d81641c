"""`evenodds check`: whether the reports are current. It trains nothing and needs no DVC cache."""

from argparse import Namespace
from pathlib import Path

from evenodds._core import EvenoddsError, read_json
from evenodds.pipeline import PROVENANCE, checked, composed, stale_parts


def run(options: Namespace) -> None:
    records = sorted(Path("reports").glob(f"*/{PROVENANCE}"))
    studies = {"dvc repro": checked(composed([]))}
    for record in records:
        try:
            preset = read_json(record)["settings"]["preset"]
        except (ValueError, KeyError):
            raise EvenoddsError(f"{record} is damaged. Restore it from git.") from None
        studies[f"make reproduce experiment={preset}"] = checked(composed([f"experiment={preset}"]))
    faults = []
    for command, settings in studies.items():
        if parts := stale_parts(settings):
            faults.append(
                f"{settings.reports} is out of date in: {', '.join(parts)}. Run `{command}`."
            )
        else:
            print(f"{settings.reports} matches the code and settings.")
    if faults:
        raise EvenoddsError("\n".join(faults))
