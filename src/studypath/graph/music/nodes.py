"""What each step of the music graph reads and adds to."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from studypath.data.records import Resource
from studypath.graph.facts import INFERRED, Concept, Fact
from studypath.ingest.lectures.names import slug

if TYPE_CHECKING:
    from studypath.data.tables import Tables


@dataclass
class MusicGraph:
    tables: "Tables"
    resources: Sequence[Resource]
    nodes: dict[str, Concept] = field(default_factory=dict)
    """Concepts, and entities such as people and instruments."""
    facts: list[Fact] = field(default_factory=list)

    def trait(self, name: str) -> dict[str, Any]:
        """Its value for each resource that has it."""
        rows = self.tables.traits.filter(name=name).select("resource", "value")
        return {resource: json.loads(value) for resource, value in rows.iter_rows()}

    def entity(self, kind: str, name: str) -> str:
        """The id of the entity of this kind and name, such as `person:franz-schubert`. It is added if it is new."""
        id = f"{kind}:{slug(name)}"
        self.nodes.setdefault(id, Concept(id, name, kind=kind, origin=INFERRED))
        return id
