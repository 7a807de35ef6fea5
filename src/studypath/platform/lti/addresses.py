"""The addresses of platforms."""

import re
from typing import Annotated

from pydantic import AfterValidator

_ADDRESS = re.compile(
    r"(?P<origin>(?:https://[a-z0-9]([a-z0-9.-]*)|http://(?:localhost|127\.0\.0\.1))(?::[0-9]{1,5})?)(?:[/?][!-~]*)?",
    re.IGNORECASE | re.ASCII,
)


def origin_of(address: str) -> str:
    """It is strict, since origins go into a header. Plain HTTP is for trials on this machine alone."""
    if found := _ADDRESS.fullmatch(address):
        return found["origin"].lower()
    raise ValueError(f"{address[:200]!r} is not an address that begins with https://")


def _checked(address: str) -> str:
    origin_of(address)
    return address


Address = Annotated[str, AfterValidator(_checked)]
Origin = Annotated[str, AfterValidator(origin_of)]
