import pytest

from tests.schools import ids


@pytest.mark.parametrize(
    ("question", "form", "expected"),
    [
        ("what comes before PCA?", "before", "eigen vectors"),
        ("What should I learn before studying principal componant analysis", "before", "eigen vectors"),
        ("prerequisites of Fewer columns", "before", "eigen vectors"),
        ("学特征向量之前要先学什么？", "before", "vectors"),
        ("what comes after vectors?", "after", "eigen pca"),
        ("学完特征向量之后可以学什么", "after", "pca"),
        ("what teaches pca", "teaches", "v-pca"),
        ("哪里讲特征向量？", "teaches", "v-eigen"),
        ("What does the Machine Learning course cover?", "covers", "vectors eigen pca"),
        ("what does recursion in depth teach", "covers", "recursion"),
        ("Machine Learning讲了什么", "covers", "vectors eigen pca"),
    ],
)
def test_questions_follow_the_graph_in_order(college, question, form, expected):
    answer = college.query(question)
    assert (answer.form, [hit.concept or hit.resource for hit in answer]) == (form, expected.split())


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("easy pieces in 3/4 by Schubert", "linden"),
        ("show me some songs by Shubert in 3/4 time", "erlking linden"),
        ("difficult Schubert pieces", "erlking"),
        ("Schubert的简单的3/4拍曲子", "linden"),
        ("short videos on recursion", "v-quick v-zh"),
        ("关于递归的短视频", "v-quick v-zh"),
        ("python videos over half an hour", "v-deep"),
        ("3分钟以内的视频", "v-quick v-zh"),
        ("videos for beginners in Machine Learning", "v-vectors"),
        ("videos tagged maths", "v-pca"),
        ("videos with eigenvectors", "v-eigen"),
        ("hard pieces by Petzold", ""),
        ("easy pieces in 5/4 by Schubert", ""),
        ("pieces not by Schubert", "minuet"),
        ("pieces not by Schubert or Petzold", ""),
        ("pieces by Schubert but not in 3/4", "trout"),
        ("Schubert pieces that are not easy", "erlking"),
        ("不是Schubert的曲子", "minuet"),
        ("videos not about recursion", "v-eigen v-pca v-vectors"),
        ("videos in Machine Learning without eigenvectors", "v-pca v-vectors"),
    ],
)
def test_requests_become_filters(college, question, expected):
    answer = college.query(question)
    assert (answer.form, sorted(ids(answer))) == ("filter", expected.split())


def test_the_interpretation_is_shown(college):
    answer = college.query("easy pieces in 3/4 by Schubert")
    assert answer.conditions == [
        ("kind", "piece"), ("level", "beginner or easy"), ("in_metre", "3/4"), ("composed_by", "Franz Schubert")
    ]  # fmt: skip
    assert "composed by Franz Schubert" in answer.interpretation
    assert "principal component analysis" in college.query("what comes before PCA").interpretation
    assert "先修" in college.query("特征向量的先修知识").interpretation


@pytest.mark.parametrize("text", ["video compression", "share documents", "long division", "documents not compressing"])
def test_a_search_that_uses_a_request_s_words_stays_a_search(college, text):
    answer = college.query(text)
    assert (answer.form, answer[0].resource[:2]) == ("search", "d-")


def test_what_the_graph_cannot_answer_is_searched_for_and_said_so(college):
    unmet, unknown = college.query("exercises on division"), college.query("what comes before compression?")
    assert ids(unmet) == ["d-singular"] and "kind is exercise" in unmet.interpretation
    assert ids(unknown) == ["d-recursion"] and "no answer" in unknown.interpretation


@pytest.mark.parametrize(
    "text",
    [
        "zeppelin",
        "zepelin",
        "kernel trick",
        "what teaches the kernel trick",
        "what comes after PCA",
        "videos by Ferdinand",
    ],
)
def test_nothing_names_what_is_hidden(college, text):
    answer = college.query(text)
    assert (answer.hits, answer.corrections) == ([], {})
    assert "Count" not in answer.interpretation


def test_an_empty_answer_names_the_condition_in_the_way(college):
    assert college.query("easy pieces in 5/4 by Schubert").interpretation.endswith("“in 5/4” would find 2")


def test_leaving_out_what_is_hidden_is_like_leaving_out_what_is_not_there(college):
    hidden, absent = (college.query(f"videos not by {name}").to_dict() for name in ("Ferdinand", "Nobody"))
    assert str(hidden).replace("Ferdinand", "Nobody") == str(absent)


@pytest.mark.parametrize(
    ("request_", "subject"),
    [
        ("I am stuck on recursion, what should I watch?", "recursion"),
        ("Please help me with principal component analysis", "principal component analysis"),
        ("I want to learn recursoin", "recursoin"),
        ("what should I watch about long division?", "long division"),
        ("我卡在递归了，应该看什么？", "递归"),
        ("我想学特征向量", "特征向量"),
        ("关于递归，我该看什么", "递归"),
    ],
)
def test_a_request_for_help_is_a_search_for_its_subject(college, request_, subject):
    answer = college.query(request_)
    assert answer.conditions == [("about", subject)] and f"“{subject}”" in answer.interpretation
    assert ids(answer) == ids(college.query(subject)) != []


@pytest.mark.parametrize(
    ("request_", "interpretation"),
    [
        ("I am stuck on photosynthesis, which video should I watch?", "“photosynthesis”: nothing"),
        ("help me with quantum compression", "“quantum compression”: nothing"),
        ("I want to learn zeppelin kernels", "“zeppelin kernels”: nothing"),
        ("我卡在数论了", "“数论”：没有"),
    ],
)
def test_help_with_what_nothing_holds_is_empty(college, request_, interpretation):
    answer = college.query(request_)
    assert not answer.hits and interpretation in answer.interpretation


@pytest.mark.parametrize("question", ["Who composed The Trout?", "who wrote the trout", "The Trout是谁写的？"])
def test_a_maker_is_named_from_the_graph(college, question):
    answer = college.query(question)
    assert (answer.form, ids(answer), answer[0].why) == ("maker", ["trout"], "composed by Franz Schubert")


@pytest.mark.parametrize("question", ["who made Zeppelin kernels?", "who made Arrows?"])
def test_a_hidden_or_unknown_maker_is_not_named(college, question):
    answer = college.query(question)
    assert answer.form == "search" and "Ferdinand" not in str(answer.to_dict())
