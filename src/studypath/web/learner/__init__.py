"""The learner's pages. Each module has the same things as API routes too."""
