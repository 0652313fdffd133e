"""The error that commands report without a traceback."""

import difflib
from collections.abc import Collection


class ClozeError(Exception):
    """Something that the user can put right; the message says what."""


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    """Refuses a misspelt name, and suggests the nearest valid one."""
    if name not in known:
        nearest = difflib.get_close_matches(name, known, n=1, cutoff=0.4)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."
        raise ClozeError(f"Unknown {kind} {name!r}. {hint}")
