"""A cursor remembers what earlier pages showed, so that no page repeats them however the ranking has moved.

It holds short digests rather than ids, and needs no state on the server.
"""

import base64
import hashlib
from collections.abc import Iterable

from studypath.errors import StudypathError

_DIGEST_BYTES = 6
_PREFIX = "p"
"""Keeps a cursor from starting with a dash, which a command line would take for an option."""


def digest(resource: str) -> bytes:
    return hashlib.blake2b(resource.encode(), digest_size=_DIGEST_BYTES).digest()


def cursor_after(shown: Iterable[bytes]) -> str:
    return _PREFIX + base64.urlsafe_b64encode(b"".join(sorted(shown))).decode()


def shown_before(cursor: str | None) -> set[bytes]:
    if cursor is None:
        return set()
    cursor = str(cursor)
    try:
        digests = base64.b64decode(cursor.removeprefix(_PREFIX), b"-_", validate=True)
    except ValueError:
        digests = b""
    if not cursor.startswith(_PREFIX) or not digests or len(digests) % _DIGEST_BYTES:
        raise StudypathError("The cursor is not one that an earlier page gave. Pass it back unchanged.")
    return {digests[start : start + _DIGEST_BYTES] for start in range(0, len(digests), _DIGEST_BYTES)}
