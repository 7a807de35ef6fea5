"""Splits, metrics and confidence intervals. Nothing here knows of any model."""
