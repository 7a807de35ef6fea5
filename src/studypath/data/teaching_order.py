"""The order in which a course presents its lessons."""

import re
from collections import Counter
from math import isnan

import numpy as np

from studypath.data.arrays import Ints
from studypath.data.catalogue import Catalogue

_NUMBER = re.compile(r"\d{1,9}")


def syllabuses_of(catalogue: Catalogue) -> list[list[int]]:
    """The leaves of each top-level whole in teaching order, then each kind's loose resources that have a position."""
    resource_at = dict(zip(catalogue.nodes.tolist(), range(len(catalogue)), strict=True))
    parts = _by_whole(*catalogue.graph.part_links)
    contained = {part for listed in parts.values() for part in listed}
    syllabuses = [_leaves(root, parts, resource_at, catalogue) for root in parts if root not in contained]

    loose: dict[str, list[int]] = {}
    for resource in np.argsort(catalogue.position, kind="stable")[: (~np.isnan(catalogue.position)).sum()].tolist():
        if catalogue.nodes[resource] not in contained:
            loose.setdefault(catalogue.kinds[resource], []).append(resource)
    return syllabuses + list(loose.values())


def syllabus_of(catalogue: Catalogue, whole: int) -> list[int]:
    """The leaves of one resource, in teaching order."""
    parts, wholes = catalogue.graph.part_links
    inside = np.zeros(len(catalogue.graph.nodes), bool)
    inside[root := int(catalogue.nodes[whole])] = True
    while len(found := parts[inside[wholes] & ~inside[parts]]):
        inside[found] = True
    resources, chosen = np.flatnonzero(inside[catalogue.nodes]), inside[wholes]
    resource_at = dict(zip(catalogue.nodes[resources].tolist(), resources.tolist(), strict=True))
    return _leaves(root, _by_whole(parts[chosen], wholes[chosen]), resource_at, catalogue)


def _by_whole(parts: Ints, wholes: Ints) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    for part, whole in zip(parts.tolist(), wholes.tolist(), strict=True):
        found.setdefault(whole, []).append(part)
    return found


def _leaves(root: int, parts: dict[int, list[int]], resource_at: dict[int, int], catalogue: Catalogue) -> list[int]:
    leaves, pending, seen = [], [root], set()
    while pending:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        if node in parts:
            pending += reversed(_in_teaching_order(parts[node], resource_at, catalogue))
        elif node in resource_at:
            leaves.append(resource_at[node])
    return leaves


def _in_teaching_order(nodes: list[int], resource_at: dict[int, int], catalogue: Catalogue) -> list[int]:
    """By position; failing that by the numbers in titles such as "Lecture 3.2"; failing that as they are listed."""
    titles = {node: catalogue.titles[resource_at[node]] or "" for node in nodes if node in resource_at}
    prefixes = {node: title[: match.start()] for node, title in titles.items() if (match := _NUMBER.search(title))}
    series = Counter(prefixes.values())
    numbered = 2 * sum(count for count in series.values() if count > 1) > len(nodes)
    rank = {prefix: number for number, prefix in enumerate(series)}

    def key(node: int) -> tuple[float, list[float], float]:
        if node not in resource_at:
            return np.inf, [np.inf], np.inf
        position = catalogue.position[resource_at[node]]
        numbers = [np.inf]
        if numbered and node in prefixes:
            numbers = [rank[prefixes[node]], *map(int, _NUMBER.findall(titles[node]))]
        return np.inf if isnan(position) else position, numbers, resource_at[node]

    return sorted(nodes, key=key)
