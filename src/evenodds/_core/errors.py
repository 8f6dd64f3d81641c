"""The one exception that reaches users."""

import difflib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class EvenoddsError(ValueError):
    """Something that the user can put right. The message names the cause and the cure."""


def unknown(kind: str, name: object, known: Iterable[str]) -> EvenoddsError:
    """The error for a name that is not among the known ones, with the nearest as a hint."""
    names = {option.casefold(): option for option in known}
    nearest = difflib.get_close_matches(str(name).casefold(), names, n=1)
    hint = f" Did you mean {names[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(map(repr, list(names.values())[:20]))
    if len(names) > 20:
        listed += ", ..."
    return EvenoddsError(f"There is no {kind} {name!r}.{hint} Choose from: {listed}.")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs the extra from where evenodds came."""
    try:
        yield
    except ModuleNotFoundError as error:
        from importlib.metadata import distribution

        origin = json.loads(distribution("evenodds").read_text("direct_url.json") or "{}")
        url = origin.get("url", "file:///PATH/TO/evenodds")
        if vcs := origin.get("vcs_info"):
            url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
        raise EvenoddsError(
            f"This needs the {extra} extra ({error.name} is missing). "
            f'Install it with: pip install "evenodds[{extra}] @ {url}"'
        ) from error
