"""The command that talks with the advisor."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Folder, opened, split_commas
from studypath.cli.output import print_data, say
from studypath.errors import StudypathError

if TYPE_CHECKING:
    from studypath.advisor.conversation import Conversation

_LONGEST_LINE = 1 << 16
"""In bytes. It is far more than the advisor reads, and the rest of a line is dropped."""


def chat(
    message: Annotated[list[str] | None, typer.Argument(help="The first thing to say.")] = None,
    learner: Annotated[
        str | None, typer.Option(help="Start from this learner's history, or where they left off.")
    ] = None,
    history: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Resources taken, oldest first.")] = None,
    resume: Annotated[str | None, typer.Option(metavar="ID", help="Go on with this conversation.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Start a new conversation, even if one is unfinished.")] = False,
    language: Annotated[str | None, typer.Option(help="The language to start in: en or zh.")] = None,
    workspace: Folder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each turn as one line of JSON.")] = False,
) -> None:
    """Find the right course in a few questions, in English or Chinese. Replies are read line by line."""
    fresh = new or bool(history) or language is not None
    if resume is not None and fresh:
        raise StudypathError(
            "--resume goes on with a conversation as it is: leave out --new, --history and --language."
        )
    with opened(workspace) as school:
        talk = None if resume is None else school.resume(resume, learner)
        if talk is None and learner is not None and not fresh:
            with suppress(StudypathError):
                talk = None if (latest := school.resume(learner=learner)).turn.done else latest
        resumed = talk is not None
        talk = talk or school.advise(learner, history=split_commas(history), language=language or "en")
        if not as_json:
            _greet(talk, resumed)
        try:
            _converse(talk, " ".join(message or ()), as_json)
        except KeyboardInterrupt:
            print(file=sys.stderr)
            raise typer.Exit(130) from None
        finally:
            if not as_json and talk.moves and not talk.turn.done:
                _remark(talk, "resume", f"studypath chat --resume {talk.id}")


def _greet(talk: "Conversation", resumed: bool) -> None:
    """The advisor's own greeting is the first line of its first turn."""
    say(talk.turn.text.partition("\n")[0])
    _remark(talk, "resumed" if resumed and talk.moves else "welcome")


def _converse(talk: "Conversation", message: str, as_json: bool) -> None:
    if as_json:
        _show(talk, as_json)
    elif not message:
        _say_lines(talk.turn.text.partition("\n")[2])
    for text in _replies(message, prompt=not as_json):
        talk.reply(text)
        _show(talk, as_json)
        if talk.turn.farewell:
            return


def _replies(message: str, prompt: bool) -> Iterator[str]:
    """A terminal gets line editing. Replies from a pipe are echoed, so that the output reads as a dialogue."""
    typed = prompt and sys.stdin.isatty()
    for text in [message] if message else ():
        yield _echoed(text, prompt)
    if typed:
        yield from _typed()
    else:
        yield from (_echoed(text, prompt) for text in _piped())


def _echoed(text: str, shown: bool) -> str:
    if shown:
        say()
        say(f"> {text[:200]}")
    return text


def _typed() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401
    while True:
        try:
            yield input("\n> ")
        except UnicodeDecodeError:
            yield ""
        except EOFError:
            return say()


def _piped() -> Iterator[str]:
    while line := sys.stdin.buffer.readline(_LONGEST_LINE):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(_LONGEST_LINE)
        yield line.decode("utf-8-sig", "replace").strip()


def _show(talk: "Conversation", as_json: bool) -> None:
    if as_json:
        print_data(json.dumps(talk.to_dict(), ensure_ascii=False) + "\n")
    else:
        _say_lines(talk.turn.text)


def _remark(talk: "Conversation", remark: str, *slots: str) -> None:
    from studypath.advisor.language.remarks import Remarks

    say(Remarks(talk.language).say(remark, *slots))


def _say_lines(text: str) -> None:
    for line in text.split("\n"):
        say(line)
    sys.stdout.flush()
