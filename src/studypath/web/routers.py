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
    "learner.home",
    "learner.knowledge",
    "learner.plan",
    "learner.advisor",
    "learner.search",
    "learner.resource",
    "learner.personal",
    # Teachers
    "teacher.advisor",
    "teacher.courses",
    "teacher.graph",
    "teacher.modules",
    "teacher.uploads",
    # Administrators
    "jobs",
    "admin.overview",
    "admin.users",
    "admin.keys",
    "admin.resources",
    "admin.models",
    "admin.experiments",
    "admin.privacy",
    # Other systems
    "api.feeds",
    "lti.launching",
    "lti.visiting",
    "lti.registering",
    "lti.admin",
]
