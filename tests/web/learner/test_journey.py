"""The learner's journey in Chromium. Whatever a pointer could do is done with keys."""

import re

import pytest
from playwright.sync_api import expect

from tests.schools import ids
from tests.web.school import ANN, MARKUP


@pytest.fixture
def web(seaside):
    return seaside


def follow(page, name, role="link"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.press("Enter")


def enter(page, label, text):
    page.get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def test_from_home_through_the_map_to_a_plan_and_the_advisor(web, page_of, axe):
    page = page_of("learner")
    page.on("dialog", lambda dialog: pytest.fail("a title or message ran as a script"))
    page.goto("/")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.get_by_role("button", name="Not interested").first.press("Enter")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    expect(page.locator("#announcer")).to_have_text("We won't suggest this.")
    enter(page, "Title of a lesson or course", "Algebra Aa")
    expect(page.locator("#why-not")).to_contain_text("Algebra Aa")
    axe(page)
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.get_by_role("button", name="Not interested").first).to_be_focused()
    best = web.workspace.recommend(ANN)[0].resource
    with page.expect_response(lambda response: "/resource/start" in response.url):
        follow(page, "Start")
    assert best in ids(web.workspace.recommend(ANN).to_continue)

    follow(page, "Knowledge map")
    expect(page.locator("canvas")).to_have_attribute("width", re.compile(r"\d+"))
    page.locator("canvas").press("ArrowDown")
    expect(page.locator("[data-graph] [role=status]")).to_contain_text("learning")
    enter(page, "Find a concept", "of geol")
    page.get_by_role("button", name="I know this").press("Enter")
    expect(page.locator("#announcer")).to_have_text("Mastered")
    page.locator("canvas").press("Escape")
    axe(page)
    follow(page, "Table")
    expect(page.get_by_role("row", name="idea of geology")).to_contain_text("Mastered")
    axe(page)

    follow(page, "Goal and plan")
    axe(page)
    enter(page, "What do you want to learn?", "Algebra")
    follow(page, "Make this my goal", "button")
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    axe(page)
    follow(page, "Weekly plan")
    axe(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Calendar").press("Enter")
    assert "BEGIN:VEVENT" in download.value.path().read_text()

    follow(page, "Advisor")
    enter(page, "Your message", MARKUP)
    expect(page.locator(".bubble.learner")).to_contain_text(MARKUP)
    expect(page.get_by_label("Your message")).to_be_focused()
    enter(page, "Your message", "suggest something about chess")
    expect(page.locator(".bubble.advisor")).to_have_count(3)
    axe(page)

    follow(page, "Your data")
    axe(page)
    assert web.workspace.knowledge(ANN).goal.id == "algebra"


def test_from_a_search_to_the_moment_in_a_recording_on_a_narrow_screen(web, page_of, axe):
    def fits():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page = page_of("learner", width=320)
    page.emulate_media(color_scheme="dark")
    page.goto("/home")
    assert fits()
    page.get_by_role("button", name="Menu").press("Enter")
    follow(page, "Search")
    enter(page, "Words or a question", "full moon")
    expect(page.get_by_text("Understood as")).to_be_visible()
    axe(page)
    follow(page, "Talk")
    player = page.locator("#player")
    expect(player).not_to_have_js_property("currentTime", 0)
    assert player.evaluate("player => player.currentTime") > 12
    assert fits()
    axe(page)

    player.evaluate("player => { player.playbackRate = 8 }")
    with page.expect_response(lambda response: "/lesson/progress" in response.url) as report:
        page.get_by_role("link", name="spring tide: go to").press("Enter")
    assert report.value.json()["seen"] == pytest.approx(8 / 20, abs=0.01), "only the last 8 seconds were heard"
    expect(page.locator("#seen")).to_have_text("40%")

    page.goto("/resource?resource=sea/3-cliffs.pdf&page=2")
    expect(page.locator("[data-page='2']")).to_be_focused()
    axe(page)
    page.goto("/resource?resource=sea/5-shanty.musicxml")
    expect(page.get_by_role("heading", name="About the piece")).to_be_visible(timeout=30_000)
    axe(page)
    for address in ("/resource?resource=sea", "/concept?id=tide", "/plan?goal=tide&show=picture", "/map?selected=tide"):
        page.goto(address)
        assert fits()
        axe(page)


@pytest.mark.parametrize("count", [1, 50, 5000])
def test_the_graph_parts_its_nodes_and_puts_prerequisites_above(page_of, count):
    page = page_of("learner")
    page.goto("/account")
    nodes = [{"id": str(n), "label": str(n), "group": f"course {n // 40}"} for n in range(count)]
    edges = [{"source": str(n - back), "target": str(n)} for n in range(count) for back in (3, 7) if n % 40 >= back]
    lay_out = """async data => {
        const { View } = await import("/static/script/graph/view.js");
        return new View(data, { clientWidth: 900, clientHeight: 600 }).allNodes.map(({ x, y }) => [x, y]);
    }"""
    places = page.evaluate(lay_out, {"nodes": nodes, "edges": edges})
    assert all(places[int(edge["source"])][1] < places[int(edge["target"])][1] for edge in edges)
    assert len({(x // 100, y // 40) for x, y in places}) == count
