"""Coverage-guided fuzzing of the parsers. See `python -m fuzz --help`."""
