"""A workspace that takes exports, and tells what it stored."""

import json
from contextlib import closing

import pytest

from studypath import Workspace
from studypath.store import Store
from tests.ingest.exports.builders import packed


class Site:
    def __init__(self, folder, store):
        self.folder, self.store = folder, store
        self.workspace = Workspace(store.folder)

    def ingest(self, files, name="export.bin", **how):
        self.report = self.workspace.ingest(packed(self.folder / name, files, **how))
        return self.report

    @property
    def resources(self):
        return {resource.title: resource for resource in self.store.changes(0).resources}

    @property
    def hidden(self):
        return {title for title, resource in self.resources.items() if not resource.visible}

    def text(self, title):
        return " ".join(segment.text for segment in self.store.segments(self.resources[title].id))

    def links(self, relation):
        titles = {resource.id: resource.title for resource in self.store.changes(0).resources}
        links = (link for link in self.store.changes(0).links if link.relation == relation)
        return {(titles.get(link.source, link.source), titles[link.target]): link.group for link in links}

    def order(self, whole):
        parts = [part for part, parent in self.links("part_of") if parent == whole]
        return sorted(parts, key=lambda title: self.resources[title].position)

    def keeps_secrets(self):
        """Fixtures write SECRET in all that no learner may get."""
        files = [path.read_bytes() for path in self.store.folder.rglob("*") if path.is_file()]
        return not any(b"SECRET" in data for data in [*files, json.dumps(self.report.to_dict()).encode()])


@pytest.fixture
def site(tmp_path):
    with closing(Store(tmp_path / "school")) as store:
        site = Site(tmp_path, store)
        yield site
        site.workspace.close()
