"""Gives each course, module and lecture its id: the one that it had before, even under another name."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path

from studypath.ingest.lectures.namesakes import unused
from studypath.ingest.lectures.outline import COURSE, MODULE, Branch, Node


def identify(branches: Sequence[Branch], origins: Mapping[str, Node]) -> list[Node]:
    """Sets `id` and `whole` in every node. Returns what was in these courses and no longer is."""
    nodes = [branch.node for branch in branches]
    free = dict(origins)
    _claim(nodes, free, lambda node: (node.course, node.file))
    # Captions that have gained their recording, or a name that changed only in case or punctuation.
    _claim(nodes, free, lambda node: (node.proposed_id, node.kind in (COURSE, MODULE)))

    homes = {node.course: node.folder for node in nodes if node.kind == COURSE}
    gone = {
        id: origin
        for id, origin in free.items()
        if origin.course in homes
        and not (homes[origin.course] and (Path(homes[origin.course]).parent / origin.file).exists())
    }
    _claim([node for node in nodes if node.digest], gone, lambda node: (node.course, node.digest))
    # A renamed module is known by its parts.
    for branch in reversed(branches):
        before = origins.get(branch.node.id)
        if before and branch.whole and not branch.whole.node.id and before.whole in gone:
            branch.whole.node.id = gone.pop(before.whole).id

    taken = set(origins)
    for branch in branches:
        node = branch.node
        if not node.id:
            node.id = unused(node.proposed_id, taken)
            taken.add(node.id)
        node.whole = branch.whole.node.id if branch.whole else None
    return list(gone.values())


def _claim(nodes: Sequence[Node], free: dict[str, Node], key: Callable[[Node], Hashable]) -> None:
    """Nodes without an id take that of a free origin with the same key, which leaves `free`."""
    candidates = defaultdict(list)
    for origin in free.values():
        candidates[key(origin)].append(origin.id)
    for node in nodes:
        if not node.id and (ids := candidates.get(key(node))):
            node.id = free.pop(ids.pop(0)).id
