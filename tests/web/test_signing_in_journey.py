from playwright.sync_api import expect

from studypath.platform.signing_in import new_link

PASSWORD = "correct horse battery"


def test_from_a_link_to_a_password_and_back_in_by_keyboard(web, page_of, axe, quick_hashes):
    def fill_in(*values):
        for value in values:
            page.keyboard.type(value)
            page.keyboard.press("Tab")
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page = page_of("anonymous")
    page.goto(f"/welcome?token={new_link(web.workspace.accounts, web.account('admin').number)}")
    axe(page)
    page.get_by_label("New password", exact=True).focus()
    fill_in(PASSWORD, PASSWORD)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign out").press("Enter")

    page.goto("/account")
    expect(page.get_by_label("Name")).to_be_focused()
    fill_in("ada", "not the password")
    expect(page.get_by_role("alert").filter(has_text="wrong")).to_be_visible()
    axe(page)
    expect(page.get_by_label("Password")).to_be_focused()
    fill_in(PASSWORD)
    expect(page.get_by_role("heading", name="Your account")).to_be_visible()
    axe(page)


def test_the_apis_page_is_accessible_and_fits_a_phone(page_of, axe):
    page = page_of("anonymous", width=320)
    page.goto("/api/v1/docs")
    page.get_by_text("/api/v1/events", exact=True).click()
    expect(page.get_by_text("events[].progress")).to_be_visible()
    axe(page)
    assert page.locator("html").evaluate("page => page.scrollWidth") <= 320
