"""A built model: it ranks any history, follows edits to the catalogue, and is stored as plain arrays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from studypath.data.arrays import Flags, Floats, Ints, batches, in_parallel, padded
from studypath.data.catalogue import Catalogue
from studypath.data.graph import Graph
from studypath.data.histories import Histories
from studypath.data.packing import unpack
from studypath.data.partitions import over_partitions
from studypath.data.records import Link, Resource
from studypath.data.rollup import rolled_up
from studypath.data.sparse import Sparse
from studypath.engine.blend import Blend
from studypath.engine.eligibility import Eligibility, rule_out_touched, strays
from studypath.engine.forest import Forest
from studypath.engine.lookalikes import lookalikes
from studypath.engine.query import Query
from studypath.engine.stages import CANDIDATES, SHORTLIST_CANDIDATES, Stages
from studypath.engine.trials import Trial
from studypath.engine.validation import Figures, Validation
from studypath.measure.rates import Interval
from studypath.models import NEURAL_SCORERS, SCORERS, Edits, Scorer
from studypath.models.counts import News
from studypath.models.popularity import PopularityScorer

LARGE_CATALOGUE = 20_000
"""Beyond this many resources, lists for many learners and edits no longer pass over all of them."""
_LIKENESS = {"text": 0.35, "graph": 0.25, "neighbours": 0.4, "popularity": 1e-6}


@dataclass(frozen=True)
class Recommender:
    catalogue: Catalogue
    main: Stages
    courses: Stages | None
    """Trained on histories that are rolled up to courses, where learners use the parts of courses."""
    usual_kinds: list[str]
    top_rating: float
    model: str | None
    """The scorer that is served alone, if any."""
    trials: dict[str, Trial] = field(default_factory=dict)
    """What each network added, in a build with high effort."""

    @staticmethod
    def unpacked(arrays: Mapping[str, NDArray[Any]], layout: Any) -> "Recommender":
        networks = [part for network in NEURAL_SCORERS.values() for part in (network, *network.parts)]
        parts = Recommender, Catalogue, Graph, Sparse, Stages, Blend, Forest, Trial, *SCORERS.values(), *networks
        recommender: Recommender = unpack(arrays, layout, (*parts, Validation, Figures, Interval))
        return recommender

    @cached_property
    def eligibility(self) -> Eligibility:
        return Eligibility(self.catalogue)

    def updated(
        self, resources: Sequence[Resource], links: Sequence[Link], closed: Sequence[str], thorough: bool = False
    ) -> "Recommender":
        """The recommender for a catalogue with these new or edited resources and links, with no training.

        Unless `thorough`, the scorers of a large catalogue are only patched.
        """
        old, catalogue = self.catalogue, self.catalogue.updated(resources, links, closed)
        if catalogue is old:
            return self
        relinked = np.unique(catalogue.numbers(end for link in links for end in (link.source, link.target)))
        reworded = padded(old.wording, len(catalogue), -1) != catalogue.wording
        numbered = {catalogue.index[resource.id]: resource for resource in resources}
        same = catalogue.kinds is old.kinds and catalogue.position is old.position
        rearranged = not same or any(link.relation == "part_of" for link in links)
        edits = Edits(catalogue, {n: one for n, one in numbered.items() if reworded[n]}, relinked, rearranged)
        thorough = thorough or len(old) <= LARGE_CATALOGUE
        own = self.main.blend.scorers
        scorers = {name: one.updated(edits) if thorough else one.patched(edits) for name, one in own.items()}
        if (alike := self.main.blend.lookalikes) is not None:
            alike = alike.resized(len(catalogue), len(catalogue))
            if thorough and len(changed := edits.changed):
                alike = alike.where(~np.isin(alike.rows, changed)) + lookalikes(scorers, changed)

        def follow(stages: Stages, scorers: dict[str, Scorer]) -> Stages:
            return replace(stages, blend=Blend(scorers, stages.blend.weights, alike, len(old)))

        main, courses = follow(self.main, scorers), self.courses
        if courses:
            own = courses.blend.scorers
            courses = follow(
                courses, {n: one.updated(edits) if one.uses_activity else scorers[n] for n, one in own.items()}
            )
        # A resource of a usual kind that is listed or relabelled takes its new kind along.
        pairs = ((old.kinds[number], one.kind) for number, one in numbered.items() if number < len(old))
        kinds = sorted({*self.usual_kinds, *(new for earlier, new in pairs if earlier in self.usual_kinds)})
        return replace(self, catalogue=catalogue, main=main, courses=courses, usual_kinds=kinds)

    def informed(self, before: Histories, now: Histories) -> "Recommender":
        """The recommender after these learners' histories have grown. Its blend and ranker stay as they are."""

        def follow(stages: Stages, before: Histories, now: Histories) -> Stages:
            scorers = stages.blend.scorers
            news = News(before, now, float(cast(PopularityScorer, scorers[PopularityScorer.name]).learners.sum()))
            if len(news.steps):
                scorers = dict(in_parallel(lambda name: (name, stages.blend.scorers[name].informed(news)), scorers))
            return replace(stages, blend=replace(stages.blend, scorers=scorers, first_added=None))

        rolled = (rolled_up(histories, self.catalogue, self.catalogue.courses) for histories in (before, now))
        return replace(
            self, main=follow(self.main, before, now), courses=self.courses and follow(self.courses, *rolled)
        )

    def wanted(self, query: Query, now: float) -> Flags:
        wanted = self.eligibility.wanted(query, now, tuple(self.usual_kinds))
        return wanted if query.kinds or query.only is not None else wanted & ~self._strays

    @cached_property
    def _strays(self) -> Flags:
        return strays(self.catalogue, cast(PopularityScorer, self.main.blend.scorers[PopularityScorer.name]).learners)

    def mask(self, histories: Histories, wanted: Flags) -> Floats:
        """Histories by resources: zero where a resource may be in the list, else minus infinity."""
        mask = self.eligibility.accessible(histories, wanted)
        rule_out_touched(histories, self.catalogue, mask)
        return mask

    def stages_for(self, histories: Histories, wanted: Flags) -> tuple[Stages, Histories]:
        """The stages that choose among the wanted resources, and the histories as those stages see them."""
        histories = histories.for_scoring()
        if self.courses is None or (wanted & ~self.catalogue.courses).any():
            return self.main, histories
        return self.courses, rolled_up(histories, self.catalogue, self.catalogue.courses)

    def likeness(self, stages: Stages) -> Blend:
        """Scores what resembles a history, rather than what follows it."""
        scorers = stages.blend.scorers
        return stages.blend if self.model else Blend(scorers, _LIKENESS)

    def rank(self, histories: Histories, wanted: Flags, query: Query, alike: bool = False) -> tuple[Ints, Floats]:
        """Each history's best resources and scores, with a score of minus infinity where too few are eligible."""
        sparse = len(histories) > 1 and self._ranks_sparsely
        mask = self.eligibility.sparse_mask(histories, wanted) if sparse else self.mask(histories, wanted)
        stages, seen = self.stages_for(histories, wanted)
        likeness = self.likeness(stages)
        tier = CANDIDATES if query.only is None else SHORTLIST_CANDIDATES
        available = int(np.count_nonzero(wanted))
        return (Stages(likeness) if alike else stages).rank(
            self.catalogue, seen, mask, min(query.k, available), max(min(tier, available), 1), query.diversity, likeness
        )

    def rank_all(self, histories: Histories, query: Query, now: float) -> Iterator[tuple[slice, Ints, Floats]]:
        """`rank` for any number of histories, a batch at a time, on all cores."""
        runs = batches(len(histories), 1 if self._ranks_sparsely else len(self.catalogue))
        parts = ((histories.take(batch), batch) for batch in runs)
        return over_partitions(_ranked, (self, self.wanted(query, now), query), parts)

    @cached_property
    def _ranks_sparsely(self) -> bool:
        """Passing over every resource is the faster way for a small catalogue."""
        blends = [stages.blend for stages in (self.main, self.courses) if stages]
        return len(self.catalogue) > LARGE_CATALOGUE and all(blend.is_sparse for blend in blends)


def _ranked(shared: tuple[Recommender, Flags, Query], histories: Histories, batch: slice) -> tuple[slice, Ints, Floats]:
    recommender, wanted, query = shared
    return batch, *recommender.rank(histories, wanted, query)
