"""An administrator's day in Chromium, with axe on every page."""

from playwright.sync_api import expect


def test_an_administrator_runs_the_platform(web, page_of, axe):
    page = page_of("admin")
    page.on("dialog", lambda dialog: dialog.accept())

    def go(name):
        page.get_by_role("navigation", name="Main").get_by_role("link", name=name, exact=True).click()
        expect(page.get_by_role("heading", name=name, level=1)).to_be_visible()

    def press(name):
        page.get_by_role("button", name=name, exact=True).press("Enter")

    def shows(text, timeout=15_000):
        expect(page.get_by_role("main").get_by_text(text).first).to_be_visible(timeout=timeout)
        page.wait_for_load_state()

    page.goto("/")
    shows("Version 1, built")
    axe(page)

    go("Users")
    page.get_by_label("Name or email").fill("tess")
    page.get_by_label("Role", exact=True).select_option("teacher")
    press("Create link")
    shows("There is already an account named")
    page.get_by_label("Name or email").fill("Wanda")
    press("Create link")
    expect(page.get_by_role("heading", name="Send this link to Wanda")).to_be_focused()
    assert (
        web.site.signing_in.invited(page.get_by_label("One-time link").input_value().partition("=")[2]).name == "Wanda"
    )
    axe(page)
    page.get_by_role("link", name="Choose their courses").click()
    press("Add Chess")
    shows("Their courses are changed")
    assert web.site.accounts.courses(web.site.accounts.named("Wanda").number) == {"chess"}
    axe(page)

    go("API keys")
    page.get_by_label("What will use it").fill("Moodle")
    press("Create key")
    assert web.site.accounts.keys.identify(page.get_by_label("API key", exact=True).input_value()).role == "service"
    page.get_by_role("link", name="Done").click()
    axe(page)
    press("Revoke Moodle")
    shows("The key is revoked")

    go("Resources")
    page.get_by_label("Title or id").fill("chess a")
    page.keyboard.press("Enter")
    page.wait_for_url("**/*search=*")
    press("Hide Chess Ac")
    expect(page.get_by_role("button", name="Show Chess Ac")).to_be_visible()
    expect(page.get_by_label("Title or id")).to_have_value("chess a")
    axe(page)
    page.get_by_role("link", name="Chess Ac").click()
    page.get_by_label("Title").fill("Openings")
    press("Save")
    shows("Openings")
    axe(page)

    go("Models")
    page.get_by_label("Rebuild", exact=True).select_option("week")
    press("Save schedule")
    shows("Every Sunday at 03:00")
    press("Build now")
    expect(page.get_by_role("progressbar")).to_be_visible()
    axe(page)
    shows("Version 2", timeout=180_000)
    press("Roll back to version 1")
    shows("You have rolled back")
    assert web.site.store.head().model == 1
    go("Jobs")
    shows("Made version 2")
    axe(page)

    go("Experiments")
    page.get_by_label("Name").fill("Old or new")
    page.get_by_label("Lists come from").last.select_option("2")
    axe(page)
    press("Start")
    shows("It has started")
    web.client("learner").get("/home")
    press("Stop")
    shows("It has stopped")
    shows("1 learner, 100%")
    axe(page)

    go("Audit log")
    page.get_by_label("Show").select_option("model")
    press("Filter")
    expect(page.get_by_role("row")).to_have_count(2)
    axe(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert "model.use" in download.value.path().read_text()
