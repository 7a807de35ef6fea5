"""Whether a passage defines, explains, exemplifies or asks, from its wording in English or Chinese."""

import re
from collections.abc import Iterable

from studypath.data.segments import ASKS, DEFINES, EXEMPLIFIES, EXPLAINS, SCREEN, SPEECH, TEXT, TITLE, Segment

_CUES = {
    DEFINES: r"\bdefined? as\b|\b(?:is|are) called\b|\brefers? to\b|\bis an? .* that\b|称为|叫做|是指|定义",
    EXEMPLIFIES: r"\bfor (?:example|instance)\b|\bsuppose\b|\bimagine\b|例如|比如|举个例子",
    ASKS: r"[?？]$",
    EXPLAINS: r"\bbecause\b|\btherefore\b|\bthe reason\b|因为|因此|所以",
}


def role_of(text: str) -> str | None:
    return next((role for role, cue in _CUES.items() if re.search(cue, text[:600], re.I)), None)


def with_roles(segments: Iterable[Segment]) -> list[Segment]:
    prose = (TITLE, TEXT, SPEECH, SCREEN)
    return [s._replace(role=role_of(s.text)) if s.role is None and s.modality in prose else s for s in segments]
