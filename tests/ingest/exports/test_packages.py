"""Open edX, cartridges, SCORM and CASE."""

import json

import pytest

from studypath.errors import StudypathError
from tests.ingest.exports.builders import CAPTIONS, item, manifest, olx, packed, resource, scorm, tags

UNITS = """
<vertical url_name="u1" display_name="Lists">
  <html url_name="text"/>
  <html url_name="mine" display_name="Cohort" group_access='{"5": [1]}'>SECRET</html>
  <video url_name="clip" display_name="Queues" youtube_id_1_0="-bcdefghijk" start_time="00:00:50" end_time="00:01:30"
    transcripts='{"en": "talk.srt"}'/>
  <video url_name="film" display_name="Film" youtube="0.75:xxxxxxxxxxx,1.00:abcdefghijk"/>
  <problem url_name="p" display_name="Check" markdown="SECRET"><solution>SECRET</solution></problem>
  <video url_name="absent"/>
</vertical>
<vertical url_name="u2" display_name="Staff"><html url_name="h2">SECRET</html></vertical>
<vertical url_name="u3" display_name="Soon" start="2970-01-01T00:00"><html url_name="h3">Later.</html></vertical>
<sequential url_name="exam" display_name="Exam" is_time_limited="true">
  <vertical url_name="u4" display_name="Paper"><html url_name="h4">SECRET</html></vertical>
</sequential>
"""


@pytest.fixture
def edx():
    return olx(
        UNITS,
        html__text_dot_xml='<html filename="text"/>',
        html__text_dot_html='<p>A list has an order.</p><div class="detailed-solution">SECRET</div>',
        static__talk_dot_srt=CAPTIONS,
        drafts__html__new_dot_xml="<html>SECRET</html>",
        policies__2026__policy_dot_json='{"vertical/u2": {"visible_to_staff_only": true}}',
    )


def test_open_edx(site, edx):
    report = site.ingest(edx, "course.tar.gz", as_tar=True)
    assert site.text("Lists") == "A list has an order."
    assert (site.text("Queues"), site.resources["Queues"].start) == ("A queue is first in.", 50)
    assert site.hidden == {"Cohort", "Staff", "Paper"}
    assert site.resources["Soon"].opens > 3e10
    assert site.links("prerequisite_of") == {("course-v1:Uni+CS0+2025", "Algorithms"): None}
    assert (report.files[0].reasons["drafts"], report.rejections[0].cause) == (1, "video/absent.xml is missing")
    assert site.keeps_secrets()


def test_events_that_came_first_join_an_open_edx_course(site, edx, tmp_path):
    ids = ["youtube:abcdefghijk", "i4x-Uni-CS1-video-film", "block-v1:Uni+CS1+2026+type@html+block@text"]
    (log := tmp_path / "log.csv").write_text("learner,resource\n" + "".join(f"ann,{id}\n" for id in ids))
    assert site.workspace.ingest(log).matching.matched == 0
    site.ingest(edx)
    again = site.workspace.ingest(log)
    assert (again.matching.matched, again.accepted) == (3, 0)
    seen = [event.resource for event in site.store.activity("ann").events]
    assert seen == [site.resources[title].id for title in ("Film", "Film", "Lists")]


def test_events_of_another_run_are_not_matched_but_explained(site, tmp_path):
    site.ingest(olx(f'<vertical url_name="u"><video url_name="{"a" * 32}" display_name="Film"/></vertical>'))
    ids = ["a" * 32, f"block-v1:Uni+CS1+2025+type@video+block@{'a' * 32}"]
    (log := tmp_path / "log.csv").write_text("learner,resource\n" + "".join(f"ann,{id}\n" for id in ids))
    report = site.workspace.ingest(log)
    assert (report.matching.unmatched, "another course or run" in report.notes[-1]) == ({ids[1]: 1}, True)


def test_a_block_that_is_hidden_later_leaves_its_unit(site, edx):
    site.ingest(edx | {"course/chapter/week.xml": edx["course/chapter/week.xml"].replace("group_access", "other")})
    assert "SECRET" in site.text("Lists")
    site.ingest(edx)
    assert (site.text("Lists"), site.resources["Lists"].visible) == ("A list has an order.", True)


def test_a_library_is_refused(site):
    with pytest.raises(StudypathError, match="content library"):
        site.ingest({"library/library.xml": '<library org="Uni" library="Bank"/>'})


def test_nothing_outside_an_export_is_read(site, tmp_path):
    (tmp_path / "private.html").write_text("<p>SECRET</p>")
    (folder := tmp_path / "package").mkdir()
    (folder / "link.html").symlink_to(tmp_path / "private.html")
    names = ["../private.html", "link.html", tmp_path / "private.html"]
    items = "".join(item(f"i{at}", f"Page {at}", resource=f"r{at}") for at in range(3))
    resources = "".join(resource(f"r{at}", name) for at, name in enumerate(names))
    (folder / "imsmanifest.xml").write_text(scorm(items, resources)["imsmanifest.xml"])
    site.report = site.workspace.ingest(folder / "imsmanifest.xml")
    assert site.report.accepted == 4
    assert site.keeps_secrets()


