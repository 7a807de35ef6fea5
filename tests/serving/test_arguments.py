from studypath.serving.arguments import as_event


def test_a_blank_action_is_the_default_one():
    assert as_event("u", "v", " ", None, None, 0, None, None).action == "view"
