"""Tables, logs, archives and XML."""

import json

import polars as pl

from studypath.store import Store
from tests.activity import statement
from tests.ingest.exports.builders import item, olx, resource, scorm
from tests.limits.trials import trial

EVENTS = "learner,resource\nann,algebra1\n"
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:x:">{}</rdf:RDF>'


def nested(depth, opening="<a>", closing="</a>", inner=""):
    return opening * depth + inner + closing * depth


@trial("A line")
def _(bench, most):
    return bench.refused(bench.file("events.csv", f"{EVENTS}{'a' * (most + 1)}\n"))


@trial("An object in a JSON array")
def _(bench, most):
    long = '{"a": "' + "a" * (most - 8) + '"}'
    return bench.refused(bench.file("log.json", f"[{json.dumps(statement('played', 0))}, {long}]"))


@trial("Nesting of JSON")
def _(bench):
    deep = '{"a": ' + nested(200_000, "[", "]") + "}"
    assert "nested" in bench.rejected(bench.file("events.jsonl", f'{{"learner": 1, "resource": 2}}\n{deep}'))
    assert "malformed" in bench.rejected(bench.file("log.jsonl", f"{json.dumps(statement('played', 0))}\n{deep}"))


@trial("Columns of a CSV file")
def _(bench, most):
    assert bench.school.ingest(bench.file("wide.csv", f"learner,resource{',' * (most - 2)}\nann,a")).accepted == 1
    return bench.refused(bench.file("wider.csv", f"learner,resource{',' * (most - 1)}\nann,a"))


@trial("Different keys in JSON Lines")
def _(bench, most):
    row = {"learner": 1, "resource": 2} | dict.fromkeys(range(most - 1))
    return bench.refused(bench.file("events.jsonl", json.dumps(row)))


@trial("The header's place")
def _(bench, most):
    assert bench.school.ingest(bench.file("low.csv", "Title\n" * (most - 1) + EVENTS)).accepted == 1
    assert "no known table" in bench.refused(bench.file("lower.csv", "Title\n" * most + EVENTS))


@trial("An id in a table")
def _(bench, most):
    return bench.rejected(bench.file("events.csv", f"{EVENTS}ann,{'a' * (most + 1)}"))


@trial("An id in a log, framework or ontology")
def _(bench, most):
    id = "a" * (most + 1)
    files = {
        "log.jsonl": json.dumps(statement("played", 0) | {"id": id}),
        "case.json": json.dumps({"CFItems": [{"identifier": id, "fullStatement": "Add."}]}),
        "terms.ttl": f'<{id}> <prefLabel> "sum" .',
    }
    [cause] = {bench.rejected(bench.file(name, content)) for name, content in files.items()}
    return cause


@trial("An id in a course's export")
def _(bench, most):
    items = "".join(item("é" * most + end, "Long", resource="r") for end in "ab")
    bench.school.ingest(bench.zip("a.zip", scorm(items, resource("r", "a.html")) | {"a.html": "<p>Text</p>"}))
    ids = {one.id for one in Store(bench.school.folder).changes(0).resources if one.title == "Long"}
    assert len(ids) == 2
    assert all(most - 2 < len(id.encode()) <= most for id in ids)


@trial("Rejected rows listed for a file")
def _(bench, most):
    report = bench.school.ingest(bench.file("events.csv", EVENTS + ",a\n" * (most + 1)))
    assert (report.rejected, len(report.rejections)) == (most + 1, most)


@trial("A workbook, unpacked")
def _(bench, most):
    return bench.refused(bench.zip("a.xlsx", {"xl/sharedStrings.xml": "<sst/>"}, most * 10**6 + 1))


@trial("Cells of a sheet, from A1 to the farthest filled")
def _(bench, most):
    placed = f'<row><c r="AX1"><v>1</v></c></row><row><c r="A{most // 50 + 1}"><v>1</v></c></row>'
    unplaced = f'<row>{"<c/>" * 49}<c><v>1</v></c></row><row r="{most // 50}"/><row><c><v>1</v></c></row>'
    [cause] = {bench.refused(bench.zip("a.xlsx", {"xl/worksheets/sheet1.xml": rows})) for rows in (placed, unplaced)}
    return cause


