"""Catalogues of courses that a few questions tell apart."""

import random

from studypath.advisor.moves import FACETS
from studypath.advisor.stock import COURSES, Stock
from studypath.data.records import Event, Link, Resource
from studypath.graph.facts import TEACHES
from studypath.serving import advising

BITS = 6


def concepts_of(course):
    """Course `c5` teaches `bit0` and `bit2`; all teach `basics`, `method` and `practice`."""
    number = int(course[1:])
    return {"basics", "method", "practice", *(f"bit{bit}" for bit in range(BITS) if number >> bit & 1)}


def binary_college(learners=0):
    """Each learner takes three courses that are four apart."""
    ids, rng = [f"c{number}" for number in range(2**BITS)], random.Random(0)
    firsts = [rng.randrange(len(ids)) for _ in range(learners)]
    events = [
        Event(f"u{learner}", ids[(first + 4 * step) % len(ids)], action="enrol")
        for learner, first in enumerate(firsts)
        for step in range(3)
    ]
    links = [Link(id, TEACHES, concept) for id in ids for concept in sorted(concepts_of(id))]
    return {"resources": [Resource(id, "course") for id in ids], "links": links} | (
        {"events": events} if events else {}
    )


def advise(school, *arguments, **options):
    return advising.advise(school._store, school._live, *arguments, **options)


def resume(school, *arguments, **options):
    return advising.resume(school._store, school._live, *arguments, **options)


def turns_to(talk, course, wrong_on=()):
    """The turn on which a learner who answers truthfully, but for those turns, is offered the course."""
    for turn in range(1, 30):
        if course in talk.turn.resources:
            return turn
        yes = talk.turn.concept is not None and (talk.turn.concept in concepts_of(course)) != (turn in wrong_on)
        talk.reply("yes" if yes else "no")
    raise AssertionError(f"{course} was never offered")


def dialogue_in(school, offers=3):
    standing = school._standing()
    stock = Stock.of(standing.recommender, standing.curriculum, COURSES, standing.now)
    return stock.dialogue(standing.history, offers, FACETS)
