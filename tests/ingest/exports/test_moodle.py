"""Moodle's backups, and through them what all exports of courses share."""

from itertools import pairwise

import pytest

from studypath.errors import StudypathError
from studypath.ingest import ReadOptions, ingest
from studypath.ingest.lectures.locating import located
from tests.ingest.exports.builders import FAR_FUTURE, activity, completed, moodle, packed, restriction, tags

STACKS = activity(9, "Stacks", content="<p>A stack is last in, first out.</p>")
QUEUES = activity(3, "Queues", content="<p>A queue is first in, first out.</p>")
GROUP = {"type": "group", "id": 4}


def course(*activities, **more):
    return moodle([({"name": "Week"}, list(activities))], **more)


@pytest.mark.parametrize("as_tar", [False, True])
def test_structure_text_and_media_come_through(site, as_tar):
    chapters = "".join(
        f"<chapter>{tags(pagenum=number, title='Part', content=text, hidden=hidden, subchapter=sub)}</chapter>"
        for number, text, hidden, sub in [
            (4, "Last.", 0, 0),
            (1, "First.", 0, 0),
            (2, "SECRET", 1, 0),
            (3, "SECRET", 0, 1),
        ]
    )
    files = course(
        STACKS,
        activity(5, "Film", "label", intro='<iframe src="//www.youtube.com/embed/abcdefghijk?rel=0"></iframe>'),
        activity(6, "Notes", "resource"),
        activity(7, "Book", "book", inner=f"<chapters>{chapters}</chapters>"),
        activity(8, "Essay", "assign", intro="Compare them."),
        activity(2, "Words", "label", intro="Welcome to the week."),
        uploads=[
            (6, "mod_resource", "content", "notes.md", "# Heaps\n\nA heap is a tree."),
            (8, "assignsubmission_file", "submission_files", "mine.md", "SECRET"),
        ],
    )
    report = site.ingest(files, "course.mbz", as_tar=as_tar)
    assert (report.files[0].format, report.accepted, report.ignored, report.read) == ("Moodle backup", 7, 1, 8)
    assert site.order("Week") == ["Stacks", "Film", "Notes", "Book", "Essay"]
    assert site.resources["Stacks"][:2] == ("moodle:cm:9", "document")
    assert site.resources["Stacks"].url == "https://lms.example/mod/page/view.php?id=9"
    assert (site.resources["Film"].kind, site.resources["Film"].url[-13:]) == ("video", "v=abcdefghijk")
    assert (site.text("Book"), site.text("Week")) == ("Part First. Part Last.", "Welcome to the week.")
    assert located(site.store, site.resources["Notes"]).read_text().endswith(site.text("Notes")[-17:])
    assert site.keeps_secrets()


def test_restrictions_become_prerequisites_and_dates(site):
    since = {"type": "date", "d": ">=", "t": 2000}
    site.ingest(
        course(
            STACKS,
            QUEUES,
            activity(10, "Both", access=restriction("&", completed(9), completed(-1), since)),
            activity(11, "Either", access=restriction("|", completed(9), completed(3, 2), GROUP)),
            activity(12, "Neither", access=restriction("!|", completed(9), completed(3, 0), since)),
        )
    )
    links = site.links("prerequisite_of")
    assert links.pop(("Stacks", "Either")) == links.pop(("Queues", "Either")) is not None
    assert links == {("Stacks", "Both"): None, ("Queues", "Both"): None, ("Queues", "Neither"): None}
    assert (site.resources["Both"].opens, site.resources["Neither"].closes) == (2000, 2000)
    assert any("left out" in note and "Neither" in note for note in site.report.notes)