@trial("Text in a sheet, or in 500,000 rows of Parquet")
def _(bench, most, _ratio):
    long, rows = "a" * 10**5, most * 10 + 1
    repeated = pl.Series([long]).gather([0] * rows)
    for number, titles in enumerate((repeated, repeated.cast(pl.Categorical))):
        table = pl.DataFrame({"id": range(rows), "kind": "video", "title": titles})
        table.write_parquet(path := bench.folder / f"{number}.parquet", statistics=False)
        assert f"{most} MB" in bench.refused(path)
    parts = {
        "xl/sharedStrings.xml": f"<sst><si><t>id</t></si><si><t>{long}</t></si></sst>",
        "xl/worksheets/sheet1.xml": '<row><c t="s"><v>1</v></c></row>' * rows,
    }
    return bench.refused(bench.zip("a.xlsx", parts))


@trial("An ontology")
def _(bench, most):
    return bench.refused(bench.file("a.ttl", "<a> <b> <c> .", most * 10**6 + 1))


@trial("RDF triple terms")
def _(bench, most):
    def terms(depth):
        return f'<a> <prefLabel> "sum"; <b> {nested(depth, "<<( <a> <b> ", " )>>", "<c>")} .'

    assert bench.school.ingest(bench.file("a.ttl", terms(most))).accepted == 1
    return bench.refused(bench.file("b.ttl", terms(most + 1)))


@trial("A CASE framework")
def _(bench, most):
    return bench.refused(bench.file("case.json", '{"CFItems": []' + " " * 200_000, most * 10**6 + 1))


@trial("The archives of one ingest, unpacked")
def _(bench, most):
    return bench.refused(bench.zip("a.zip", {"events.csv": EVENTS}, most * 10**9 + 1))


@trial("Entries in the archives of one ingest")
def _(bench, most):
    content = bench.zip("a.zip", {"a": ""}).read_bytes()
    start, end = content.index(b"PK\x01\x02"), content.index(b"PK\x05\x06")
    listing, ending = content[start:end] * (most + 1), bytearray(content[end:])
    ending[12:16] = len(listing).to_bytes(4, "little")
    return bench.refused(bench.file("a.zip", content[:start] + listing + ending))


@trial("Archives within archives")
def _(bench, most):
    members = {"events.csv": EVENTS}
    for _ in range(most):
        members = {"a.zip": bench.zip("a.zip", members).read_bytes()}
    return bench.refused(bench.zip("a.zip", members))


@trial("Folders within folders")
def _(bench, most):
    (bench.folder / ("a/" * (most + 2))).mkdir(parents=True)
    archive = bench.zip("a.zip", {"a/" * (most + 1) + "events.csv": EVENTS})
    [cause] = {bench.refused(path).partition(" is ")[2] for path in (archive, bench.folder / "a")}
    return cause


@trial("An XML file of a course's export")
def _(bench, most):
    return bench.refused(bench.file("moodle_backup.xml", "<a/>", most * 10**6 + 1))


@trial("Blocks of an Open edX course")
def _(bench, most):
    # The course, its section and its subsection are above these.
    units = "".join(f'<vertical url_name="v{depth}" display_name="V">' for depth in range(most - 1))
    units += "</vertical>" * (most - 1)
    return bench.rejected(bench.zip("a.zip", olx(units)))


@trial("Elements in an XML file")
def _(bench, most):
    return bench.refused(bench.file("moodle_backup.xml", f"<a>{'<b/>' * most}</a>"))


@trial("Nesting of XML")
def _(bench, most):
    assert "nests" not in bench.refused(bench.file("a.musicxml", nested(most)))
    return bench.refused(bench.file("b.musicxml", nested(most + 1)))


@trial("Nesting of RDF/XML")
def _(bench, most):
    return bench.refused(bench.file("a.rdf", RDF.format(nested(most + 1))))
