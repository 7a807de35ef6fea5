"""How studypath describes itself to platforms."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

TOOL_CLAIM = "https://purl.imsglobal.org/spec/lti-tool-configuration"
CANVAS_PARAMETERS = {"canvas_user_id": "$Canvas.user.id", "canvas_course_id": "$Canvas.course.id"}

_NAME, _ABOUT = "studypath", "Tells a learner what to learn next, and why."
_CANVAS_PLACEMENTS = {
    "LtiResourceLinkRequest": ["course_navigation"],
    "LtiDeepLinkingRequest": ["link_selection", "editor_button"],
}
_CANVAS_PRIVACY = "name_only"
"""The least at which Canvas sends SIS ids. The name is not kept."""


@dataclass(frozen=True)
class Tool:
    """The addresses that a platform needs."""

    login_url: str
    launch_url: str
    keys_url: str
    canvas_configuration_url: str
    icon_url: str

    @classmethod
    def at(cls, root: str) -> "Tool":
        paths = "lti/login", "lti/launch", "lti/jwks", "lti/canvas.json", "static/logo.svg"
        return cls(*(f"{root}/{path}" for path in paths))

    def for_canvas(self) -> dict[str, Any]:
        placements = [
            {"placement": placement, "message_type": kind, "target_link_uri": self.launch_url}
            for kind, placements in _CANVAS_PLACEMENTS.items()
            for placement in placements
        ]
        settings = {"text": _NAME, "icon_url": self.icon_url, "selection_width": 900, "selection_height": 650}
        extension = {"platform": "canvas.instructure.com", "domain": self._domain, "privacy_level": _CANVAS_PRIVACY}
        return {
            "title": _NAME,
            "description": _ABOUT,
            "oidc_initiation_url": self.login_url,
            "target_link_uri": self.launch_url,
            "public_jwk_url": self.keys_url,
            "scopes": [],
            "custom_fields": CANVAS_PARAMETERS,
            "extensions": [extension | {"settings": settings | {"placements": placements}}],
        }

    def for_registration(self, family: str) -> dict[str, Any]:
        messages = [
            {"type": kind, "target_link_uri": self.launch_url, "label": _NAME, "icon_uri": self.icon_url}
            | ({"placements": placements} if family == "canvas" else {})
            for kind, placements in _CANVAS_PLACEMENTS.items()
        ]
        tool = {
            "domain": self._domain,
            "description": _ABOUT,
            "target_link_uri": self.launch_url,
            "claims": ["iss", "sub"],
            "messages": messages,
        }
        canvas = {
            "custom_parameters": CANVAS_PARAMETERS,
            "https://canvas.instructure.com/lti/privacy_level": _CANVAS_PRIVACY,
        }
        return {
            "application_type": "web",
            "response_types": ["id_token"],
            "grant_types": ["implicit", "client_credentials"],
            "token_endpoint_auth_method": "private_key_jwt",
            "scope": "",
            "client_name": _NAME,
            "logo_uri": self.icon_url,
            "initiate_login_uri": self.login_url,
            "redirect_uris": [self.launch_url],
            "jwks_uri": self.keys_url,
            TOOL_CLAIM: tool | (canvas if family == "canvas" else {}),
        }

    @property
    def _domain(self) -> str:
        return urlsplit(self.launch_url).netloc
