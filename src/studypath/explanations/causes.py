"""The causes that people are told of, and the scorers and features that belong to each."""

SEARCH, NEW, FORMAT, PATTERN = "search", "new", "format", "pattern"
READINESS = "readiness"

_MEMBERS = {
    "sequence": ("linear", "transitions", "pairs", "borrowed.next"),
    "company": ("ease", "neighbours", "borrowed"),
    "text": ("text", "borrowed.itself"),
    "links": ("graph",),
    "prerequisites": ("prerequisites", READINESS),
    "order": ("syllabus", "listing"),
    "popularity": ("popularity", "trend", "starts"),
    "goal": ("goal",),
    FORMAT: ("resource",),
    SEARCH: (SEARCH,),
    NEW: (NEW,),
}
_CAUSES = {member: cause for cause, members in _MEMBERS.items() for member in members}


def cause_of(name: str) -> str:
    """For a scorer, or a feature named `scorer.detail`. The networks and any other scorer are a learned pattern."""
    return _CAUSES.get(name) or _CAUSES.get(name.partition(".")[0], PATTERN)
