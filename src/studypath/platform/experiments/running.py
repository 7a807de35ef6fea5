"""One server's part in the running experiment: each learner's list by their arm, and its impressions."""

import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from studypath.engine.recommender import Recommender
from studypath.engine.stages import Stages
from studypath.errors import StudypathError
from studypath.models.popularity import PopularityScorer
from studypath.platform.experiments.design import Arm, Experiment
from studypath.platform.experiments.impressions import ImpressionBuffer
from studypath.platform.experiments.registry import Experiments
from studypath.serving import answers
from studypath.serving.arguments import Names, as_query
from studypath.serving.live import LiveModel, Model
from studypath.serving.results import Recommendations
from studypath.serving.standings import standing_of
from studypath.store import Store


class Serving(Protocol):
    def current(self) -> Model:
        """The model that learners outside an experiment get."""


class _Server:
    """Of one arm."""

    def __init__(self, store: Store, live: Serving, arm: Arm) -> None:
        self._store, self._arm = store, arm
        self._live = live if arm.model is None else LiveModel(store, arm.model)
        self._baseline: tuple[Model, Recommender] | None = None

    def current(self) -> tuple[Model, Recommender]:
        model, baseline = self._live.current(), self._baseline
        if not self._arm.popularity:
            return model, model.recommender
        if baseline is None or baseline[0] is not model:
            baseline = self._baseline = model, _by_popularity(model.recommender)
        return baseline

    def recommend(
        self, model: Model, recommender: Recommender, learner: str, k: int = 10, *, kind: Names = None,
        tag: Names = None, only: Names = None, exclude: Names = None, diversity: float = 0.0,
        cursor: str | None = None, language: str = "en",
    ) -> Recommendations | None:  # fmt: skip
        """None for a learner who has opted out."""
        query = as_query(k, kind, tag, only, exclude, diversity if self._arm.diversity is None else self._arm.diversity)
        standing = replace(standing_of(self._store, model, learner, None, time.time()), recommender=recommender)
        return answers.recommended(standing, query, cursor, language) if standing.personalised else None


class Running:
    """Serving reads only what `refresh` last found, and writes nothing until `impressions.flush`."""

    def __init__(self, store: Store, live: Serving) -> None:
        self._store, self._live = store, live
        self._refreshing = threading.Lock()
        self._now: tuple[Experiment, list[_Server]] | None = None
        self.impressions = ImpressionBuffer(store.database)

    def refresh(self) -> None:
        """Also loads each arm's model, so that no request has to."""
        with self._refreshing:
            experiment, now = Experiments(self._store).running(), self._now
            if experiment is None:
                now = None
            elif now is None or now[0] != experiment:
                now = experiment, [_Server(self._store, self._live, arm) for arm in experiment.arms]
            for server in now[1] if now else ():
                with suppress(StudypathError):
                    server.current()
            self._now = now

    def serve(self, learner: str, surface: str, arguments: dict[str, Any]) -> tuple[str, Recommendations] | None:
        """The arm's name and its list for the arguments of `recommend`, or None for the usual list."""
        if (now := self._now) is None:
            return None
        experiment, servers = now
        place = experiment.place_of(self._store.own_id("learners", learner))
        try:
            model = servers[place].current()
        except StudypathError:
            # A damaged version must cost no learner their list. The sample-ratio check shows the gap that it leaves.
            return None
        if (items := servers[place].recommend(*model, learner, **arguments)) is None:
            return None
        self.impressions.add(experiment.number, place, learner, surface, [item.resource for item in items])
        return experiment.arms[place].name, items


def _by_popularity(recommender: Recommender) -> Recommender:
    name = PopularityScorer.name

    def alone(stages: Stages) -> Stages:
        blend = replace(stages.blend, scorers={name: stages.blend.scorers[name]}, weights={name: 1.0}, lookalikes=None)
        return replace(stages, blend=blend, forest=None)

    courses = recommender.courses and alone(recommender.courses)
    return replace(recommender, main=alone(recommender.main), courses=courses, model=name)
