"""What a trial is: a function of a `Bench` and the numbers in its row of docs/limits.md.

It goes just past the first number, and returns the refusal, which must name that number. Where there is no refusal
or it names no number, the trial itself shows that the limit lies there, and returns nothing.
"""

import re
import shutil
import zipfile
from functools import cached_property
from pathlib import Path

import pytest

from studypath import Workspace
from studypath.errors import StudypathError

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
TRIALS = {}


def trial(limit):
    return lambda function: TRIALS.setdefault(limit, function)


def stated():
    """The numbers of each limit on the page."""
    rows = re.findall(r"^\| (?!Limit \|)(.+?) \| (.+?) \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert len(rows) == len(dict(rows))
    return {limit: numbers_in(value) for limit, value in rows}


def numbers_in(text):
    return [int(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d{3})*", text)]


def refusal(function, *arguments, **options):
    with pytest.raises(StudypathError) as refused:
        function(*arguments, **options)
    return str(refused.value)


class Bench:
    def __init__(self, folder, built):
        self.folder, self._built = folder, built

    @cached_property
    def school(self):
        return Workspace(shutil.copytree(self._built, self.folder / "school"))

    def file(self, name, content="", size=0):
        """A `size` is reached with a hole, which takes no disk."""
        with (path := self.folder / name).open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.truncate(max(size, file.tell()))
        return path

    def zip(self, name, members, claimed=0):
        """The last member may claim a size that it does not have."""
        with zipfile.ZipFile(path := self.folder / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for member, content in members.items():
                archive.writestr(member, content)
            archive.infolist()[-1].file_size = claimed or archive.infolist()[-1].file_size
        return path

    def refused(self, path):
        """A lecture that is named alone and rejected is a refusal too."""
        return refusal(self.school.ingest, path).replace(str(self.folder), "")

    def rejected(self, path):
        return self.school.ingest(path).rejections[0].cause
