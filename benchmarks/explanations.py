"""Whether reasons are true and quick: their values, their facts, the history that they cite, and their cost."""

import random
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from statistics import mean, median

import numpy as np

from benchmarks.cited_facts import Records
from benchmarks.data import benchmarks_in, command_line
from benchmarks.report import milliseconds, print_heading, print_table
from benchmarks.scratch import scratch
from benchmarks.timing import K
from studypath.engine.query import Query
from studypath.engine.standing import Standing
from studypath.workspace import Workspace

_GROUPS = "every history", "3 or more resources", "5 or more resources", "random among the uncited"
_CEILING = "the best removal of as many, in place of the cited"
_TRIED = 8
"""The best removal is sought among this many of the latest resources, and the cited ones."""
_DEEPEST = 96
"""A resource that falls further counts as ranked just below this."""


def rank_without(standing: Standing, resource: str, removed: frozenset[str]) -> int:
    """The removed resources stay out of the list, or they would push it down merely by returning."""
    standing = replace(standing, events=[event for event in standing.events if event.resource not in removed])
    recommender, query = standing.recommender, Query(_DEEPEST, exclude=tuple(removed))
    ranked = recommender.rank(standing.history, recommender.wanted(query, standing.now), query)[0][0].tolist()
    return [*ranked, standing.catalogue.index[resource]].index(standing.catalogue.index[resource]) + 1


def measured(school: Workspace, count: int, seed: int = 0, ceiling: bool = False) -> dict[str, str]:
    records, rng = Records(school._store.snapshot().tables, school.graph()), random.Random(seed)
    learners = rng.sample(sorted(records.routes), min(count, len(records.routes)))
    school.recommend(learners[0], K).to_dict()
    times, errors, sentences, citing, facts, falls = [], [], [], [], [], defaultdict(list)
    for learner in learners:
        items, standing = school.recommend(learner, K), school._standing(learner)
        started = time.process_time()
        reasons = [item.reasons for item in items]
        times.append(time.process_time() - started)
        errors += [abs(item.shapley.total / item.score - 1) for item in items]
        sentences += map(len, reasons)
        facts += [records.hold(fact, standing) for own in reasons for reason in own for fact in reason.facts]
        taken = list(records.routes[learner])
        for rank in (1, rng.randint(2, K)):
            resource = items[rank - 1].resource
            cited = frozenset(reason.resource for reason in reasons[rank - 1] if reason.resource)
            citing.append(bool(cited))
            if cited:
                for group, pair in _falls(standing, resource, rank, cited, taken, rng, ceiling):
                    falls[group].append(pair)
    figures = {
        "Largest relative error of base + values against the score": f"{max(errors):.0e}",
        "Cited facts that hold": f"{sum(facts):,} of {len(facts):,}",
        "Sentences for an item, mean": f"{mean(sentences):.1f}",
        "Items with three or more": f"{mean(number >= 3 for number in sentences):.0%}",
        "Items that cite the history": f"{mean(citing):.0%}",
        f"CPU time of reasons for {K} items, median": milliseconds(median(times)),
        "The same, 95th percentile": milliseconds(float(np.percentile(times, 95))),
    }
    return figures | {
        f"Places lost, cited / random: {group}": _compared(falls[group]) for group in (*_GROUPS, _CEILING)
    }


def _falls(
    standing: Standing, resource: str, rank: int, cited: frozenset[str], taken: list[str], rng: random.Random,
    ceiling: bool,
) -> Iterator[tuple[str, tuple[int, int]]]:  # fmt: skip
    """The places lost without the cited resources and without as many random ones, for each group that applies."""

    def fall(removed: Iterable[str]) -> int:
        return rank_without(standing, resource, frozenset(removed)) - rank

    everyone, three, five, uncited = _GROUPS
    pair = fall(cited), fall(rng.sample(taken, len(cited)))
    yield from ((group, pair) for group, least in ((everyone, 1), (three, 3), (five, 5)) if len(taken) >= least)
    if ceiling:
        rivals = combinations(dict.fromkeys([*cited, *taken[-_TRIED:]]), len(cited))
        yield _CEILING, (max(map(fall, rivals)), pair[1])
    if len(others := [one for one in taken if one not in cited]) >= len(cited):
        yield uncited, (pair[0], fall(rng.sample(others, len(cited))))


def _compared(falls: list[tuple[int, int]]) -> str:
    if not falls:
        return "-"
    cited, chance = np.mean(falls, 0)
    return f"{cited:.1f} / {chance:.2f}{f' = {cited / chance:.1f}×' if chance > 0 else ''} ({len(falls)} items)"


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=["videos", "tutorials"], help="(%(default)s)")
    parser.add_argument("--learners", type=int, default=600, help="how many are sampled (%(default)s)")
    parser.add_argument("--ceiling", action="store_true", help="also find the most that any citation could lose")
    options = parser.parse_args()
    print_heading("Explanations", options.database)
    columns = {}
    for benchmark in benchmarks_in(options.data, *options.names):
        with scratch(options.database) as place, Workspace(place.folder / "workspace", place.database) as school:
            school.ingest(benchmark.tables)
            school.build()
            columns[benchmark.name] = measured(school, options.learners, ceiling=options.ceiling)
    rows = ([label, *(figures[label] for figures in columns.values())] for label in next(iter(columns.values())))
    print_table("Each sampled learner's first item and one other are tested by removal.", ("Figure", *columns), rows)


if __name__ == "__main__":
    main()
