"""The advisor's side of a conversation: a question, an offer or the end."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from studypath.advisor.dialogue import Dialogue
from studypath.advisor.moves import CONCEPT, FIELD, LENGTH, LEVEL, Move, Trait
from studypath.advisor.traits import LIKELY, Traits
from studypath.advisor.wording import Wording
from studypath.data.catalogue import Catalogue
from studypath.engine.standing import Standing
from studypath.paths.wording import one_line

_MOST_CONCEPTS = 3


@dataclass(frozen=True)
class Offer:
    resource: str
    title: str | None
    """Where two of an offer have the same one, it is followed by what tells them apart."""
    kind: str
    url: str | None
    teaches: list[str]
    """The names of the concepts that the learner wants and it teaches."""


@dataclass(frozen=True)
class Citation:
    """Material that the text points to in answer to the learner's own question. It is no offer."""

    resource: str
    title: str
    kind: str
    url: str | None
    start: float | None
    end: float | None
    """With `start`, seconds of a recording."""
    page: int | None
    bar: int | None = None


@dataclass(frozen=True)
class Turn:
    text: str
    question: Trait | None = None
    offers: list[Offer] = field(default_factory=list)
    cited: list[Citation] = field(default_factory=list)
    farewell: bool = False
    """The learner has said goodbye. The question or offer still stands."""

    @property
    def concept(self) -> str | None:
        """The id of the concept that is asked about."""
        return self.question.value if self.question and self.question.facet == CONCEPT else None

    @property
    def resources(self) -> list[str]:
        """The ids of the resources that are offered, the likeliest first."""
        return [offer.resource for offer in self.offers]

    @property
    def done(self) -> bool:
        return self.question is None and not self.offers

    def after(self, *notes: str) -> "Turn":
        return replace(self, text="\n".join([*notes, self.text]))

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "question": self.question and self.question._asdict(),
            "concept": self.concept,
            "resources": self.resources,
            "offers": [asdict(offer) for offer in self.offers],
            "cited": [asdict(citation) for citation in self.cited],
            "done": self.done,
            "farewell": self.farewell,
        }


def turn_of(pending: Move, dialogue: Dialogue, standing: Standing, words: Wording, wanted: Sequence[int]) -> Turn:
    """An offer that has none of the `wanted` traits says so."""
    traits, catalogue = dialogue.traits, standing.catalogue
    if pending.trait and (question := question_about(pending.trait, traits, words)):
        return Turn(question, pending.trait)
    resources = catalogue.numbers(pending.resources)
    offers = [_offer(resource, dialogue, catalogue) for resource in resources.tolist()]
    offers = _told_apart(offers, standing, words)
    if not offers:
        return Turn(words.exhausted)
    lines = [words.offer_of_several if len(offers) > 1 else words.offer_of_one]
    if wanted and not any(dialogue.belief.fit(trait)[resources].any() for trait in wanted):
        lines.insert(0, words.off_topic.format(traits.name(wanted[-1])))
    for place, offer in enumerate(offers, 1):
        name = one_line(offer.title or offer.resource)
        described = words.teaches.format(name, words.separator.join(offer.teaches)) if offer.teaches else name
        lines.append(f"{place}. {described}")
    return Turn("\n".join(lines), offers=offers)


def question_about(trait: Trait, traits: Traits, words: Wording) -> str | None:
    """None for a trait that nothing has any longer."""
    if (number := traits.number(trait)) is None:
        return None
    template = {CONCEPT: words.concept, LEVEL: words.level, FIELD: words.field, LENGTH: words.length}[trait.facet]
    subject = words.duration(traits.short_seconds) if trait.facet == LENGTH else traits.name(number)
    return template.format(words.term(subject) if trait.facet == LEVEL else subject)


def _told_apart(offers: list[Offer], standing: Standing, words: Wording) -> list[Offer]:
    """Namesakes gain the names of their courses and modules, or else their ids."""
    catalogue = standing.catalogue

    def home(offer: Offer) -> str:
        wholes = [whole for whole in catalogue.wholes.row(catalogue.index[offer.resource]) if standing.visible[whole]]
        return words.separator.join(map(catalogue.name, sorted(wholes, key=lambda one: len(catalogue.wholes.row(one)))))

    def marked(offer: Offer) -> Offer:
        namesakes = [other for other in offers if other.title == offer.title and other is not offer]
        if not (offer.title and namesakes):
            return offer
        own = home(offer)
        mark = own if own and own not in map(home, namesakes) else offer.resource
        return replace(offer, title=words.within.format(offer.title, mark))

    return [marked(offer) for offer in offers]


def _offer(resource: int, dialogue: Dialogue, catalogue: Catalogue) -> Offer:
    chances = dialogue.traits.chances.row(resource)
    taught = [dialogue.traits.name(concept) for concept in dialogue.accepted if chances.get(concept, 0) >= LIKELY]
    described = catalogue.ids[resource], catalogue.titles[resource], catalogue.kinds[resource], catalogue.urls[resource]
    return Offer(*described, taught[:_MOST_CONCEPTS])
