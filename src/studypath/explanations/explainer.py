"""From the Shapley values of a score to sentences."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.rollup import FINISHED, ROUNDING
from studypath.engine.query import Query
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.explanations.causes import FORMAT, NEW, READINESS, cause_of
from studypath.explanations.claims import Citing, Claim, Standalone
from studypath.explanations.results import Explanation, Fact, Reason
from studypath.explanations.scoring import Scoring
from studypath.explanations.sources import Sources
from studypath.explanations.wording import Wording

_LEAST_SHARES = (0, 0.001, 0.001, 0.1, 0.1)
"""For each sentence in turn, the share of the first one's value that its cause must exceed."""
_WITHOUT_SCORER = {FORMAT: "resource", NEW: NEW}


@dataclass(frozen=True)
class Explainer:
    """Explains the resources of one list. It does no work until it is asked."""

    standing: Standing
    wanted: Flags
    query: Query
    wording: Wording
    alike: bool = False
    """The list holds what resembles the history's one resource, and is for nobody in particular."""

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring.of(self.standing.recommender, self.standing.history, self.wanted, self.query, self.alike)

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self.scoring, self.standing.visible, self.standing.recommender.model is not None)

    @cached_property
    def _claims(self) -> tuple[Citing, Standalone]:
        parts = self.standing, self.scoring.stages, self.wording
        return Citing(*parts), Standalone(*parts)

    @cached_property
    def _first_turn(self) -> int:
        """It moves on with each event, so that wording changes between visits and never between equal requests."""
        events = self.standing.events
        return len(events) + (zlib.crc32(str(events[0].resource).encode(errors="replace")) if events else 0)

    def explain(self, resource: int, place: int = 0) -> Explanation:
        """`place` is the resource's place in the list. Neighbours take different wordings."""
        shapley, parts = self.scoring.by_cause(resource), self.scoring.parts_of(resource)
        # Readiness speaks mostly through the ranker, and its sentences check their own facts.
        scorers = sorted(
            (name for name in parts if parts[name] > 0 or name == READINESS), key=lambda name: -parts[name]
        )
        cited = self._sources.liked.tolist() if self.alike else self._sources.mattering(resource)
        reasons: list[Reason] = []
        for cause, value in shapley.values.items():
            least = _LEAST_SHARES[len(reasons)] * reasons[0].value if reasons else 0
            if value <= least:
                break
            own = [_WITHOUT_SCORER[cause]] if cause in _WITHOUT_SCORER else [s for s in scorers if cause_of(s) == cause]
            for scorer, source, claim in self._offers(own, cited, resource):
                if claim:
                    reasons.append(self._reason(claim, scorer, source, resource, value, place, reasons))
                    break
            if len(reasons) == len(_LEAST_SHARES):
                break
        filler = self.wording.template("filler")
        return Explanation(
            reasons or [Reason(filler, "filler", template=filler)], shapley, self._sources.by_resource(resource)
        )

    def _offers(
        self, scorers: list[str], cited: list[int], resource: int
    ) -> Iterator[tuple[str, int | None, Claim | None]]:
        """What might be said for one cause's scorers, the most specific first."""
        citing, standalone = self._claims
        for source in cited:
            for scorer in scorers:
                if self._sources.leads(scorer, source, resource):
                    yield scorer, source, citing.claim(scorer, source, resource)
        for scorer in scorers:
            yield scorer, None, standalone.impersonal(scorer, resource)
            if not self.alike and self.standing.personalised:
                yield scorer, None, standalone.of_learner(scorer, resource)
                if liked := self._sources.liked.tolist():
                    yield scorer, None, standalone.of_history(scorer, resource, liked)

    def _reason(
        self, claim: Claim, scorer: str, source: int | None, resource: int, value: float, place: int,
        earlier: list[Reason],
    ) -> Reason:  # fmt: skip
        slots, facts, cited = claim.slots, claim.facts, None
        facts = facts or (Fact(self.standing.catalogue.ids[resource], "favoured_by", scorer),)
        if source is not None:
            cited, name = self.standing.catalogue.ids[source], self.wording.quoted(self.standing.catalogue.name(source))
            state = None if any(reason.resource == cited for reason in earlier) else self._state(source)
            slots = slots | {"source": self.wording.say(state, name=name) if state else name}
            facts = (
                facts if self.alike else (*facts, Fact(cited, state.removeprefix("just ") if state else "in_history"))
            )
        template = self.wording.template(claim.kind, self._first_turn + place)
        cause = "ranker" if scorer == _WITHOUT_SCORER[FORMAT] else scorer
        return Reason(template.format(**slots), cause, cited, cause_of(scorer), value, facts, template, slots)

    def _state(self, source: int) -> str | None:
        """Only the resource's own known progress counts: what was merely opened is neither started nor finished."""
        steps = self.standing.history.steps
        progress = np.fmax.reduce(steps.progress[steps.resource == source], initial=np.nan)
        if progress >= FINISHED + (ROUNDING if self.standing.catalogue.courses[source] else -ROUNDING):
            return "just finished" if self._just_finished == source else "finished"
        return "started" if progress > 0 else None

    @cached_property
    def _just_finished(self) -> int | None:
        """The last resource of the history, unless its step is known to be over a day old."""
        steps = self.standing.history.steps
        return None if self.standing.now - steps.time[-1] > 86_400 else int(steps.resource[-1])


def reasons_for(standing: Standing, resource: str, language: str = "en") -> list[Reason]:
    """Why one resource suits a learner, whether or not it would reach their list. One that they have taken has none."""
    number = standing.catalogue.index.get(resource)
    if number is None or not standing.visible[number]:
        raise StudypathError(f"There is no resource with the id {resource!r}.")
    query = Query(1, only=(resource,))
    explainer = Explainer(standing, standing.recommender.wanted(query, standing.now), query, Wording(language))
    return explainer.explain(number, number).reasons if len(explainer.scoring.candidates) else []
