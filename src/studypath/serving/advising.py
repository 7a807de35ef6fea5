"""Starting and resuming conversations with the advisor."""

import time
import uuid
from collections.abc import Iterator, Sequence
from numbers import Integral
from weakref import WeakKeyDictionary

from studypath.advisor.conversation import MOST_MOVES, Conversation, Scene
from studypath.advisor.dialogue import Policy
from studypath.advisor.learned import ADVISOR, STORED_CLASSES
from studypath.advisor.log import Entry, Log
from studypath.advisor.moves import CONCEPT, FACETS, KIND, WISH, Move, Trait
from studypath.advisor.planning import planned
from studypath.advisor.stock import Stocks
from studypath.data.vocabulary import canonical_kind
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.search.names import resolve
from studypath.serving.arguments import Id, Names, as_id, as_ids
from studypath.serving.live import LiveModel, Model
from studypath.serving.standings import standing_of
from studypath.store import Store

MOST_OFFERS = 50

_STOCKS: "WeakKeyDictionary[LiveModel, Stocks]" = WeakKeyDictionary()


def advise(
    store: Store, live: LiveModel, learner: Id | None = None, concepts: Names = None, offers: int = 3,
    ask: Names = None, history: Names = None, kind: str | None = None, language: str = "en",
) -> Conversation:  # fmt: skip
    """A new conversation that opens with a wish for `concepts`. `ask` lists the facets that questions may be about."""
    if not isinstance(offers, Integral) or not 1 <= offers <= MOST_OFFERS:
        raise StudypathError(f"offers must be a whole number from 1 to {MOST_OFFERS}, not {offers!r}.")
    facets = FACETS if ask is None else as_ids(ask)
    if unknown := [facet for facet in facets if facet not in FACETS]:
        raise StudypathError(f"The advisor asks about {', '.join(FACETS)}; not about {unknown[0]!r}.")
    if len(wished := as_ids(concepts)) >= MOST_MOVES:
        raise StudypathError(f"A conversation opens with fewer than {MOST_MOVES} concepts, not {len(wished):,}.")
    name, taken = None if learner is None else as_id(learner), as_ids(history)
    moves = tuple(_wishes(standing_of(store, live.current(), name, taken, time.time()), wished, kind))
    log = Log(int(offers), facets, language, taken, (Entry(time.time(), moves),))
    return _conversation(store, live, uuid.uuid4().hex, name, log, None)


def resume(store: Store, live: LiveModel, id: str | None = None, learner: Id | None = None) -> Conversation:
    """The conversation with this id, or the learner's latest. Given both, it must be that learner's."""
    name = None if learner is None else as_id(learner)
    if id is not None:
        saved = store.conversations.named(as_id(id))
        if saved is None or (name is not None and saved.learner not in (name, store.own_id("learners", name))):
            raise StudypathError(f"There is no conversation with the id {id!r}.")
    elif name is None:
        raise StudypathError("Name the conversation to resume, or its learner.")
    elif (saved := store.conversations.latest(name)) is None:
        raise StudypathError(f"The learner {name!r} has had no conversation yet.")
    return _conversation(store, live, saved.id, saved.learner, Log.from_json(saved.state), saved.state)


def try_out(live: LiveModel, standing: Standing, replies: Sequence[str], language: str) -> Conversation:
    """The conversation that these replies would make. Nothing of it is stored."""
    scene, log = Scene(standing, _policy(live.current())), Log(3, FACETS, language, (), (Entry(time.time(), ()),))
    talk = Conversation("", None, log, None, lambda: scene, _STOCKS.setdefault(live, Stocks()), None)
    for reply in replies:
        talk.reply(reply)
    return talk


def _policy(model: Model) -> Policy:
    learned = model.companion(ADVISOR, STORED_CLASSES)
    return learned.policy(model.curriculum()) if learned else planned


def _wishes(standing: Standing, concepts: tuple[str, ...], kind: str | None) -> Iterator[Move]:
    ids = standing.curriculum.concepts
    for text in concepts:
        if (node := resolve(standing, text)) >= len(ids):
            raise StudypathError(f"{text!r} names a resource, not a concept.")
        yield Move(WISH, Trait(CONCEPT, ids[node]))
    if kind is not None:
        yield Move(WISH, Trait(KIND, canonical_kind(as_id(kind))))


def _conversation(
    store: Store, live: LiveModel, id: str, learner: str | None, log: Log, stored: str | None
) -> Conversation:
    def scene() -> Scene:
        model = live.current()
        return Scene(standing_of(store, model, learner, log.history, time.time()), _policy(model))

    return Conversation(id, learner, log, stored, scene, _STOCKS.setdefault(live, Stocks()), store.conversations)
