"""The one application object. It only wires the parts together."""

from __future__ import annotations

import os
import time as clock
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from studypath.cluster import connected
from studypath.engine.standing import Standing
from studypath.ingest import IngestReport, ingest
from studypath.progress import Progress, silent
from studypath.readers.options import DateOrder, DecimalMark, ReadOptions
from studypath.serving import answers
from studypath.serving.arguments import Id, Names, as_event, as_fields, as_id, as_ids, as_query
from studypath.serving.build_report import BuildReport
from studypath.serving.live import LiveModel
from studypath.serving.results import Recommendations
from studypath.serving.standings import standing_of
from studypath.settings import PathLike, database_url, scheduler_address, workspace_folder
from studypath.store import Store

if TYPE_CHECKING:
    import polars as pl

    from studypath.advisor.conversation import Conversation
    from studypath.evaluation import Evaluation
    from studypath.evaluation.research import Research
    from studypath.explanations.absence import WhyNot
    from studypath.graph.editor import Editor
    from studypath.graph.knowledge import KnowledgeGraph
    from studypath.graph.music.outside import LinkReport
    from studypath.graph.music.performance import Performance
    from studypath.learner.matching.results import CourseMatch
    from studypath.music.scores.analysis import Analysis
    from studypath.paths.results import LearningPath
    from studypath.platform.accounts import Accounts
    from studypath.platform.backup import Backup, Restored
    from studypath.platform.experiments import Experiments
    from studypath.platform.rights import Rights
    from studypath.platform.versions import Versions
    from studypath.search.results import Answer
    from studypath.search.sparql.results import Solutions
    from studypath.serving.learners import Knowledge, Subject
    from studypath.serving.searching import Searcher


