"""A school whose learners mostly take resources in order, so that a good model has something to find."""

import random

from studypath.data.records import Event, Link

RESOURCES = [(f"r{number}", "video", f"Lesson on topic{number // 5}") for number in range(40)]


def walks(learners=80, seed=0):
    """Eight events for each learner, at times from 0 to 99."""
    rng = random.Random(seed)
    events = []
    for learner in range(learners):
        place = rng.randrange(40)
        for time in sorted(rng.sample(range(100), 8)):
            events.append((f"u{learner}", f"r{place}", time))
            place = (place + rng.choice([1, 1, 1, 2])) % 40
    return events


def tastes(learners=150, resources=120, seed=0):
    """Each learner clicks a few resources of one of ten topics, which links name, and passes over as many others."""
    rng, events = random.Random(seed), []
    for learner in range(learners):
        clicked = rng.sample(range(learner % 10, resources, 10), rng.randint(1, 6))
        passed = rng.sample([other for other in range(resources) if other not in clicked], len(clicked))
        events += [Event(f"u{learner}", f"r{number}", action="click") for number in clicked]
        events += [Event(f"u{learner}", f"r{number}", action="dismiss") for number in passed]
    return {"events": events, "links": [Link(f"r{one}", "about", f"topic{one % 10}") for one in range(resources)]}
