"""An evaluation or a study as one HTML page."""

import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from studypath.data.output import replacing
from studypath.evaluation import terms
from studypath.measure.intervals import Estimate

_MOST_INTERVALS = 4


class Axis:
    """Round ticks from zero that span some estimates and their intervals."""

    def __init__(self, estimates: Iterable[Estimate]) -> None:
        top = max((estimate.high or estimate.value or 0 for estimate in estimates), default=0) or 1
        unit = 10.0 ** math.floor(math.log10(top / _MOST_INTERVALS))
        step = next(unit * size for size in (1, 2, 5, 10, 20) if unit * size * _MOST_INTERVALS >= top)
        self.ticks = [step * number for number in range(math.ceil(top / step) + 1)]

    def at(self, value: float) -> str:
        """Places are percentages, so that a chart fits any width without shrinking its text."""
        return f"{value / self.ticks[-1]:.2%}"


def _figure(value: float | None, form: str = ".3f") -> str:
    return "n/a" if value is None else format(value, form).replace("-", "−")


def write_page(path: str | PathLike[str], template: str, **shown: object) -> None:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": _figure, "label": terms.label_of, "p_value": terms.p_value_text}
    environment.globals |= {"terms": terms, "Axis": Axis, **shown}
    page = environment.get_template(template).render()
    with replacing(Path(path)) as draft:
        draft.write_text(page, encoding="utf-8")
