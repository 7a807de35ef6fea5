"""The advisor, which finds a learner the right resource in a few questions."""
