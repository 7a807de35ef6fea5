"""The one place where LightGBM is imported."""

import os
from typing import Any

from studypath.errors import StudypathError


def load_lightgbm() -> Any:
    # OpenMP's threads spin for milliseconds at each of LightGBM's many barriers. Where another process wants the
    # cores, that makes training tens of times slower. The library reads this setting when it loads.
    os.environ.setdefault("GOMP_SPINCOUNT", "300")
    try:
        import lightgbm
    except OSError as error:
        raise StudypathError(
            f"LightGBM needs the OpenMP library, which did not load ({error}). "
            "Install it with `apt-get install libgomp1`, `dnf install libgomp` or `brew install libomp`."
        ) from error
    return lightgbm
