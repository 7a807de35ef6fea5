"""Lines of activity logs, written for the tests."""

import json
from datetime import UTC, datetime
from uuid import UUID

from studypath.ingest.pipeline import run
from studypath.progress import silent
from studypath.readers import ReadOptions

VIDEO = "https://w3id.org/xapi/video/extensions/"
LESSON = "https://example.org/videos/1"
START = 1_700_000_000


def at(second):
    return datetime.fromtimestamp(START + second, UTC).isoformat()


def uuid(number):
    return str(UUID(int=number + 1))


def statement(verb, second, resource=LESSON, learner="ann", **video):
    """Its id follows from `second`."""
    extensions = {VIDEO + name.replace("_", "-"): value for name, value in video.items()}
    return {
        "id": uuid(second),
        "actor": {"name": "Ann Secret", "account": {"homePage": "urn:studypath", "name": learner}},
        "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
        "object": {"id": resource},
        "result": {"extensions": extensions},
        "timestamp": at(second),
    }


def voiding(second, target):
    return statement("voided", second) | {"object": {"objectType": "StatementRef", "id": uuid(target)}}


def caliper_event(action, second, thing=LESSON, actor="ann", **more):
    event = {"id": f"urn:uuid:{uuid(second)}", "type": "Event", "actor": actor, "action": action, "object": thing}
    return {"@context": "http://purl.imsglobal.org/ctx/caliper/v1p2", **event, "eventTime": at(second), **more}


def envelope(*data):
    return {"sensor": "https://example.org/sensor", "sendTime": at(0), "dataVersion": "v1p2", "data": list(data)}


def lines(*objects):
    return "".join(json.dumps(one) + "\n" for one in objects)


class Importer:
    def __init__(self, store, folder):
        self.store, self.folder = store, folder

    def __call__(self, content, name="export.log", **options):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return run(self.store, [path], ReadOptions(**options), silent)

    def events(self, *columns):
        events = self.store.snapshot().tables.events.sort("time", maintain_order=True)
        return events.select(columns or ("action", "progress")).rows()

    def holds(self, text):
        return any(text.encode() in file.read_bytes() for file in self.store.folder.glob("studypath.db*"))
