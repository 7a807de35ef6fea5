"""What each learner knows, and how far that is from what a resource needs and teaches."""
