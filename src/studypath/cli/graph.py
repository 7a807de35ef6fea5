"""The commands that read and correct the knowledge graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from studypath.cli.common import Folder, Json, command_group, opened
from studypath.cli.output import print_counts, print_json, say
from studypath.data.segments import clock

if TYPE_CHECKING:
    from studypath.graph.facts import Evidence, Fact
    from studypath.graph.knowledge import KnowledgeGraph

commands = command_group("Read, correct and export the knowledge graph.")


Most = Annotated[int, typer.Option("-k", min=1, help="How many to show.")]
Source = Annotated[str, typer.Argument(help="A concept or resource, by id or name.")]
Relation = Annotated[str | None, typer.Argument(help="teaches, prerequisite_of, broader_than, related_to, ...")]
Target = Annotated[str | None, typer.Argument()]


def _read(workspace: Path | None) -> "KnowledgeGraph":
    with opened(workspace) as school:
        return school.graph()


@commands.command()
def show(
    name: Annotated[str | None, typer.Argument(help="A concept or resource, by id or name.")] = None,
    k: Most = 20,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Show the facts about one thing, with their evidence; or what each resource teaches."""
    if name is None:
        _overview(_read(workspace), k, as_json)
        return
    with opened(workspace) as school:
        reader = school.graph_editor.graph
        graph = reader.around([node := reader.find(name)])
    concept, facts = graph.concept(node), graph.facts
    if as_json:
        print_json({"id": node, "concept": concept and concept._asdict(), "facts": list(map(_plain, facts))})
        return
    say(f"{graph.name(node)} ({node})")
    if concept:
        say(f"A {concept.kind}; {concept.origin}, {concept.confidence:.2f}. {concept.description or ''}")
        if concept.aliases:
            say(f"Also called: {', '.join(concept.aliases)}")
    _print_facts(graph, sorted(facts, key=lambda fact: (fact.relation == "mentions", fact.relation)), k)


def _overview(graph: "KnowledgeGraph", k: int, as_json: bool) -> None:
    if as_json:
        concepts = [concept._asdict() for concept in graph.concepts.values()]
        print_json({"concepts": concepts, "facts": list(map(_plain, graph.facts))})
        return
    print_counts(graph.counts())
    taught: dict[str, list[str]] = {}
    for fact in graph.facts:
        if fact.relation == "teaches":
            taught.setdefault(fact.source, []).append(graph.name(fact.target))
    for resource in [resource for resource in graph.resources if resource in taught][:k]:
        say(f"{graph.name(resource)} teaches: {'; '.join(taught[resource])}")
    _say_rest(len(taught) - k)


@commands.command()
def review(k: Most = 20, workspace: Folder = None, as_json: Json = False) -> None:
    """List the doubtful merges and facts that await confirming or rejecting."""
    graph = _read(workspace)
    if as_json:
        print_json(list(map(_plain, graph.review)))
    elif graph.review:
        _print_facts(graph, graph.review, k)
    else:
        say("Nothing awaits review.")


@commands.command()
def analyse(k: Most = 10, workspace: Folder = None, as_json: Json = False) -> None:
    """Show central concepts, communities, similar courses, and concepts that nothing teaches."""
    from studypath.graph import analytics

    graph = _read(workspace)
    central, groups = analytics.centrality(graph), analytics.communities(graph)
    overlaps, gaps = analytics.course_similarity(graph), analytics.untaught(graph)
    if as_json:
        similar = [overlap._asdict() for overlap in overlaps]
        print_json({"centrality": central, "communities": groups, "course_similarity": similar, "untaught": gaps})
        return

    def named(nodes: list[str]) -> str:
        return "; ".join(map(graph.name, nodes[:k])) or "none"

    say(f"Most central: {named(list(central))}")
    say(f"Taught by nothing ({len(gaps):,}): {named(gaps)}")
    say(f"Communities ({len(groups):,}):")
    for group in groups[:k]:
        say(f"  {len(group):,} concepts: {named(group)}")
    say("Similar courses:" if overlaps else "No two courses share a concept.")
    for first, second, similarity, shared in overlaps[:k]:
        say(f"  {similarity:.2f} {graph.name(first)} and {graph.name(second)}: {named(shared)}")


@commands.command()
def export(
    output: Annotated[Path, typer.Option(help="A .csv, .ttl or .graphml file.")],
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Write the graph to a file."""
    from studypath.graph import export

    graph = _read(workspace)
    export.export(graph, output)
    if as_json:
        print_json({"output": str(output), "facts": len(graph.facts)})
    else:
        say(f"Wrote {len(graph.facts):,} facts to {output}.")


def _judgement(action: str, summary: str) -> None:
    @commands.command(action, help=summary)
    def judge(
        source: Source,
        relation: Relation = None,
        target: Target = None,
        workspace: Folder = None,
        as_json: Json = False,
    ) -> None:
        _edit(workspace, as_json, action, source, relation, target)


_judgement("add", "Add a fact (SOURCE RELATION TARGET), or a concept by its name.")
_judgement("confirm", "Confirm a fact (SOURCE RELATION TARGET) or a concept.")
_judgement("reject", "Take a fact (SOURCE RELATION TARGET) or a concept out of the graph.")


@commands.command()
def merge(concept: str, into: str, workspace: Folder = None, as_json: Json = False) -> None:
    """Make one concept an alias of another."""
    _edit(workspace, as_json, "merge", concept, into)


@commands.command()
def rename(concept: str, name: str, workspace: Folder = None, as_json: Json = False) -> None:
    """Give a concept another name."""
    _edit(workspace, as_json, "rename", concept, name)


def _edit(workspace: Path | None, as_json: bool, action: str, *arguments: str | None) -> None:
    with opened(workspace) as school:
        getattr(school.graph_editor, action)(*arguments)
    if as_json:
        print_json({"action": action, "arguments": [argument for argument in arguments if argument is not None]})
    else:
        say("Done. Recommendations follow from the next build.")


def _plain(fact: "Fact") -> dict[str, Any]:
    return fact._asdict() | {"evidence": [evidence._asdict() for evidence in fact.evidence]}


def _print_facts(graph: "KnowledgeGraph", facts: list["Fact"], k: int) -> None:
    for fact in facts[:k]:
        source, target = graph.name(fact.source), graph.name(fact.target)
        say(f"“{source}” {fact.relation} “{target}” ({fact.origin}, {fact.confidence:.2f})")
        for evidence in fact.evidence[:2]:
            say(f"    {_place(evidence)}{evidence.text}")
    _say_rest(len(facts) - k)


def _place(evidence: "Evidence") -> str:
    if evidence.resource is None:
        return ""
    where = "" if evidence.page is None else f", page {evidence.page}"
    if evidence.start is not None:
        where = f", {clock(evidence.start)}"
    if evidence.bar is not None:
        where = f", bar {evidence.bar}"
    return f"{evidence.resource}{where}, {evidence.modality}: "


def _say_rest(count: int) -> None:
    if count > 0:
        say(f"… and {count:,} more; raise -k to see them.")
