"""The formats of courses, and how each is recognised."""

import re
from pathlib import Path

from studypath.readers.platforms.courses import cartridge, moodle, olx, scorm
from studypath.readers.platforms.courses.outline import CourseFormat

_SIGN_BYTES = 1_000_000

COURSES = [
    CourseFormat("Moodle backup", "moodle_backup.xml", b"", moodle.read),
    CourseFormat("Open edX course", "course.xml", rb"<course\s[^>]*\burl_name\s*=", olx.read),
    CourseFormat("Open edX library", "library.xml", rb"<library\s[^>]*\blibrary\s*=", olx.skip_library),
    CourseFormat("Common Cartridge", "imsmanifest.xml", rb"(?i)/imscc|schema>\s*IMS [\w ]*Cartridge", cartridge.read),
    CourseFormat("SCORM package", "imsmanifest.xml", rb"(?i)adlcp|scormtype|ADL SCORM", scorm.read),
    CourseFormat("IMS content package", "imsmanifest.xml", b"", cartridge.read),
    CourseFormat("cmi5 package", "cmi5.xml", b"courseStructure", scorm.read_cmi5),
]


def course_in(folder: Path) -> CourseFormat | None:
    for format in COURSES:
        if (folder / format.marker).is_file():
            with (folder / format.marker).open("rb") as marker:
                # Without its NULs, UTF-16 reads as ASCII.
                if re.search(format.sign, marker.read(_SIGN_BYTES).replace(b"\0", b"")):
                    return format
    return None
