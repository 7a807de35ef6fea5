"""The requests of the soak, a round at a time."""

import random
from collections.abc import Iterator
from itertools import count, cycle, islice
from urllib.parse import urlencode

from benchmarks.load import request
from benchmarks.served import School
from studypath.web.routing import API

_NEWCOMERS, _BATCH = 5000, 5
_LISTS, _EXPLAINED, _BATCHES, _PATHS, _SEARCHES, _CHATS, _PAGES = 55, 10, 10, 5, 5, 2, 7


class Traffic:
    """`concepts` are ids and names, and `lessons` ids in teaching order. The school's pages must all be there."""

    def __init__(self, school: School, concepts: list[tuple[str, str]], lessons: list[str], admin: str) -> None:
        self._school, self._concepts, self._lessons, self._admin = school, concepts, lessons, admin
        self._key, self._rng = school.credentials["service"], random.Random(0)
        self._learners = school.learners + [f"newcomer-{number}" for number in range(_NEWCOMERS)]
        self._pages, self._speakers, self._ids = cycle(school.pages), cycle(self._learners), count()
        self._talking: list[str] = []
        self.events = 0
        """How many have been made."""

    def round(self) -> list[bytes]:
        rng, credentials = self._rng, self._school.credentials
        requests = [
            *(self._get("recommendations") for _ in range(_LISTS)),
            *(self._get("recommendations", reasons="true") for _ in range(_EXPLAINED)),
            *(self._batch() for _ in range(_BATCHES)),
            *(self._get("path", goal=id) for id, _ in rng.choices(self._concepts, k=_PATHS)),
            *(self._get("search", q=name) for _, name in rng.choices(self._concepts, k=_SEARCHES)),
            *self._chats(),
            *(request(address, credentials[role]) for address, role in islice(self._pages, _PAGES)),
        ]
        rng.shuffle(requests)
        return requests

    def catalogue_edit(self) -> bytes:
        query = urlencode({"resource": self._rng.choice(self._lessons)})
        return request(f"{API}/admin/resource?{query}", self._admin, {"tags": [f"tag {next(self._ids)}"]}, "PATCH")

    def graph_edit(self, concept: str) -> bytes:
        edit = {"action": "rename", "source": concept, "name": f"renamed concept {next(self._ids)}"}
        return request(f"{API}/teach/edits?{urlencode({'course': self._school.course})}", self._admin, edit)

    def _get(self, route: str, **query: str) -> bytes:
        return request(f"{API}/{route}?{urlencode({'learner': self._rng.choice(self._learners), **query})}", self._key)

    def _batch(self) -> bytes:
        learner, first = self._rng.choice(self._learners), self._rng.randrange(len(self._lessons) - _BATCH)
        events = [
            {"learner": learner, "resource": lesson, "action": "complete", "id": f"soak-{next(self._ids)}"}
            for lesson in self._lessons[first : first + _BATCH]
        ]
        self.events += len(events)
        return request(f"{API}/events", self._key, {"events": events})

    def _chats(self) -> Iterator[bytes]:
        """Each conversation is opened in one round and answered in the next."""
        for learner in self._talking:
            text = self._rng.choice(["yes", "no", f"I want to learn {self._rng.choice(self._concepts)[1]}"])
            yield request(f"{API}/conversation/reply?{urlencode({'learner': learner})}", self._key, {"text": text})
        self._talking = list(islice(self._speakers, _CHATS))
        for learner in self._talking:
            yield request(f"{API}/conversations?{urlencode({'learner': learner})}", self._key, {})