def test_a_cartridge(site):
    teachers = "<metadata><intendedEndUserRole><value>Instructor</value></intendedEndUserRole></metadata>"
    titles = {"page": "Stacks", "film": "Film", "quiz": "Check", "guide": "Guide"}
    items = item("week", "Week", "".join(item(f"i{id}", title, resource=id) for id, title in titles.items()))
    resources = [
        resource("page", "a%20page.html"),
        resource("film", "film.xml", "imswl_xmlv1p1"),
        resource("quiz", "quiz.xml", "imsqti_xmlv1p2/imscc_xmlv1p1/assessment"),
        resource("guide", "guide.html", inner=teachers),
        resource("stray", "stray.html"),
    ]
    site.ingest(
        {
            "imsmanifest.xml": manifest(f'<item identifier="top">{items}</item>', "".join(resources)),
            "a page.html": "<p>A stack is last in.</p>",
            "film.xml": '<webLink><url href="https://youtu.be/abcdefghijk"/></webLink>',
            **dict.fromkeys(["quiz.xml", "guide.html", "stray.html"], "<p>SECRET</p>"),
        }
    )
    assert site.order("Week") == list(titles.values())
    assert [site.resources[title].kind for title in ("Film", "Check")] == ["video", "quiz"]
    assert (site.text("Stacks"), site.hidden, site.report.ignored) == ("A stack is last in.", {"Guide"}, 1)
    assert site.keeps_secrets()


def test_canvas_modules(site):
    def module(id, title, pages, inner="", state="active"):
        entries = (f'<item identifier="{id}{page}">{tags(identifierref=page)}</item>' for page in pages)
        settings = tags(title=title, workflow_state=state) + inner
        return f'<module identifier="{id}">{settings}<items>{"".join(entries)}</items></module>'

    def page(title, body, state="active"):
        return f'<html><head><title>{title}</title><meta name="workflow_state" content="{state}"></head>{body}</html>'

    in_order = (
        tags(require_sequential_progress="true")
        + f"<completionRequirement>{tags(identifierref='m1a')}</completionRequirement>"
    )
    later = f"<prerequisites><prerequisite>{tags(identifierref='m1')}</prerequisite></prerequisites>"
    modules = (
        module("m0", "Draft", "ad", state="unpublished")
        + module("m1", "One", "ab", in_order)
        + module("m2", "Two", "c", later)
    )
    links = '<a href="%24IMS-CC-FILEBASE%24/notes.md?x=1">a</a> <a href="$IMS-CC-FILEBASE$/keys/key.md">b</a>'
    site.ingest(
        {
            "imsmanifest.xml": manifest("", "".join(resource(id, f"wiki_content/{id}.html") for id in "abcde")),
            "course_settings/module_meta.xml": f"<modules>{modules}</modules>",
            "course_settings/context.xml": f"<context_info>{tags(course_id=17700000000000042)}</context_info>",
            "course_settings/files_meta.xml": '<meta><folder path="keys"><locked>true</locked></folder></meta>',
            "wiki_content/a.html": page("A", f"Read {links}"),
            "wiki_content/b.html": page("B", "Then this."),
            "wiki_content/c.html": page("C", "SECRET", "unpublished"),
            "wiki_content/d.html": page("D", "SECRET"),
            "wiki_content/e.html": page("E", "Outside the modules."),
            "web_resources/notes.md": "A heap is a tree.",
            "web_resources/keys/key.md": "SECRET",
        }
    )
    assert (site.order("Algorithms"), site.order("One")) == (["Draft", "One", "Two", "E"], ["A", "notes", "B"])
    assert set(site.links("prerequisite_of")) == {("A", "B"), ("One", "Two")}
    assert (site.hidden, site.resources["Algorithms"].id) == ({"Draft", "C", "D"}, "canvas:course:42")
    assert site.keeps_secrets()


@pytest.mark.parametrize(
    ("script", "required", "choice"),
    [
        ("a & b", "ab", ""),
        ("a AND (b OR c)", "a", "bc"),
        ("a & b | a & c", "a", "bc"),
        ('a="passed" & ~b & c<>"completed"', "a", ""),
        ("~(~a | ~b)", "ab", ""),
        ("1*{a, b}", "", "ab"),
    ],
)
def test_scorm_prerequisites(site, script, required, choice):
    site.ingest(scorm("".join(item(id, id) for id in "abc") + item("z", "z", tags(prerequisites=script))))
    groups = {earlier: group is not None for (earlier, _), group in site.links("prerequisite_of").items()}
    assert groups == dict.fromkeys(required, False) | dict.fromkeys(choice, True)


