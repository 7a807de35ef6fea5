from tests.web.teacher.conftest import Teacher


def add(teacher, title, **design):
    response = teacher.send("POST", "modules", {"title": title, **design})
    assert response.status_code == 201, response.text
    return response.json()["number"]


def titles(modules):
    return [module["design"]["title"] for module in modules]


def test_modules_keep_their_order(tess):
    first, _, third = (add(tess, title) for title in "ABC")
    assert titles(tess.send("PUT", f"modules/{third}/position", {"position": 1}).json()) == ["C", "A", "B"]
    tess.send("DELETE", f"modules/{first}")
    add(tess, "D")
    assert titles(tess.get("modules")) == ["C", "B", "D"]
    assert tess.send("PUT", f"modules/{first}", {"title": "Back"}).status_code == 404


def test_a_module_is_reached_only_through_its_course(tess, web):
    number, theo = add(tess, "Rocks"), Teacher(web.client("other_teacher"), "history")
    assert theo.send("PUT", f"modules/{number}", {"title": "Mine"}).status_code == 404
    assert theo.send("DELETE", f"modules/{number}").status_code == 404
    assert theo.send("POST", "modules", {"title": "Peek", "resources": ["secret"]}).status_code == 404
    assert theo.send("POST", "modules", {"title": "Peek", "concepts": ["rock"]}).status_code == 404
    assert titles(tess.get("modules")) == ["Rocks"]


def test_members_see_what_is_published_less_what_is_hidden(tess, web):
    tess.edit("add", "exam trick", target="secret")
    add(tess, "Draft")
    add(tess, "Rocks", published=True, resources=["geology1", "secret"], concepts=["lava", "exam trick"], hours=2)
    tess.edit("merge", "lava", target="magma")
    (course,) = web.client("learner").get("/api/v1/modules").json()
    (module,) = course["modules"]
    assert (module["title"], module["hours"]) == ("Rocks", 2)
    assert [one["resource"] for one in module["resources"]] == ["geology1"]
    assert [one["id"] for one in module["concepts"]] == ["magma"]
    assert web.client("other_learner").get("/api/v1/modules", params={"course": "geology"}).json() == []
    assert "Rocks" in tess.client.get("/modules", params={"course": "geology"}).text


def test_suggestions_come_from_the_graph_and_from_earlier_modules(tess):
    number = add(tess, "Volcanoes", resources=["geology3"], concepts=["magma", "rock"])
    advice = tess.get(f"modules/{number}/suggestions")
    assert {one["id"] for one in advice["concepts"]} == {"lava", "idea of geology"}
    assert [one["id"] for one in advice["resources"]] == ["geology2"]
    assert ([one["id"] for one in advice["missing"]], advice["hours"]) == (["mineral"], 0.25)
    tess.send("PUT", f"modules/{add(tess, 'Minerals', resources=['geology1'])}/position", {"position": 1})
    assert tess.get(f"modules/{number}/suggestions")["missing"] == []


def test_a_draft_can_be_saved_and_is_then_no_longer_offered(tess):
    drafts = tess.get("module-drafts")
    assert drafts[0]["objectives"]
    add(tess, **drafts[0])
    assert tess.get("module-drafts") == drafts[1:]
