"""The command that links people and works to outside catalogues."""

from typing import Annotated

import typer

from studypath.cli.common import Folder, Json, opened, split_commas
from studypath.cli.output import print_json, say, showing_progress
from studypath.errors import StudypathError


def link(
    contact: Annotated[str, typer.Option(help="Your e-mail or web address, which the services ask for.")],
    service: Annotated[list[str] | None, typer.Option(metavar="A,B", help="musicbrainz, wikidata or dbpedia.")] = None,
    mirror: Annotated[list[str] | None, typer.Option(metavar="SERVICE=URL", help="Ask this server instead.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Look up people and works in MusicBrainz, Wikidata and DBpedia. Their names are sent to these services."""
    mirrors = dict(option.partition("=")[::2] for option in mirror or [])
    with opened(workspace) as school, showing_progress() as progress:
        report = school.link(contact, split_commas(service), mirrors, progress)
    if as_json:
        print_json(report.to_dict())
    else:
        for answer in (answer for answer in report.answers if answer.addresses):
            doubt = "not linked, since it may be " * (len(answer.addresses) > 1)
            say(f"{answer.name}: {doubt}{' or '.join(answer.addresses)}")
        linked = sum(len(answer.addresses) == 1 for answer in report.answers)
        say(f"{linked:,} of {len(report.answers):,} look-ups gave a link. Requests sent: {report.requests:,}.")
    if report.failures:
        raise StudypathError(" ".join(f"{name}: {cause}" for name, cause in report.failures.items()))