def test_scorm_sequencing_and_pages(site):
    def objective(id, writes):
        mapping = f'<mapInfo targetObjectiveID="goal" writeSatisfiedStatus="{writes}"/>'
        return f'<objectives><objective objectiveID="{id}">{mapping}</objective></objectives>'

    rule = (
        '<sequencingRules><preConditionRule><ruleConditions><ruleCondition referencedObjective="before" operator="not" '
        'condition="satisfied"/></ruleConditions><ruleAction action="disabled"/></preConditionRule></sequencingRules>'
    )
    items = item("a", "Stacks", f"<sequencing>{objective('own', 'true')}</sequencing>", "ra")
    items += item("b", "Final quiz", f"<sequencing>{rule}{objective('before', 'false')}</sequencing>", "rb")
    resources = resource("ra", "a.html", more='xml:base="pages/"') + resource("rb", "b.html")
    site.ingest(scorm(items, resources) | {"pages/a.html": "A stack is last in.", "b.html": "SECRET"})
    assert (site.text("Stacks"), set(site.links("prerequisite_of"))) == (
        "A stack is last in.",
        {("Stacks", "Final quiz")},
    )
    assert site.keeps_secrets()


def test_a_case_framework(site, tmp_path):
    def association(origin, type, destination):
        ends = {"originNodeURI": {"identifier": origin}, "destinationNodeURI": {"identifier": destination}}
        return ends | {"associationType": type}

    statements = {
        "n": "**Numbers**",
        "a": "Add fractions. For example, halves.",
        "m": "Multiply&nbsp;fractions",
        "x": None,
    }
    triples = [("n", "isChildOf", "d"), ("a", "isChildOf", "n"), ("a", "precedes", "m"), ("m", "precedes", "a")]
    framework = {
        "CFDocument": {"identifier": "d"},
        "CFItems": [{"identifier": id, "fullStatement": text} for id, text in statements.items()],
        "CFAssociations": [association(*triple) for triple in triples],
    }
    (path := tmp_path / "framework.txt").write_text(json.dumps(framework), "utf-16")
    report = site.workspace.ingest(path)
    assert (report.accepted, report.ignored, report.rejected) == (5, 1, 2)
    assert [name for _, name, *_ in site.store.concepts()] == ["Numbers", "Add fractions", "Multiply fractions"]
    assert [link[:3] for link in site.store.changes(0).links] == [
        ("n", "broader_than", "a"),
        ("a", "prerequisite_of", "m"),
    ]


def test_a_cmi5_package(site):
    def titled(tag, id, title, inner="", more=""):
        return f'<{tag} id="urn:{id}" {more}><title><langstring>{title}</langstring></title>{inner}</{tag}>'

    units = titled("au", "a", "Stacks", tags(url="https://lms.example/a")) + titled(
        "au", "q", "Check", "", 'moveOn="Passed"'
    )
    structure = titled("course", "c", "Algorithms") + titled("block", "b", "Week", units)
    site.ingest({"cmi5.xml": f"<courseStructure>{structure}</courseStructure>"})
    assert site.order("Week") == ["Stacks", "Check"]
    assert (site.resources["Stacks"].url, site.resources["Check"].kind) == ("https://lms.example/a", "quiz")


def test_a_canvas_cartridges_topics_and_assignments_keep_their_settings(site):
    def settings(tag, title, state):
        return f"<{tag}>{tags(title=title, workflow_state=state, description='Compare them.')}</{tag}>"

    items = item("i", "Debate", resource="t") + item("j", "Essay", resource="a")
    resources = resource("t", "t.xml", "imsdt_xmlv1p1", '<dependency identifierref="m"/>') + resource("m", "m.xml")
    resources += resource("a", "a/essay.html", inner='<file href="a/assignment_settings.xml"/>')
    site.ingest(
        {
            "imsmanifest.xml": manifest(items, resources),
            "course_settings/canvas_export.txt": "",
            "course_settings/course_settings.xml": f"<course>{tags(title='Algorithms')}</course>",
            "t.xml": f"<topic>{tags(title='Debate', text='SECRET')}</topic>",
            "m.xml": settings("topicMeta", "Debate", "unpublished"),
            "a/essay.html": "<p>Write on heaps.</p>",
            "a/assignment_settings.xml": settings("assignment", "Essay", "published"),
        }
    )
    assert ("Debate" in site.hidden, site.resources["Essay"].kind, site.text("Essay")) == (
        True,
        "exercise",
        "Write on heaps.",
    )
    assert site.keeps_secrets()


def test_another_programs_zip_file_is_left_alone(site, tmp_path):
    (folder := tmp_path / "export").mkdir()
    packed(folder / "tool.jar", {"settings.xml": "<a/>", "notes.csv": "no,table"})
    (folder / "log.csv").write_text("learner,resource\nann,v1\n")
    report = site.workspace.ingest(folder)
    assert (report.read, [skipped.name[-8:] for skipped in report.skipped]) == (1, ["tool.jar"])


def test_a_policy_that_cannot_be_read_does_not_publish_what_it_hides(site, edx):
    [name] = [name for name in edx if name.endswith("policy.json")]
    with pytest.raises(StudypathError, match=r"policy\.json is not valid JSON"):
        site.ingest(edx | {name: edx[name] + "\0" * 3})
    assert not site.resources
