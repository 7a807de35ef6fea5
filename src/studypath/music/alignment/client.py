"""Asks an outside catalogue politely, and remembers its answers."""

import hashlib
import json
import time
from contextlib import suppress
from http.client import HTTPException
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from studypath.errors import StudypathError
from studypath.music.alignment.services import Service, Subject

_KEPT_SECONDS = 30 * 86_400
_ATTEMPTS, _TIMEOUT, _LONGEST_WAIT = 4, 30, 120
_BUSY = (429, 503)
_MOST_BYTES = 5_000_000


class Client:
    def __init__(self, service: Service, contact: str, cache: Path) -> None:
        self._service, self._cache = service, cache
        self._headers = {"User-Agent": f"studypath/{version('studypath')} ( {contact} )", "Accept": "application/json"}
        self._next = 0.0
        self.requests = 0

    def addresses(self, subject: Subject) -> list[str]:
        """Of all that fit the subject. An empty answer is remembered too."""
        path, parameters = self._service.ask(subject)
        url = f"{self._service.url}{path}?{urlencode(parameters)}"
        entry = self._cache / f"{hashlib.sha256(ascii((url, subject)).encode()).hexdigest()[:32]}.json"
        with suppress(OSError, ValueError):
            if time.time() - entry.stat().st_mtime < _KEPT_SECONDS:
                return json.loads(entry.read_bytes())
        try:
            found = sorted(set(self._service.matches(subject, self._fetch(url))))
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise StudypathError("Its answer is not in the documented form.") from error
        self._cache.mkdir(parents=True, exist_ok=True)
        entry.write_text(json.dumps(found), encoding="utf-8")
        return found

    def _fetch(self, url: str) -> Any:
        for attempt in range(_ATTEMPTS):
            time.sleep(max(self._next - time.monotonic(), 0))
            answer, wait = self._request(url)
            self._next = time.monotonic() + max(self._service.pause * 2 ** (0 if answer else attempt + 1), wait)
            if answer:
                return answer
            if wait > _LONGEST_WAIT:
                break
        raise StudypathError("It is busy, or limits this address. Try again later.")

    def _request(self, url: str) -> tuple[Any, float]:
        """The answer, or None and the seconds that a busy service asks for."""
        self.requests += 1
        try:
            with urlopen(Request(url, headers=self._headers), timeout=_TIMEOUT) as response:
                answer, headers = json.loads(response.read(_MOST_BYTES)), response.headers
            # Wikidata reports lag in an ordinary answer.
            if answer.get("error", {}).get("code") not in ("maxlag", "ratelimited"):
                return answer, 0
        except HTTPError as error:
            error.close()
            if error.code not in _BUSY:
                raise StudypathError(f"It answered with status {error.code}.") from error
            headers = error.headers
        except (OSError, HTTPException) as error:
            raise StudypathError(f"It cannot be reached: {getattr(error, 'reason', error)}.") from error
        return None, _seconds_asked(headers.get("Retry-After", "0"))


def _seconds_asked(header: str) -> float:
    """It holds seconds or a date."""
    from email.utils import parsedate_to_datetime

    return int(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
