"""The half year in which the demo's learners study. It is fixed, so that the demo is the same on any day.

Times are seconds since 1970 in UTC.
"""

from datetime import UTC, datetime

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

TERM_START = datetime(2025, 1, 1, tzinfo=UTC).timestamp()
TERM_END = datetime(2025, 7, 1, tzinfo=UTC).timestamp()
