"""The demo's shortest course: a deck of slides, an exercise and a quiz."""

from studypath.data.records import Link

DECK = "habits.pdf"
SLIDES = {
    "Three habits of study": (
        "Rereading feels like learning, but little of it lasts.",
        "These habits feel harder, and work.",
    ),
    "Retrieval practice": (
        "Retrieval practice is recalling with the book shut.",
        "Write down all that you remember, and then check it.",
        "Each effort to recall makes the next one easier.",
    ),
    "Spaced repetition": (
        "Spaced repetition is retrieval practice at growing intervals.",
        "Come back after a day, then a week, then a month.",
        "The best moment is just before you would forget.",
    ),
    "Interleaving": (
        "Interleaving is mixing kinds of task in one sitting.",
        "You then have to choose the method as well as use it.",
        "Spaced repetition brings old topics back into the mix.",
    ),
}

_COURSE = "study-habits"
_PARTS = [
    {"id": "habits-slides", "kind": "document", "title": "Three habits of study", "duration": 360, "file": DECK},
    {
        "id": "habits-calendar",
        "kind": "exercise",
        "title": "Draw up a revision calendar",
        "duration": 600,
        "description": "Pick a lesson that you took this week. Mark three days on which to recall it from memory.",
    },
    {
        "id": "habits-quiz",
        "kind": "quiz",
        "title": "Check your habits",
        "duration": 240,
        "description": "Without looking back, name the three habits, and say why each feels harder than rereading.",
    },
]
RESOURCES = [
    {"id": _COURSE, "kind": "course", "title": "Study Habits", "duration": 1200, "level": "beginner"},
    *(part | {"position": position} for position, part in enumerate(_PARTS, 1)),
]
CONCEPTS = [
    {"id": name.replace(" ", "-"), "name": name} for name in ("retrieval practice", "spaced repetition", "interleaving")
]
LINKS = [
    *(Link(str(part["id"]), "part_of", _COURSE) for part in _PARTS),
    *(Link("habits-slides", "teaches", concept["id"]) for concept in CONCEPTS),
    Link("habits-calendar", "teaches", "spaced-repetition"),
    Link("retrieval-practice", "prerequisite_of", "spaced-repetition"),
]