class Workspace:
    """One platform's data and models. It may be shared between threads, and opened by several processes.

    `folder` defaults to STUDYPATH_WORKSPACE, else `./studypath-data`. `database` is a PostgreSQL URL; it defaults to
    STUDYPATH_DATABASE, else SQLite in the folder. Faults that the caller can fix raise `StudypathError`.

    `scheduler`, where a method takes it, is the address of a Dask cluster to work on. It defaults to
    STUDYPATH_SCHEDULER, and "" means this machine alone.
    """

    def __init__(self, folder: PathLike | None = None, database: str | None = None) -> None:
        self.folder = workspace_folder(folder)
        self._store = Store(self.folder, database_url(database))
        self._live = LiveModel(self._store)

    def close(self) -> None:
        if "_searcher" in vars(self):
            self._searcher.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _standing(self, learner: Id | None = None, history: Names = None) -> Standing:
        return standing_of(self._store, self._live.current(), learner, history, clock.time())

    def ingest(
        self,
        *paths: PathLike | Iterable[PathLike],
        columns: Mapping[str, str] | None = None,
        timezone: str = "UTC",
        encoding: str | None = None,
        date_order: DateOrder | None = None,
        decimal: DecimalMark | None = None,
        speech_model: str | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> IngestReport:
        """Read files, folders and archives of tables and lectures. All of it is stored, or on an error none."""
        found = [Path(one) for path in paths for one in ([path] if isinstance(path, str | os.PathLike) else path)]
        options = ReadOptions(columns or {}, timezone, encoding, date_order, decimal, speech_model)
        with connected(scheduler_address(scheduler), self.folder):
            return ingest(self._store, found, options, progress)

    def build(
        self,
        model: str | None = None,
        *,
        effort: str = "normal",
        neural: bool = False,
        encoder: str | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> BuildReport:
        """Build the graph, train on everything stored and serve the result.

        `model` names one scorer to serve alone. With `effort` "high", the networks are trained too, and those that help
        join the engine. `neural` adds the neural pass to the graph. So does `encoder`, which
        names its transformer on the Hugging Face hub, or its folder.
        """
        from studypath.serving.building import build

        with connected(scheduler_address(scheduler), self.folder):
            report = build(self._store, model, effort, neural, encoder, progress)
        return self._indexed(report, progress)

    def backup(self, file: PathLike, *, progress: Progress = silent) -> Backup:
        """Save one moment of the database, its model and its lectures in a verified file. Serving goes on."""
        from studypath.platform.backup import back_up

        return back_up(self._store, Path(file).expanduser(), progress)

    @staticmethod
    def verify_backup(file: PathLike, *, progress: Progress = silent) -> Backup:
        """What a backup holds. It raises if a checksum, a page of the database or a row count is wrong."""
        from studypath.platform.backup import verify

        return verify(Path(file).expanduser(), progress)

    @staticmethod
    def restore(
        file: PathLike,
        folder: PathLike | None = None,
        database: str | None = None,
        *,
        erasures_from: PathLike | None = None,
        progress: Progress = silent,
    ) -> Restored:
        """Make a new workspace from a backup, without the learners who were erased since. Read its `warnings`."""
        from studypath.platform.backup import restore

        later = Path(erasures_from).expanduser() if erasures_from else None
        return restore(Path(file).expanduser(), workspace_folder(folder), database_url(database), later, progress)

    def update(self, *, scheduler: str | None = None, progress: Progress = silent) -> BuildReport:
        """Let the model in use learn from the latest events, in a fraction of a build's time; or build, if due."""
        from studypath.serving.updating import update

        with connected(scheduler_address(scheduler), self.folder):
            report = update(self._store, progress)
        return self._indexed(report, progress)

    def _indexed(self, report: BuildReport, progress: Progress) -> BuildReport:
        if report.graph:
            self._searcher.prepare(self._live.current(), self._standing(), progress)
        return report

    def graph(self) -> KnowledgeGraph:
        """The knowledge graph as it stands now: what the last build found, the tables, and every edit."""
        from studypath.graph import stored

        return stored.current(self._store)

    @property
    def graph_editor(self) -> Editor:
        from studypath.graph.editor import Editor

        return Editor(self._store)

    def recommend(
        self,
        learner: Id | None = None,
        k: int = 10,
        *,
        history: Names = None,
        kind: Names = None,
        tag: Names = None,
        only: Names = None,
        exclude: Names = None,
        diversity: float = 0.0,
        cursor: str | None = None,
        language: str = "en",
    ) -> Recommendations:
        """What to take next, for a learner, for a `history` of resources (oldest first), or for the two joined."""
        query = as_query(k, kind, tag, only, exclude, diversity)
        return answers.recommended(self._standing(learner, history), query, cursor, language)

    def why_not(
        self,
        resource: Id,
        learner: Id | None = None,
        k: int = 10,
        *,
        history: Names = None,
        kind: Names = None,
        tag: Names = None,
        only: Names = None,
        exclude: Names = None,
        language: str = "en",
    ) -> WhyNot:
        """Why a resource is not in the list that `recommend` gives for the same arguments."""
        from studypath.explanations.absence import why_not

        query = as_query(k, kind, tag, only, exclude, 0)
        return why_not(self._standing(learner, history), as_id(resource), query, language)

    def knowledge(self, learner: Id) -> Knowledge:
        """What a learner knows now, concept by concept, with the evidence."""
        from studypath.serving.learners import knowledge

        return knowledge(self._standing(learner))

    def mark(self, learner: Id, concept: Id, known: bool = True) -> Subject:
        """The learner says "I know this", or "I don't". It counts from the next answer on. Gives what was meant."""
        from studypath.serving.learners import mark

        return mark(self._store, self._standing(learner), as_id(concept), known)

    def set_goal(self, learner: Id, goal: Id | None) -> Subject | None:
        """The concept, skill or course that the learner's lists and path lead towards. None drops it."""
        from studypath.serving.learners import set_goal

        return set_goal(self._store, self._standing(learner), None if goal is None else as_id(goal))

    def path(
        self, goal: Id | None = None, learner: Id | None = None, *, history: Names = None, inferred: bool = True
    ) -> LearningPath:
        """What to study, in order, to reach a concept, skill, course or free text; by default the learner's goal."""
        from studypath.paths.planning import path_to

        return path_to(self._standing(learner, history), None if goal is None else as_id(goal), inferred)

    def advise(
        self,
        learner: Id | None = None,
        concepts: Names = None,
        offers: int = 3,
        ask: Names = None,
        *,
        history: Names = None,
        kind: str | None = None,
        language: str = "en",
    ) -> Conversation:
        """Start a conversation that finds a course in a few questions. `ask` limits what they may be about."""
        from studypath.serving.advising import advise

        return advise(self._store, self._live, learner, concepts, offers, ask, history, kind, language)

    def resume(self, id: str | None = None, learner: Id | None = None) -> Conversation:
        """The stored conversation with this id, or else the learner's latest."""
        from studypath.serving.advising import resume

        return resume(self._store, self._live, id, learner)

    def piece(self, resource: Id) -> Analysis:
        """What was found in a score."""
        from studypath.serving.pieces import analysis_of

        return analysis_of(self._store, as_id(resource))

    def listen(self, resource: Id) -> Performance:
        """What was heard in a recording, and its lyrics in time."""
        from studypath.graph.music.performance import performance_of

        return performance_of(self._store, self.graph(), as_id(resource))

    def link(
        self, contact: str, services: Sequence[str] = (), mirrors: Mapping[str, str] | None = None,
        progress: Progress = silent,
    ) -> LinkReport:  # fmt: skip
        """Look people and works up in MusicBrainz, Wikidata and DBpedia. Each request names the `contact`."""
        from studypath.graph.music.outside import link_outside

        return link_outside(self._store, contact, services, mirrors, progress)

    def match(
        self,
        course: Names = None,
        against: Names = None,
        *,
        other: Workspace | None = None,
        k: int = 3,
        encoder: str | None = None,
        hidden: bool = False,
        progress: Progress = silent,
    ) -> list[CourseMatch]:
        """The courses most like `course`, or like each course, here or in `other`, with their concepts paired."""
        from studypath.learner.matching.courses import match_courses

        theirs = None if other is None or other is self else other._standing()
        return match_courses(self._standing(), as_ids(course), as_ids(against), theirs, k, encoder, hidden, progress)

    def query(
        self,
        text: str | None = None,
        *,
        sparql: str | None = None,
        like: PathLike | None = None,
        k: int = 10,
        learner: Id | None = None,
        progress: Progress = silent,
    ) -> Answer | Solutions:
        """Search for words, ask a plain question, match an example file, or run SPARQL, which `k` does not limit.

        It covers what the learner may see; without one, what anyone may.
        """
        model = self._live.current()
        standing = standing_of(self._store, model, learner, None, clock.time())
        return self._searcher.query(model, standing, text, sparql, like, k, progress)

    @cached_property
    def _searcher(self) -> Searcher:
        from studypath.serving.searching import Searcher

        return Searcher(self._store)

    @property
    def research(self) -> Research:
        from studypath.evaluation.research import Research

        return Research(self._store)

    @property
    def accounts(self) -> Accounts:
        """Who may use the server, with their sessions and API keys."""
        from studypath.platform.accounts import Accounts

        return Accounts(self._store.database)

    @property
    def models(self) -> Versions:
        """The models that are kept, with their validation figures, and rollback."""
        from studypath.platform.versions import Versions

        return Versions(self._store)

    @property
    def experiments(self) -> Experiments:
        """A/B experiments on the lists that the server gives."""
        from studypath.platform.experiments import Experiments

        return Experiments(self._store)

    @property
    def rights(self) -> Rights:
        """Export, erasure, holds, opting out and retention periods."""
        from studypath.platform.rights import Rights

        return Rights(self._store, self._standing)

    def recommend_all(
        self,
        k: int = 10,
        *,
        kind: Names = None,
        tag: Names = None,
        only: Names = None,
        exclude: Names = None,
        diversity: float = 0.0,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> pl.DataFrame:
        """Every learner's list, with the columns learner, rank, resource and score. Staff are left out."""
        from studypath.serving.everyone import all_lists

        query = as_query(k, kind, tag, only, exclude, diversity)
        with connected(scheduler_address(scheduler), self.folder):
            return all_lists(self._store, self._live, query, clock.time(), progress)

    def similar(
        self,
        resource: Id,
        k: int = 10,
        *,
        kind: Names = None,
        tag: Names = None,
        only: Names = None,
        exclude: Names = None,
        diversity: float = 0.0,
        cursor: str | None = None,
        language: str = "en",
    ) -> Recommendations:
        """The resources most like this one in text, links and learners. Without `kind`, those of its own kind."""
        query = as_query(k, kind, tag, only, exclude, diversity)
        return answers.similar(self._standing(), as_id(resource), query, cursor, language)

    def record(
        self,
        learner: Id,
        resource: Id | None = None,
        action: str | None = None,
        *,
        progress: float | None = None,
        score: float | None = None,
        time: datetime | float | None = None,
        query: str | None = None,
        id: Id | None = None,
    ) -> bool:
        """Store one event durably; it counts from the next answer on. False if its `id` was already stored."""
        when = clock.time() if time is None else time
        return bool(self._store.record([as_event(learner, resource, action, progress, score, when, query, id)]))

    def edit(self, resource: Id, /, **fields: Any) -> None:
        """Set columns of a resource, such as `tags` or `visible`. The next answer follows, with no build."""
        self._store.edit_resource(as_id(resource), **as_fields(fields))

    def hide(self, resource: Id) -> None:
        """Keep a resource and its parts out of every list and reason. `edit(resource, visible=True)` undoes it."""
        self.edit(resource, visible=False)

    def evaluate(
        self,
        models: str | Sequence[str] = (),
        *,
        split: Literal["time", "last"] | None = None,
        test: PathLike | None = None,
        test_share: float = 0.2,
        k: int = 10,
        kind: Names = None,
        only: Names = None,
        progress: Progress = silent,
    ) -> Evaluation:
        """Train on part of the activity and test on the rest, or on the table `test`. The model in use is untouched."""
        from studypath.evaluation import evaluate, read_test

        query = as_query(k, kind, None, only, None, 0)
        given = None if test is None else read_test(Path(test))
        tables = self._store.snapshot().tables
        edits = self._store.edits()
        return evaluate(tables, as_ids(models), split, given, test_share, k, query.only, query.kinds, progress, edits)
