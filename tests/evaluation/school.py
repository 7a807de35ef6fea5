"""A school whose learners mostly take resources in order, so that a good model has something to find."""

import random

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
