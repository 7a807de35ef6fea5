"""studypath tells a learner what to learn next, and why."""