def test_what_is_withheld_reaches_no_learner(site):
    secret = {"content": "SECRET", "intro": "SECRET"}
    future = restriction("&", {"type": "date", "d": ">=", "t": FAR_FUTURE})
    shown = [
        STACKS,
        activity(20, "Hidden", settings={"visible": 0}, **secret),
        activity(21, "Grouped", access=restriction("&", GROUP), **secret),
        activity(22, "Garbled", settings={"availability": "{"}, **secret),
        activity(23, "Label", "label", settings={"visible": 0}, **secret),
        activity(24, "Quiz", "quiz", inner="<feedbacks><feedbacktext>SECRET</feedbacktext></feedbacks>"),
        activity(25, "Solutions", access=restriction("&", completed(24)), **secret),
        activity(26, "Later", access=future, content="Tomorrow's stack."),
    ]
    site.ingest(moodle([({}, shown), ({"name": "Draft", "visible": 0}, [activity(30, "Inside", **secret)])]))
    assert site.hidden == {"Hidden", "Grouped", "Garbled", "Solutions", "Draft", "Inside"}
    site.workspace.build()
    offered = {item.resource for item in site.workspace.recommend("new", k=50)}
    assert offered - {"moodle:course:7"} == {"moodle:cm:9", "moodle:cm:24"}
    assert "moodle:cm:26" not in {hit.resource for hit in site.workspace.query("tomorrow's stack").hits}
    assert site.keeps_secrets()


def test_a_later_export_changes_only_what_changed_at_the_source(store, tmp_path):
    def load(*activities):
        report = ingest(store, [packed(tmp_path / "c.mbz", course(*activities))], ReadOptions())
        return report, {resource.id.removeprefix("moodle:cm:"): resource for resource in store.changes(0).resources}

    heaps = activity(4, "Heaps", access=restriction("&", completed(9)), content="A heap is a tree.")
    load(STACKS, heaps, QUEUES)
    revision = store.head().revision
    report, _ = load(STACKS, heaps, QUEUES)
    assert (report.accepted, report.duplicate, store.head().revision) == (0, 5, revision)

    store.edit_resource("moodle:cm:9", title="Mine")
    report, stored = load(STACKS, activity(4, "Heaps", settings={"visible": 0}))
    assert (report.updated, stored["9"].title, stored["4"].visible, stored["3"].visible) == (1, "Mine", False, False)
    assert store.segments("moodle:cm:4") == store.segments("moodle:cm:3") == []
    assert {link.relation for link in store.changes(0).links} == {"part_of"}

    _, stored = load(STACKS, heaps, QUEUES)
    assert stored["3"].visible
    assert store.segments("moodle:cm:3")


def test_the_backup_of_one_activity_leaves_the_rest(site):
    site.ingest(course(STACKS, QUEUES))
    files = course(activity(3, "Queues again"))
    del files["course/course.xml"]
    files["moodle_backup.xml"] = files["moodle_backup.xml"].replace("sections>", "none>")
    site.ingest(files)
    assert (site.order("Week"), site.hidden, "Algorithms" in site.resources) == (
        ["Stacks", "Queues again"],
        set(),
        True,
    )


def test_two_sites_with_the_same_ids_stay_apart(site):
    site.ingest(course(STACKS))
    site.ingest(course(activity(9, "Poems"), site="two"))
    assert site.ingest(course(activity(9, "Poems"), site="two")).accepted == 0
    assert site.resources["Stacks"].id == "moodle:cm:9" != site.resources["Poems"].id
    assert site.hidden == set()


def test_a_damaged_activity_is_rejected_alone(site):
    report = site.ingest(course(STACKS, QUEUES) | {"activities/page_3/page.xml": "<activity>SECRET"})
    assert (report.accepted, report.rejected) == (3, 1)
    assert "page_3/page.xml is not valid XML" in report.rejections[0].cause
    assert site.keeps_secrets()


