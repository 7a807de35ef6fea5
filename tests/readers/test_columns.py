import pytest

from studypath.errors import StudypathError


def table_with(header: str) -> str:
    return f"{header}\n{','.join('1' for _ in header.split(','))}\n"


@pytest.mark.parametrize(
    ("name", "header", "table"),
    [
        ("a.csv", "User ID,itemId,Timestamp", "events"),
        ("a.csv", "learner,query", "events"),
        ("a.csv", "user_id,course_id,role", "members"),
        ("a.csv", "user_id,course_id,role,action", "events"),
        ("enrolments.csv", "user_id,course_id,role,created_at", "members"),
        ("a.csv", "from,type,to", "links"),
        ("a.csv", "item_id,type,name", "resources"),
        ("a.csv", "id,name", "concepts"),
        ("a.csv", "concept_id,title", "concepts"),
        ("concepts.csv", "id,name,type", "concepts"),
        ("course_topics.csv", "id,name", "concepts"),
        ("courses.csv", "id,name", "resources"),
    ],
)
def test_columns_tell_the_table(read, name, header, table):
    assert read(table_with(header), name).table == table


def test_the_most_specific_resource_wins_and_the_rest_is_listed(read):
    result = read("user_id,course_id,video_id,ip\nu,c,v,10.0.0.1\n")
    assert result["resource"] == ["v"]
    assert result.remarks.unknown_columns == ["course_id", "ip"]


def test_an_id_column_implies_the_kind(read):
    assert read("course_id,name\nc,Algebra\n").rows.rows() == [("c", "course", "Algebra")]


@pytest.mark.parametrize(
    ("name", "header", "message"),
    [
        ("a.csv", "id,title", "no 'kind' column.*course, module, video"),
        ("a.csv", "id,name,url", "no 'kind' column"),
        ("a.csv", "uid,item_id,timestamp,type", "--column learner=HEADER"),
        ("a.csv", "source,target", "no 'relation' column"),
        ("a.csv", "colour,size", "no known table.*'colour', 'size'"),
        ("users.csv", "id,name", "users.csv"),
        ("a.csv", "learner,resource,Resource", "two columns named 'resource'"),
    ],
)
def test_a_header_that_fits_no_table_says_what_to_do(read, name, header, message):
    with pytest.raises(StudypathError, match=message):
        read(table_with(header), name)


def test_column_option_outranks_synonyms(read):
    result = read("UID,user,code\na,b,c\n", columns={"learner": "uid", "resource": "code"})
    assert (result["learner"], result["resource"], result.remarks.unknown_columns) == (["a"], ["c"], ["user"])


def test_column_option_for_resource_also_names_the_catalogue_id(read):
    assert read("code,kind\nc,video\n", columns={"resource": "code"})["id"] == ["c"]


def test_the_catalogue_id_does_not_become_the_id_of_events(read):
    assert read("user,code\nu,c\n", columns={"id": "code", "resource": "code"}).rows.select(
        "resource", "id"
    ).rows() == [("c", None)]


@pytest.mark.parametrize(
    "options",
    [{"columns": {"pupil": "uid"}}, {"timezone": "Mars/Base"}, {"encoding": "morse"}, {"date_order": "ymd"}],
)
def test_a_wrong_option_names_itself(read, options):
    with pytest.raises(StudypathError, match="--" + next(iter(options)).replace("_", "-").removesuffix("s")):
        read("learner,resource\nu,r\n", **options)
