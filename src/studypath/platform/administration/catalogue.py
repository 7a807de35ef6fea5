"""Finding and editing any resource, hidden ones included."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from studypath.data.catalogue import Catalogue
from studypath.data.vocabulary import canonical_kind
from studypath.platform.audit import AuditLog
from studypath.platform.errors import no_such_resource
from studypath.platform.identity import Identity
from studypath.platform.resources import matching
from studypath.serving.arguments import as_fields, as_id
from studypath.serving.live import LiveModel
from studypath.store import Store
from studypath.store.catalogue import find_resources


@dataclass(frozen=True)
class StoredResource:
    """As the tables hold it. Times are seconds since 1970."""

    id: str
    kind: str
    title: str | None
    description: str | None
    url: str | None
    level: str | None
    duration: float | None
    tags: tuple[str, ...]
    visible: bool
    opens: float | None
    closes: float | None


def catalogue_of(store: Store, live: LiveModel) -> Catalogue | None:
    """None while nothing has been ingested."""
    with store.database.connection() as connection:
        empty = not connection.rows("SELECT 1 FROM resources LIMIT 1")
    return None if empty else live.current().recommender.catalogue


def search(catalogue: Catalogue, words: str = "", kind: str = "", visible: bool | None = None) -> list[int]:
    """Resources with these words in their title, after the one that has them as its id."""
    among = np.ones(len(catalogue), bool) if visible is None else catalogue.visible == visible
    if kind:
        among &= catalogue.of_kinds([canonical_kind(kind)])
    found = matching(catalogue, among, None, None, None, words := words.strip())
    named = catalogue.index.get(words)
    if named is not None and among[named]:
        return [named, *(number for number in found if number != named)]
    return found


def stored(store: Store, resource: str) -> StoredResource:
    with store.database.connection() as connection:
        found = find_resources(connection, [resource := as_id(resource)])
    if not found:
        raise no_such_resource(resource)
    return StoredResource(*(getattr(found[resource], field.name) for field in fields(StoredResource)))


def edit(store: Store, who: Identity, resource: str, changes: dict[str, Any]) -> StoredResource:
    """The next answer follows, with no build."""
    before = stored(store, resource)
    store.edit_resource(before.id, **as_fields(changes))
    after = stored(store, resource)
    changed = [name for name in changes if getattr(before, name) != getattr(after, name)]
    if "visible" in changed:
        changed.remove("visible")
        AuditLog(store.database).add(who, "resource.show" if after.visible else "resource.hide", before.id)
    if changed:
        AuditLog(store.database).add(who, "resource.edit", before.id, fields=changed)
    return after
