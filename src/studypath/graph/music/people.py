"""One node for each person, however the files spell the name."""

from collections import defaultdict

from studypath.graph.music.joining import Rulings, doubt
from studypath.graph.music.nodes import MusicGraph
from studypath.music.alignment.people import Name, pairs_of_people, parse_name
from studypath.music.findings import PERSON

_DOUBTFUL = 0.45


def join_people(graph: MusicGraph, rulings: Rulings) -> None:
    people = {id: node for id, node in graph.nodes.items() if node.kind == PERSON}
    names = {id: name for id, node in people.items() if (name := parse_name(node.name))}

    def plainness(id: str) -> tuple[object, ...]:
        text = people[id].name
        return names[id].fullness, "," not in text and "(" not in text, not text.isupper(), not text.isascii(), id

    ids = sorted(names, key=plainness, reverse=True)
    spellings: dict[Name, list[str]] = defaultdict(list)
    for id in ids:
        spellings[names[id]].append(id)
    pairs = [(spellings[short][0], spellings[full][0], sure) for short, full, sure in pairs_of_people(spellings)]
    same = [(group[0], id) for group in spellings.values() for id in group[1:]]
    groups = rulings.groups(ids, same + [(short, full) for short, full, sure in pairs if sure])
    survivor = {id: head for head, group in groups.items() for id in group}

    for id in people:
        del graph.nodes[id]
    for head, group in groups.items():
        fullest, *aliases = (people[id].name for id in group)
        graph.nodes[head] = people[head]._replace(name=fullest, aliases=tuple(aliases))
    # "Traditional" and "Anonymous" are nobody.
    graph.facts = [
        fact._replace(target=survivor.get(fact.target, fact.target))
        for fact in graph.facts
        if fact.target in survivor or fact.target not in people
    ]
    for one, other in sorted({(survivor[one], survivor[other]) for one, other in same + [pair[:2] for pair in pairs]}):
        if one != other:
            reason = f"{graph.nodes[one].name} may be {graph.nodes[other].name}."
            graph.facts.append(doubt(one, other, _DOUBTFUL, reason))
