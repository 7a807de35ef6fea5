"""The modules that hold routes. Each has one or more `Router`s at its top level."""

MODULES = [
    # Core
    "pages.account",
    # Learners
    # Teachers
    # Administrators
    # Other systems
]
