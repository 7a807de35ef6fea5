"""Passwords and random tokens, and the forms in which they are stored."""

import hashlib
import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from studypath.errors import StudypathError

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 256

_HASHER = PasswordHasher()
_HASHING = threading.Semaphore(2)
"""Each hash takes 64 MB, so a crowd that signs in at once has to queue."""


def new_token(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """A token holds 256 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def check_length(password: str) -> None:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise StudypathError(f"A password needs from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")


def hash_password(password: str) -> str:
    check_length(password)
    with _HASHING:
        return _HASHER.hash(_spelt(password))


def password_matches(stored: str | None, password: str) -> bool:
    """It takes as long without a stored hash, so that the time does not tell which names exist."""
    with _HASHING:
        try:
            return _HASHER.verify(stored or _decoy(), _spelt(password))
        except VerificationError:
            return False


@cache
def _decoy() -> str:
    return _HASHER.hash(new_token())


def _spelt(password: str) -> bytes:
    """Keyboards differ in how they compose accents."""
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
