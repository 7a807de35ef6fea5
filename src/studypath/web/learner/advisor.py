"""The advisor as a chat. A conversation is its learner's alone: teachers do not see it."""

from typing import Annotated, Literal

from fastapi import Form, Query, Response
from pydantic import BaseModel, Field

from studypath.advisor.conversation import Conversation
from studypath.advisor.turns import Citation, Offer
from studypath.platform.errors import NotFound
from studypath.serving.arguments import as_id
from studypath.web.access import Access, Here, Learner
from studypath.web.learner.viewer import Viewer
from studypath.web.rendering import is_partial, redirect
from studypath.web.routing import Router

pages, api = Router(), Router(api="Advisor")

LONGEST_REPLY = 2000
_Id = Annotated[str | None, Query(description="A conversation's id. By default, the learner's latest.")]


class Opening(BaseModel):
    concepts: list[str] = Field([], description="Opening wishes, by id or name.")
    offers: int = Field(3, description="The number of resources in an offer.")
    ask: list[Literal["concept", "level", "length", "field"]] | None = Field(None, description="By default, all.")
    kind: str | None = Field(None, description="What to offer. By default, courses.")
    language: Literal["en", "zh"] = "en"


class Reply(BaseModel):
    text: str = Field(max_length=LONGEST_REPLY, description="An answer, a wish or a question, in English or Chinese.")


class Question(BaseModel):
    facet: str
    value: str


class TurnOut(BaseModel):
    text: str
    question: Question | None
    concept: str | None
    resources: list[str]
    offers: list[Offer]
    cited: list[Citation]
    done: bool
    farewell: bool


class ConversationOut(BaseModel):
    id: str
    learner: str
    turn: TurnOut
    accepted: list[str]


@api.post("/conversations", Access.SELF, status_code=201)
def start_conversation(site: Here, learner: Learner, opening: Opening) -> ConversationOut:
    """Starts a conversation that finds a course in a few questions."""
    return ConversationOut(**site.workspace.advise(learner, **opening.model_dump()).to_dict())


@api.get("/conversation", Access.SELF)
def conversation(site: Here, learner: Learner, id: _Id = None) -> ConversationOut:
    """The turn at which one of the learner's conversations stands."""
    return ConversationOut(**_resumed(site, learner, id).to_dict())


@api.post("/conversation/reply", Access.SELF)
def reply(site: Here, learner: Learner, said: Reply, id: _Id = None) -> ConversationOut:
    """Gives the advisor's next turn."""
    talk = _resumed(site, learner, id)
    talk.reply(said.text)
    return ConversationOut(**talk.to_dict())


@pages.get("/advisor", Access.SELF)
def advisor(view: Viewer, new: bool = False) -> Response:
    learner = None if new or view.preview else view.learner
    latest = learner and view.site.store.conversations.latest(learner)
    return view.show("advisor", talk=view.site.workspace.resume(latest.id, learner) if latest else None)


@pages.post("/advisor", Access.SELF)
def say(
    view: Viewer, learner: Learner, id: Annotated[str, Form()] = "",
    text: Annotated[str, Form(max_length=LONGEST_REPLY)] = "",
) -> Response:  # fmt: skip
    site = view.site
    talk = _resumed(site, learner, id) if id else site.workspace.advise(learner, language=view.language)
    if text := text.strip():
        talk.reply(text)
    if not is_partial(view.request):
        return redirect(view.request, "/advisor", **view.previewed)
    return view.show("advisor_exchange", talk=talk, said=text)


def _resumed(site: Here, learner: str, id: str | None) -> Conversation:
    stored = site.store.conversations
    saved = stored.named(as_id(id)) if id else stored.latest(learner)
    if saved is None or saved.learner != site.store.own_id("learners", learner):
        raise NotFound("There is no such conversation.")
    return site.workspace.resume(saved.id)
