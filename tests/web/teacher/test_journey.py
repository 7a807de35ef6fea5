"""The teacher's main journey, in Chromium."""

import re

from playwright.sync_api import expect

from studypath.graph.facts import INFERRED, Concept
from tests.schools import store_inferred
from tests.web.school import ANN, MARKUP
from tests.web.teacher.conftest import found


def test_a_teacher_corrects_the_graph_follows_the_class_and_plans_a_module(with_concepts, page_of, axe):
    page = page_of("teacher")
    page.on("dialog", lambda dialog: dialog.accept())

    def follow(name):
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()
        axe(page)

    def press(name, then):
        page.get_by_role("button", name=name).first.press("Enter")
        expect(page.get_by_text(then).first).to_be_visible()

    page.goto("/")
    axe(page)
    follow("Geology")
    follow("Start reviewing")
    press("Merge", "1 suggestion to review")
    expect(page.locator("#done")).to_be_focused()
    press("Confirm", "Nothing to review")

    follow("Graph")
    page.get_by_label("Find a concept in the picture").fill("rock")
    page.locator(".graph-matches button").first.press("Enter")
    page.get_by_text("Change this concept").press("Enter")
    page.get_by_label("New name").fill(MARKUP)
    axe(page)
    press("Rename", "Renamed.")
    expect(page.locator("#detail h2")).to_have_text(MARKUP)

    follow("Links and evidence")
    expect(page.get_by_role("link", name="Geology Bg, 0:12")).to_be_visible()
    page.get_by_label("This concept or lesson").fill("erosion")
    page.get_by_label("That concept or lesson").fill("magma")
    press("Add link", "would close a cycle")
    follow("Concepts")
    follow("mineral")
    follow("Themes")

    follow("Modules")
    page.get_by_role("link", name="Start from this").first.click()
    page.get_by_label("Title", exact=True).fill("Rocks")
    page.get_by_label("Cases").fill("The Giant's Causeway\n\nPompeii")
    page.get_by_label("Show it to the course's learners").check()
    axe(page)
    press("Save", "2 cases")
    page.get_by_role("link", name="New module").click()
    page.get_by_label("Title", exact=True).fill("Welcome")
    press("Save", "2. Welcome")
    press(re.compile("Move up.*Welcome"), "1. Welcome")
    expect(page.get_by_role("button", name=re.compile("Move down.*Welcome"))).to_be_focused()

    axe(page)
    page.goto("/teach/link?course=geology&source=mineral&relation=prerequisite_of&target=rock")
    axe(page)

    follow("Class")
    follow(ANN)
    expect(page.get_by_text("Preview.")).to_be_visible()
    learner = page_of("learner", width=320)
    learner.goto("/modules")
    expect(learner.get_by_text("Pompeii")).to_be_visible()
    axe(learner)


def test_an_upload_is_reported_and_built_and_an_open_graph_follows(web, page_of, axe):
    graph, page = page_of("teacher"), page_of("teacher", width=375)
    graph.goto("/teach/concepts?course=geology")
    page.goto("/teach/upload?course=geology")
    axe(page)
    tables = {"links.csv": b"source,relation,target\ngeology1,teaches,strata\nhistory1,teaches,strata\n"}
    files = [{"name": name, "mimeType": "text/csv", "buffer": data} for name, data in tables.items()]
    page.get_by_label("Files", exact=True).set_input_files(files)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("source 'history1' is outside this course")).to_be_visible(timeout=120_000)
    axe(page)
    expect(graph.get_by_role("link", name="strata")).to_be_visible(timeout=120_000)
    expect(graph.locator("#announcer")).to_have_text("The course has been rebuilt.")
    assert web.site.store.head().model == 2
    (admin := page_of("admin")).goto("/admin/upload")
    axe(admin)


def test_courses_with_no_one_and_two_thousand_concepts_render(web, page_of):
    page, store = page_of("teacher"), web.site.store
    web.workspace.graph_editor.reject("idea of geology")
    for count in 0, 1, 2000:
        names = [f"idea {number}" for number in range(count)]
        facts = [found(f"geology{1 + number // 400}", "teaches", name) for number, name in enumerate(names)]
        facts += [found(names[number // 2], "prerequisite_of", names[number]) for number in range(1, count)]
        store_inferred(store, [Concept(name, name, origin=INFERRED) for name in names], facts)
        web.workspace.edit("geology", title=f"Geology of {count}")
        for view in "course", "concepts", "links", "review", "class", "themes", "modules", "module":
            assert page.request.get(f"/teach/{view}?course=geology").ok
        page.goto("/teach/graph?course=geology")
        if not count:
            expect(page.get_by_text("No concepts yet")).to_be_visible()
            continue
        page.wait_for_function("() => document.querySelector('canvas').width !== 300")
        page.locator("canvas").press("ArrowRight")
        page.locator("canvas").press("Enter")
        expect(page.locator("#detail h2")).to_contain_text("idea ")
