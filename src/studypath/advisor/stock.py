"""What the advisor can offer from one model at one moment: resources of some kinds, with their traits."""

from dataclasses import dataclass

from studypath.advisor.belief import Belief
from studypath.advisor.dialogue import Dialogue
from studypath.advisor.prior import prior_of
from studypath.advisor.traits import Traits
from studypath.data.arrays import Flags
from studypath.data.curriculum import Curriculum
from studypath.data.dataset import history_of
from studypath.data.histories import Histories
from studypath.engine.query import Query
from studypath.engine.recommender import Recommender
from studypath.engine.standing import Standing

COURSES = ("course",)
_MOST_KEPT = 8


@dataclass(frozen=True, eq=False)
class Stock:
    recommender: Recommender
    released: Flags
    wanted: Flags
    public: Flags
    """What a stranger may see. A course's members have taken it, so those to whom it is offered see no more of it."""
    stranger: Histories
    traits: Traits

    @staticmethod
    def of(recommender: Recommender, curriculum: Curriculum, kinds: tuple[str, ...], now: float) -> "Stock":
        """With no `kinds`, those that the learners use."""
        catalogue, eligibility = recommender.catalogue, recommender.eligibility
        released, wanted = eligibility.released(now), recommender.wanted(Query(kinds=kinds), now)
        stranger = history_of([], [], catalogue, recommender.top_rating)
        public = eligibility.accessible(stranger, released)[0] == 0
        return Stock(recommender, released, wanted, public, stranger, Traits.of(catalogue, curriculum, wanted, public))

    def dialogue(self, history: Histories, offers: int, facets: tuple[str, ...]) -> Dialogue:
        """A conversation in which nothing has been said."""
        prior = prior_of(self.recommender, history, self.wanted)
        return Dialogue(Belief.of(self.traits, prior), prior, history, offers, self.traits.of_facets(facets))


class Stocks:
    """The latest few stocks of the model in use, shared by all conversations."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], Stock] = {}

    def of(self, standing: Standing, kinds: tuple[str, ...]) -> Stock:
        recommender, curriculum = standing.recommender, standing.curriculum
        released = recommender.eligibility.released(standing.now)
        # Each model has its own array, and a new one whenever something opens or closes. An edit of the graph
        # renumbers the concepts of the same model.
        kept = {
            named: stock
            for named, stock in self._kept.items()
            if stock.released is released and stock.traits.curriculum is curriculum
        }
        if kinds not in kept:
            kept[kinds] = Stock.of(recommender, curriculum, kinds, standing.now)
            self._kept = dict(list(kept.items())[-_MOST_KEPT:])
        return kept[kinds]
