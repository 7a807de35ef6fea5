"""Every list that a learner is shown comes from here, so that an experiment sees them all."""

from typing import Any

from studypath.serving.results import Recommendations
from studypath.web.site import Site


def served_list(site: Site, learner: str, surface: str, **arguments: Any) -> Recommendations:
    """`arguments` are those of `Workspace.recommend`."""
    return with_variant(site, learner, surface, arguments)[1]


def with_variant(
    site: Site, learner: str, surface: str, arguments: dict[str, Any]
) -> tuple[str | None, Recommendations]:
    chosen = site.experiment and site.experiment(learner, surface, arguments)
    return chosen or (None, site.workspace.recommend(learner, **arguments))
