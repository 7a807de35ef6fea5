"""The ids here to which a launch lays claim, the likeliest first.

An administrator says which platform the exports came from, and which may use SIS ids. Any other claims nothing.
"""

from typing import Any, NamedTuple

from studypath.platform.lti.messages import Launch
from studypath.platform.lti.platforms import Platform
from studypath.readers.platforms import ids
from studypath.serving.arguments import as_id

OWN_PREFIX = "lti:"
_PREFIXES = {"moodle": ("moodle:",), "canvas": ("canvas:",), "openedx": ("course-v1:",), "": (OWN_PREFIX,)}


class Claim(NamedTuple):
    id: str
    doubtful: bool = False
    """It came in a custom parameter, which whoever made the link could have set."""


def own_id(platform: Platform, person: str) -> str:
    """For a learner whom nothing joins to imported history."""
    return as_id(f"{OWN_PREFIX}{platform.site}:{person}")


def learner_claims(platform: Platform, launch: Launch) -> list[Claim]:
    exported = None
    if platform.family == "moodle":
        exported = Claim(ids.moodle("user", launch.sub or ""))
    elif platform.family == "canvas" and (number := _given(launch.custom.get("canvas_user_id"))):
        exported = Claim(ids.canvas("user", number), _is_teachers_link(launch))
    elif platform.family == "openedx" and (name := _given(launch.preferred_username)):
        exported = Claim(name) if _is_plain(name) else None
    return _claims(platform, launch, exported, ["person_sourcedid"], "learner_id")


def course_claims(platform: Platform, launch: Launch, context: str) -> list[str]:
    exported = None
    if platform.family == "moodle":
        exported = Claim(ids.moodle("course", context))
    elif platform.family == "canvas" and (number := _given(launch.custom.get("canvas_course_id"))):
        exported = Claim(ids.canvas("course", number), _is_teachers_link(launch))
    elif platform.family == "openedx" and (key := ids.edx_course(context)).startswith("course-v1:"):
        exported = Claim(key)
    claims = _claims(platform, launch, exported, ["course_section_sourcedid", "course_offering_sourcedid"], "course_id")
    return [claim.id for claim in claims if not claim.doubtful]


def is_foreign(platform: Platform, id: str) -> bool:
    """Whether the id is of the sort that only another platform's exports or launches make."""
    own = platform.family if platform.exports else None
    return any(id.startswith(prefixes) for family, prefixes in _PREFIXES.items() if family != own)


def _claims(platform: Platform, launch: Launch, exported: Claim | None, sis: list[str], custom: str) -> list[Claim]:
    claims = [exported] if exported and platform.exports else []
    if platform.sis:
        plain = [Claim(_given(launch.lis.get(name))) for name in sis]
        # In Open edX, a course's authors write every custom parameter.
        plain.append(
            Claim(_given(launch.custom.get(custom)), platform.family == "openedx" or _is_teachers_link(launch))
        )
        claims += [claim for claim in plain if _is_plain(claim.id)]
    return claims


def _is_plain(id: str) -> bool:
    return bool(id) and not any(map(id.startswith, _PREFIXES.values()))


def _is_teachers_link(launch: Launch) -> bool:
    """A course's menu in Canvas launches under the course's own id, with the administrator's parameters alone."""
    in_menu = launch.link is not None and launch.context is not None and launch.link.id == launch.context.id
    return not (launch.chooses or in_menu)


def _given(value: Any) -> str:
    """Empty for a value that is missing, unfit for an id, or a variable that the platform left as it was."""
    text = str(value).strip() if isinstance(value, str | int) else ""
    return as_id(text) if 0 < len(text) < 256 and text.isprintable() and not text.startswith("$") else ""
