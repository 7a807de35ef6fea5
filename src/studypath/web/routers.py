"""The modules that hold routes. Each has one or more `Router`s at its top level."""

MODULES = [
    # Core
    "api.lists",
    "api.events",
    "api.catalogue",
    "api.server",
    "pages.account",
    "pages.demo",
    # Learners
    # Teachers
    # Administrators
    # Other systems
]
