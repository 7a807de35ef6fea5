"""What a launch says, once its signature has been checked."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from studypath.platform.lti.addresses import Address
from studypath.platform.lti.shapes import Shape, Text

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/"
VERSION = "1.3.0"

_VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
_OPEN_EDX_ROLES = {"institution/person#Instructor": "Instructor", "institution/person#Student": "Learner"}
"""Open edX has long sent a person's role in the course as one in the institution."""

# PHP writes an empty object as an empty list.
_Parameters = Annotated[dict[str, Any], BeforeValidator(lambda given: given or {})]


class Context(Shape):
    id: Text
    title: str | None = None
    label: str | None = None


class ResourceLink(Shape):
    id: Text


class LinkingSettings(Shape):
    deep_link_return_url: Address
    accept_types: list[str]
    data: Any = None


class Launch(Shape):
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(validation_alias=CLAIM + "message_type")
    version: Literal["1.3.0"] = Field(validation_alias=CLAIM + "version")
    deployment: Text = Field(validation_alias=CLAIM + "deployment_id")
    sub: Annotated[Text | None, BeforeValidator(lambda given: given or None)] = None
    preferred_username: str | None = None
    roles: list[str] = Field(validation_alias=CLAIM + "roles")
    context: Context | None = Field(None, validation_alias=CLAIM + "context")
    link: ResourceLink | None = Field(None, validation_alias=CLAIM + "resource_link")
    target: str | None = Field(None, validation_alias=CLAIM + "target_link_uri")
    custom: _Parameters = Field({}, validation_alias=CLAIM + "custom")
    lis: _Parameters = Field({}, validation_alias=CLAIM + "lis")
    linking: LinkingSettings | None = Field(None, validation_alias=LINKING_CLAIM + "deep_linking_settings")

    @model_validator(mode="after")
    def _whole(self) -> "Launch":
        if not self.chooses and self.link is None:
            raise ValueError("It has no resource link")
        if self.chooses and (self.linking is None or "ltiResourceLink" not in self.linking.accept_types):
            raise ValueError("The platform accepts no link to a tool in this place")
        return self

    @property
    def chooses(self) -> bool:
        """Whether the platform asks what to place in a course."""
        return self.kind == "LtiDeepLinkingRequest"

    @property
    def person(self) -> str | None:
        """None for an anonymous launch, and for the made-up student as whom a teacher tries a course."""
        return None if _TEST_USER in self.roles else self.sub

    def course_role(self, family: str) -> Literal["teacher", "learner"] | None:
        """Roles in the institution or the system say nothing of this course, and give nothing."""
        held = set()
        for role in (role.removeprefix(_VOCABULARY) for role in self.roles):
            if family == "openedx":
                role = _OPEN_EDX_ROLES.get(role, role)
            # As in membership#Instructor, membership/Instructor#TeachingAssistant, or the bare Instructor.
            held.add(role.removeprefix("membership#").removeprefix("membership/").partition("#")[0])
        if held & {"Instructor", "Administrator"}:
            return "teacher"
        return "learner" if "Learner" in held else None
