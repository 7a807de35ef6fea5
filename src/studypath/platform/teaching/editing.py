"""A teacher's edits of the graph, kept to what concerns the course."""

from dataclasses import dataclass
from typing import Literal

from studypath.errors import StudypathError
from studypath.graph.editor import Cycle, Editor, cycle_refusal
from studypath.graph.facts import SAME_AS, TEACHES, Fact
from studypath.platform.errors import Conflict, Forbidden
from studypath.platform.teaching.concepts import one_link
from studypath.platform.teaching.scope import Scope

Action = Literal["add", "confirm", "reject", "merge", "rename"]
Relation = Literal["prerequisite_of", "broader_than", "related_to", "teaches", "same_as"]


@dataclass(frozen=True)
class Correction:
    action: Action
    source: str
    relation: Relation | None = None
    target: str | None = None
    name: str | None = None


def correct(scope: Scope, editor: Editor, wish: Correction) -> str | None:
    """Gives the id of a concept or lesson that the edit was about, if one is left."""
    try:
        return _on_link(scope, editor, wish, wish.relation) if wish.relation else _on_concept(scope, editor, wish)
    except Cycle as cycle:
        names = (scope.atlas.graph.name(node) if scope.nameable(node) else "(hidden)" for node in cycle.nodes)
        raise Conflict(cycle_refusal(names)) from None


def _on_concept(scope: Scope, editor: Editor, wish: Correction) -> str | None:
    if wish.action == "add":
        lesson = _own(scope, scope.find(wish.target or scope.course, concept=False))
        known = scope.atlas.named(" ".join(wish.source.split()))
        if any(node in scope.atlas.graph.concepts and scope.nameable(node) for node in known):
            editor.add(lesson, TEACHES, concept := scope.find(wish.source, concept=True))
            return concept
        return editor.add_taught(wish.source, lesson)
    concept = _own(scope, scope.find(wish.source, concept=True))
    if wish.action == "confirm":
        editor.confirm(concept)
    elif wish.action == "rename":
        editor.rename(_unshared(scope, concept), _given(wish.name, "the new name"))
    elif wish.action == "merge":
        into = scope.find(_given(wish.target, "the concept to merge it into"), concept=True)
        editor.merge(_unshared(scope, concept), into)
        return into
    elif all(teacher in scope.outline.resources for teacher in scope.atlas.teachers(concept)) and not scope.shared(
        concept
    ):
        editor.reject(concept)
    else:
        editor.reject_all(fact.triple for fact in scope.outline.concepts[concept])
    return None if wish.action == "reject" else concept


def _on_link(scope: Scope, editor: Editor, wish: Correction, relation: str) -> str:
    if wish.action in ("merge", "rename"):
        raise StudypathError(f"To {wish.action} a concept, give no relation.")
    teaching, merging = relation == TEACHES, relation == SAME_AS
    source = scope.find(wish.source, concept=False if teaching else merging or None)
    target = scope.find(_given(wish.target, "the other end of the link"), concept=teaching or merging or None)
    if wish.action != "add":
        one_link(scope, source, relation, target)
    elif not scope.outline.concerns(Fact(source, relation, target)):
        _own(scope, source if teaching else target)
    if merging and wish.action != "reject":
        if source not in scope.outline or scope.shared(source):
            source, target = target, source
        editor.merge(_unshared(scope, _own(scope, source)), target)
    else:
        {"add": editor.add, "confirm": editor.confirm, "reject": editor.reject}[wish.action](source, relation, target)
    return target


def _own(scope: Scope, node: str) -> str:
    if node not in scope.outline:
        raise Forbidden(f"“{scope.atlas.graph.name(node)}” is not part of this course, so it cannot be changed here.")
    return node


def _unshared(scope: Scope, concept: str) -> str:
    if scope.shared(concept):
        name = scope.atlas.graph.name(concept)
        raise Forbidden(f"Other teachers' courses rely on “{name}”, so only an administrator can rename or merge it.")
    return concept


def _given(value: str | None, what: str) -> str:
    if not value or not value.strip():
        raise StudypathError(f"Give {what}.")
    return value