def test_an_export_is_found_within_archives_beside_its_events(site, tmp_path):
    (folder := tmp_path / "nightly").mkdir()
    packed(folder / "backup", course(STACKS), as_tar=True)
    (folder / "a.csv").write_text("learner,resource\nann,moodle:cm:9\nann,moodle:cm:404\nbob,moodle:cm:9\n")
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    matching = site.ingest(files, "all.zip").to_dict()["matching"]
    assert (matching["matched"], matching["unmatched"]) == (2, [{"resource": "moodle:cm:404", "events": 1}])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("activities/page_9/page.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "users.xml">]><a>&e;</a>', "XML entities"),
        ("course/course.xml", '<!DOCTYPE a [<!ENTITY % e SYSTEM "users.xml">%e;]><a/>', "XML entities"),
        ("../outside.xml", "<a/>", "points outside"),
        ("moodle_backup.xml", "<moodle_backup>", "damaged Moodle backup"),
    ],
)
def test_an_unsafe_export_is_refused_with_nothing_changed(site, name, text, cause):
    with pytest.raises(StudypathError, match=cause):
        site.ingest(course(STACKS) | {name: text}, "course.mbz", as_tar=True)
    assert site.store.head().revision == 0


def test_an_export_over_the_size_limit_is_refused(site, tmp_path):
    with pytest.raises(StudypathError, match="more than the limit"):
        ingest(site.store, [packed(tmp_path / "c.mbz", course(STACKS))], ReadOptions(max_unpacked_gb=1e-7))


def test_a_subsection_holds_its_activities_and_hides_them_with_itself(site):
    def inner(module, *activities, **more):
        return {"component": "mod_subsection", "itemid": module} | more, list(activities)

    shown, hidden = activity(20, "Lists", "subsection"), activity(21, "Draft", "subsection", settings={"visible": 0})
    sections = [
        ({"name": "Week"}, [shown, hidden, activity(22, "Later", "subsection"), activity(4, "Review")]),
        inner(20, STACKS, QUEUES, summary="Two kinds of list."),
        inner(21, activity(5, "Trees", content="SECRET"), summary="SECRET"),
        inner(22, activity(6, "Heaps", content="SECRET"), visible=0),
        inner(99, activity(7, "Orphan", content="SECRET")),
    ]
    site.ingest(moodle(sections))
    assert site.order("Week") == ["Lists", "Draft", "Later", "Review"]
    assert (site.order("Lists"), site.text("Lists")) == (["Stacks", "Queues"], "Two kinds of list.")
    assert site.hidden == {"Draft", "Trees", "Later", "Heaps"}
    assert "Orphan" not in site.resources
    assert site.keeps_secrets()


def test_a_lesson_gives_its_content_pages_and_nothing_behind_a_password(site):
    def pages(*listed):
        answers = f"<answers><answer>{tags(answer_text='SECRET', response='SECRET')}</answer></answers>"
        written = (f"<page>{tags(qtype=type, title='Step', contents=text)}{answers}</page>" for type, text in listed)
        return f"<pages>{''.join(written)}</pages>"

    tour = activity(5, "Tour", "lesson", inner=pages((20, "Push."), (3, "SECRET"), (20, "Pop.")))
    locked = activity(6, "Locked", "lesson", inner=pages((20, "SECRET")), usepassword=1, password="SECRET")
    site.ingest(course(tour, locked))
    assert (site.resources["Tour"].kind, site.text("Tour"), site.text("Locked")) == (
        "lesson",
        "Step Push. Step Pop.",
        "",
    )
    assert site.keeps_secrets()


def test_with_no_activity_a_newcomer_is_led_through_the_course_in_order(site):
    steps = [activity(n, f"Step {n}", access=restriction("&", completed(-1)) if n % 3 else None) for n in range(3, 33)]
    site.ingest(moodle([({}, [activity(1, "SECRET", settings={"visible": 0}), *steps[:2]]), ({}, []), ({}, steps[2:])]))
    site.workspace.build()
    for first in (3, 4):
        items = site.workspace.recommend("anyone", k=40)
        assert [item.title for item in items] == [f"Step {n}" for n in range(first, 33)]
        assert "start" in items[0].reasons[0].text
        assert all(f"“{a.title}”" in b.reasons[0].text for a, b in pairwise(items))
        site.workspace.edit(items[0].resource, visible=False)
    assert [item.title for item in site.workspace.recommend("anyone", kind="course")] == ["Algorithms"]
