"""Run from the repository's root: `python -m benchmarks.accuracy`, `benchmarks.speed` or `benchmarks.growth`."""
