"""What so many resources share that it tells nothing about any of them."""

from typing import Any

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.catalogue import Catalogue

_COMMON_SHARE, _NEVER_COMMON = 1 / 3, 2


def too_common(holders: Ints | int, resources: int) -> Any:
    return holders > max(_COMMON_SHARE * resources, _NEVER_COMMON)


def common_links(catalogue: Catalogue) -> Flags:
    """For the graph's nodes and then the tags, whether too many resources are linked to them."""
    if __name__ not in catalogue.derived:
        graph, size = catalogue.graph, len(catalogue.graph.nodes)
        is_resource = np.bincount(catalogue.nodes, minlength=size) > 0
        ends = np.concatenate([graph.target[is_resource[graph.source]], graph.source[is_resource[graph.target]]])
        tagged = np.array([len(resources) for resources in catalogue.tagged.values()], int)
        catalogue.derived[__name__] = too_common(np.append(np.bincount(ends, minlength=size), tagged), len(catalogue))
    return catalogue.derived[__name__]
