"""Which names are one person, which files are one work, and which moments of two files are the same."""

WORK, VERSION_OF = "work", "version_of"
EXACT_MATCH = "exact_match"
"""From a person or work to its address in an outside catalogue."""
