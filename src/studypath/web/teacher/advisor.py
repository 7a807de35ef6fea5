"""Trying the advisor in a preview. Nothing is stored, so each request brings all the replies so far."""

from typing import Annotated

from fastapi import Form, Response
from pydantic import BaseModel, Field

from studypath.advisor.conversation import Conversation
from studypath.errors import StudypathError
from studypath.serving.advising import try_out
from studypath.web.access import Access
from studypath.web.learner.advisor import LONGEST_REPLY, TurnOut
from studypath.web.learner.viewer import View, Viewer
from studypath.web.rendering import is_partial
from studypath.web.routing import Router

pages, api = Router(), Router(api="Teaching")

_MOST_REPLIES = 20
_Reply = Annotated[str, Field(max_length=LONGEST_REPLY)]


class Trial(BaseModel):
    replies: list[_Reply] = Field([], description=f"All so far, the first first. At most {_MOST_REPLIES}.")


class _TrialForm(Trial):
    text: _Reply = ""


@api.post("/teach/advisor", Access.TEACHER)
def try_advisor(view: Viewer, trial: Trial) -> TurnOut:
    """What the advisor would tell a learner after these replies. Nothing is stored."""
    return TurnOut(**_talk(view, trial.replies).turn.to_dict())


@pages.post("/teach/advisor", Access.TEACHER)
def try_on_page(view: Viewer, form: Annotated[_TrialForm, Form()]) -> Response:
    said = form.text.strip()
    replies = [*form.replies, said] if said else form.replies
    page = "advisor_exchange" if is_partial(view.request) else "advisor"
    return view.show(page, talk=_talk(view, replies), said=said, replies=replies)


def _talk(view: View, replies: list[str]) -> Conversation:
    if len(replies) > _MOST_REPLIES:
        raise StudypathError(f"A preview of the advisor takes {_MOST_REPLIES} replies. Start again.")
    return try_out(view.site.live, view.standing, replies, view.language)
