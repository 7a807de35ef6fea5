import pytest

from studypath.errors import StudypathError


def resources(column: str, *cells: str) -> str:
    return f"id\tkind\t{column}\n" + "".join(f"r\tvideo\t{cell}\n" for cell in cells)


def events(column: str, *cells: str) -> str:
    return f"learner;resource;{column}\n" + "".join(f"u;r;{cell}\n" for cell in cells)


@pytest.mark.parametrize("cell", ["0.57", "0,57", "57%", "57,0 %", "5.7e-1", ".57", "０.５７"])
def test_progress(read, cell):
    assert read(events("progress", cell))["progress"] == [0.57]


def test_a_header_can_give_the_unit(read):
    assert read(events("Progress (%)", "57", "1", "57%"))["progress"] == [0.57, 0.01, 0.57]
    assert read(resources("Duration (min)", "90", "1:30"))["duration"] == [5400, 90]


@pytest.mark.parametrize("cell", ["1.5", "-0.1", "150%", "half", "inf", "#DIV/0!", "1,2,3", "%", "."])
def test_bad_progress_rejects_its_row(read, cell):
    result = read(events("progress", cell, "1"))
    assert result["progress"] == [1]
    assert result.rejected[2].startswith(f"progress '{cell}' is not")


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "NULL", "\\N", "-"])
def test_marks_for_no_value(read, cell):
    assert read(events("score", cell))["score"] == [None]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    ("cell", "later", "value"),
    [
        ("1,234", "0,5", 1.234),
        ("1,234", "0.5", 1234),
        ("1.234", "0,5", 1234),
        ("1.234", "2", 1.234),
        ("1.234,5", "2", 1234.5),
        ("1\xa0234,5", "2", 1234.5),
        ("1,234.5", "2", 1234.5),
    ],
)
def test_the_file_settles_its_decimal_mark(read, cell, later, value):
    assert read(events("score", cell, *["1"] * 20, later))["score"][0] == value


def test_an_ambiguous_comma_needs_the_option(read):
    with pytest.raises(StudypathError, match=r"line 2: score '1,234'.*--decimal"):
        read(events("score", "1,234"))
    assert read(events("score", "1,234"), decimal="comma")["score"] == [1.234]


@pytest.mark.parametrize("cell", ["5400", "1:30:00", "90:00", "PT1H30M", "90 min", "1h 30m", "1,5 hours", "90分钟"])
def test_durations(read, cell):
    assert read(resources("duration", cell))["duration"] == [5400]


@pytest.mark.parametrize("cell", ["-5", "1:75", "long", "3 parsecs", "P1M"])
def test_bad_durations(read, cell):
    assert list(read(resources("duration", cell)).rejected) == [2]


def test_booleans(read):
    result = read(resources("visible", "TRUE", "yes", "1", "False", "N", "0", "", "maybe"))
    assert result["visible"] == [True] * 3 + [False] * 3 + [None]
    assert result.rejected == {9: "visible 'maybe' is not true or false"}


@pytest.mark.parametrize(
    "cell", ["TCP/IP|C++", "TCP/IP; C++;", "TCP/IP, C++, C++", '["TCP/IP", "C++"]', "['TCP/IP', 'C++']", "{TCP/IP,C++}"]
)
def test_tags(read, cell):
    assert read(resources("tags", cell, ""))["tags"] == [["TCP/IP", "C++"], []]


def test_words_are_normalised(read):
    actions = read(events("action", "Enroll", " VIEWED ", "completed", "Hand In", ""))["action"]
    assert actions == ["enrol", "view", "complete", "hand_in", "view"]
    assert read(events("role", "Student", "Teacher"))["role"] == ["learner", "teacher"]
    links = read("source,relation,target\na,Part of,b\na,isPrerequisiteOf,b\n")
    assert links["relation"] == ["part_of", "prerequisite_of"]


def test_default_actions(read):
    assert read("user,item,rating,query\nu,r,4,\nu,r,,\nu,,,sql\n")["action"] == ["rate", "view", "search"]
    assert read("user,item,score\nu,r,4\n")["action"] == ["view"]


def test_ids_are_opaque(read):
    ids = ["007", "7", "7.0", "1e3", "NA", "null", "block-v1:a+b@c/d?e=f", "9007199254740993"]
    assert read("learner,resource\n" + "".join(f"u,{id}\n" for id in ids))["resource"] == ids
