"""One way to page every long list: `limit` and `cursor` in, `items` and the next `cursor` out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, Field

_Item = TypeVar("_Item")


class Paged(BaseModel, Generic[_Item]):
    items: list[_Item]
    cursor: str | None = Field(description="Pass it back for the next page. Null on the last page.")


@dataclass(frozen=True)
class Window:
    limit: int
    offset: int

    def of(self, everything: Sequence[_Item]) -> Paged[_Item]:
        return self.of_fetched(everything[self.offset : self.offset + self.limit + 1])

    def of_fetched(self, rows: Sequence[_Item]) -> Paged[_Item]:
        """From up to `limit + 1` rows that begin at `offset`. The extra one shows that there is another page."""
        cursor = str(self.offset + self.limit) if len(rows) > self.limit else None
        return Paged(items=list(rows[: self.limit]), cursor=cursor)


async def _window(
    limit: Annotated[int, Query(ge=1, le=1000, description="The most items on a page.")] = 50,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,12}$", description="From the page before.")] = None,
) -> Window:
    return Window(limit, int(cursor or 0))


Paging = Annotated[Window, Depends(_window)]
