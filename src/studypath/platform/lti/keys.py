"""The keys with which studypath signs its answers to platforms."""

from functools import lru_cache
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from studypath.platform.secrets import digest
from studypath.store.database import Database

ALGORITHM = "RS256"


class SigningKeys:
    """The previous key, the current one and the next are all published, so a platform's cache survives a rotation."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def published(self) -> dict[str, list[dict[str, Any]]]:
        return {"keys": [_loaded(text)[1] for text in self._stored()]}

    def sign(self, claims: dict[str, Any]) -> str:
        key, public = _loaded(self._stored()[1])
        return jwt.encode(claims, key, ALGORITHM, headers={"kid": public["kid"]})

    def rotate(self) -> None:
        self._stored()
        self._add()

    def _stored(self) -> list[str]:
        """The next key first."""
        while True:
            with self._database.connection() as connection:
                keys = [text for (text,) in connection.rows("SELECT private_key FROM lti_keys ORDER BY seq DESC")]
            if len(keys) > 1:
                return keys
            self._add()

    def _add(self) -> None:
        key = rsa.generate_private_key(65537, 2048)
        text = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        with self._database.transaction(write=True) as connection:
            number = connection.next_number("lti_keys")
            connection.insert("lti_keys", ("seq", "private_key"), [(number, text.decode())])
            connection.rows("DELETE FROM lti_keys WHERE seq < ?", (number - 2,))


@lru_cache(8)
def _loaded(text: str) -> tuple[rsa.RSAPrivateKey, dict[str, Any]]:
    key = serialization.load_pem_private_key(text.encode(), None)
    assert isinstance(key, rsa.RSAPrivateKey)
    numbers = {name: RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)[name] for name in ("kty", "n", "e")}
    return key, numbers | {"kid": digest(numbers["n"])[:16], "alg": ALGORITHM, "use": "sig"}
