"""The small school that the web tests share, and a server over it with a client for each person."""

import socket
import threading
import time
from contextlib import contextmanager

import uvicorn
from fastapi.testclient import TestClient

from studypath.data.records import Event, Link, Member, Resource
from studypath.web.app import create_app
from studypath.web.sessions import CSRF_HEADER, cookie_name, csrf_token
from studypath.web.site import Options
from tests.schools import lessons

ANN, BOB = "ann/1+a@x.org:?=#", "9007199254740993"
AWKWARD = "course-v1:Uni+X/1@a?b=c#d"
MARKUP = '<script>alert("x")</script>'

ADDITIONS = {
    "resources": [
        Resource("secret", "video", "Secret exam answers", visible=False),
        Resource(AWKWARD, "document", MARKUP, description=MARKUP),
    ],
    "links": [Link("secret", "part_of", "geology"), Link(AWKWARD, "part_of", "algebra")],
    "members": [
        Member(ANN, "geology"),
        Member("tess", "geology", "teacher"),
        Member(BOB, "history"),
        Member("theo", "history", "teacher"),
    ],
    "events": [
        *(Event(ANN, lesson, 1.701e9 + 600 * n, "complete") for n, lesson in enumerate(lessons("algebra")[:2])),
        Event(ANN, "geology1", 1.7011e9, "watch", 0.4),
        Event(BOB, "chess1", 1.701e9, "complete"),
    ],
}
"""Added to the school of `tests.schools`. Geology and history have lists, so their lessons are for members only."""

PEOPLE = {
    "learner": {"name": "ann", "role": "learner", "learner": ANN},
    "other_learner": {"name": "bob", "role": "learner", "learner": BOB},
    "teacher": {"name": "tess", "role": "teacher", "learner": "tess", "courses": ["algebra"]},
    "other_teacher": {"name": "theo", "role": "teacher", "learner": "theo"},
    "admin": {"name": "ada", "role": "admin"},
}
CALLERS = ("anonymous", *PEOPLE, "service")


class Web:
    def __init__(self, workspace, **options):
        self.workspace = workspace
        self.app = create_app(workspace, Options(**{"requests_per_second": 1e9} | options))
        self.site = self.app.state.site

    def account(self, person):
        accounts = self.workspace.accounts
        return accounts.named(PEOPLE[person]["name"]) or accounts.create(**PEOPLE[person])

    def session(self, person):
        return self.workspace.accounts.sessions.issue(self.account(person).number)

    def key(self, caller):
        owner = {"role": "service"} if caller == "service" else {"account": self.account(caller).number}
        return self.workspace.accounts.keys.create("tests", **owner)[1]

    def client(self, caller):
        """One of `CALLERS`. People have a session and send its CSRF token; the service has a key."""
        client = TestClient(self.app, self.site.options.public_url or "http://127.0.0.1", follow_redirects=False)
        if caller == "service":
            client.headers["Authorization"] = f"Bearer {self.key(caller)}"
        elif caller != "anonymous":
            session = self.session(caller)
            client.cookies.set(cookie_name(self.site), session, domain=client.base_url.host)
            client.headers[CSRF_HEADER] = csrf_token(session)
        return client

    @contextmanager
    def serving(self):
        """A real server on a free port of this machine, with its services running. Gives its address."""
        server = uvicorn.Server(uvicorn.Config(self.app, log_level="warning", timeout_graceful_shutdown=2))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            while not server.started:
                assert thread.is_alive(), "the server did not start"
                time.sleep(0.01)
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                thread.join()
