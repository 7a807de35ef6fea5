import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from studypath.data.records import Resource
from studypath.data.segments import SCREEN, SPEECH, TITLE, Segment
from studypath.graph.concepts import extract_concepts
from studypath.graph.corpus import Corpus
from studypath.graph.facts import KEPT, SAME_AS, Concept

DEFINITION = "A hash table is a structure that maps keys to values."


def test_a_short_lecture_yields_its_subject_and_no_filler(extract):
    speech = [
        "Um, hello everyone, welcome back to this course. I'm Ada Quill.",
        DEFINITION,
        "Okay, so, you know, students like hash tables, and today the hash table is our topic. Thanks!",
    ]
    result = extract([Segment(SPEECH, text, 10.0 * number) for number, text in enumerate(speech)])
    assert list(result.concepts) == ["concept:hash-table"]
    concept = result.concepts["concept:hash-table"]
    assert (concept.name, concept.description, concept.origin) == ("hash table", DEFINITION, "inferred")
    assert KEPT <= concept.confidence < 1


def test_a_footer_is_no_concept(extract):
    topics = ["Markov chains", "Random walks", "Poisson processes", "Brownian motion", "Queueing networks"]
    slides = [
        Segment(modality, text, page=page)
        for page, topic in enumerate(topics, 1)
        for modality, text in ((TITLE, topic), (SCREEN, f"Acme Quantum Labs {page}"))
    ]
    assert {concept.name for concept in extract(slides).extraction.concepts} == set(topics)


def test_chinese_terms_are_joined_and_boilerplate_is_left_out(extract):
    result = extract("本课程主要介绍支持向量机（SVM）、卷积神经网络、傅里叶变换，使学生掌握基本概念。SVM很常用。")
    assert set(result.concepts) == {"concept:支持向量机", "concept:卷积神经网络", "concept:傅里叶变换"}
    assert result.concepts["concept:支持向量机"].aliases == ("SVM",)


def test_spellings_acronyms_and_second_names_are_one_concept(extract):
    result = extract(
        "A support vector machine (SVM) is a classifier.",
        "Support-Vector Machines. We train SVMs.",
        "Ridge regression, also called Tikhonov regularization, shrinks them.",
    )
    assert result.concepts["concept:support-vector-machine"].aliases == ("SVM",)
    assert "concept:support-vector-machine" in result.taught("0") & result.taught("1")
    assert result.concepts["concept:ridge-regression"].aliases == ("Tikhonov regularization",)
    assert not {"concept:svm", "concept:tikhonov-regularization"} & set(result.concepts)


def test_an_acronym_with_two_meanings_merges_neither(extract):
    result = extract("Linear discriminant analysis (LDA).", "Latent Dirichlet allocation (LDA).")
    assert result.concepts["concept:linear-discriminant-analysis"].aliases == ()
    assert result.concepts["concept:latent-dirichlet-allocation"].aliases == ()


def test_a_doubtful_merge_waits_for_review(extract):
    result = extract("Gradient descent.", "The gradient descent algorithm.", given=[Concept("gd", "gradient descent")])
    fact = result.facts["concept:gradient-descent-algorithm", SAME_AS, "gd"]
    assert 0 < fact.confidence < KEPT
    assert fact.evidence


@pytest.mark.parametrize(
    ("title", "text", "concept"),
    [
        ("Quick find", "Quick find is slow. We saw quick find.", "quick-find"),
        ("The law of large numbers", "", "law-of-large-number"),
        ("Least squares", "", "least-square"),
        ("目标函数", "", "目标函数"),
    ],
)
def test_names_that_are_not_plain_noun_phrases(extract, title, text, concept):
    assert extract(Resource("0", title=title, description=text)).taught() == {f"concept:{concept}"}


def test_ids_survive_new_lectures_and_avoid_resources(extract):
    assert "concept:hash-table" in extract(DEFINITION).concepts
    assert "concept:hash-table" in extract("Skip lists. Hash-Tables.", DEFINITION).concepts
    assert "concept:hash-table_" in extract(DEFINITION, Resource("concept:hash-table")).concepts


def test_skills_come_from_objectives_and_not_from_requirements(extract):
    result = extract(
        "You will be able to solve linear systems and compute a determinant. Solve a linear system.",
        [Segment(TITLE, "Objectives", page=1), Segment(SCREEN, "Plot histograms", page=1)],
        "学生能够求解线性方程组。",
        Resource("r", requirements="You should be able to differentiate polynomials."),
    )
    skills = {concept.name: concept.id for concept in result.concepts.values() if concept.kind == "skill"}
    assert list(skills) == ["solve linear systems", "compute a determinant", "plot histograms", "求解线性方程组"]
    assert skills["solve linear systems"] in result.taught()


def spoken(*sentences):
    return [Segment(SPEECH, text, 10.0 * number) for number, text in enumerate(sentences)]


def test_a_lessons_text_must_use_what_its_title_names():
    def found(title, sentences):
        corpus = Corpus.of([Resource("0", title=title)], {"0": spoken(*sentences)})
        return {concept.name.lower() for concept in extract_concepts(corpus).concepts}

    assert found("Zorb export", [DEFINITION] * 6) & {"zorb export", "hash table"} == {"hash table"}
    assert "zorb export" in found("Zorb export", ["Hello."])
    assert "skip list" in found("Skip list", ["We draw a skip list tower, and then we rest."] * 6)


@pytest.mark.parametrize("title", ["e41b07ac93f2", "AB12CD34EF56", "Getting started", "Co-requisite", "Promo code"])
def test_codes_and_logistics_are_no_concepts(extract, title):
    assert not extract(Resource("0", title=title)).concepts


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Susan Miller wrote it. I met Susan Miller.", "susan-miller"),
        ("It is broad and long-lasting. It is deep and long-lasting.", "long-lasting"),
        ("We memoize it. You can memoize it, or try to memoize it.", "memoize"),
        ("Take the sum2, and the sum2, then the sum2.", "sum2"),
    ],
)
def test_people_adjectives_verbs_and_variables_are_no_concepts(extract, text, name):
    assert extract(spoken(text, text, DEFINITION)).taught() & {f"concept:{name}", "concept:hash-table"} == {
        "concept:hash-table"
    }


def test_a_long_lesson_keeps_the_compounds_that_it_repeats(extract):
    filler = ["And so we go on, as we did."] * 100
    assert "concept:polar-angle" in extract(spoken(*[*filler, "We take the polar angle."] * 3)).taught()


def test_a_chinese_word_with_a_suffix_is_a_name(extract):
    lecture = spoken("学习率决定了每一步的大小。", "如果学习率太大，就会发散。", "我们调整学习率。")
    assert "concept:学习率" in extract(lecture).taught()


PIECES = [
    "hash",
    "table",
    "SVM",
    "(",
    ")",
    "（",
    "）",
    ".",
    ",",
    "of",
    "is",
    "a",
    "called",
    "-",
    "'",
    "'s",
    "*",
    "向量",
    "机",
    "的",
    "能够",
    "求解",
    "<b>",
    "ß",
    "İ",
    "²",
    "7",
    "Prerequisite:",
    "solve",
]


@settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.lists(st.sampled_from([*PIECES, " ", " ", " ", "\n"]) | st.text(max_size=3)).map("".join), max_size=3)
)
def test_any_text_gives_a_consistent_extraction(extract, texts):
    result = extract(*texts, given=[Concept("k", "hash")])
    assert len(result.concepts) == len(result.extraction.concepts)
    assert all(words and words == words.strip() for _, words in result.mentions)
    assert all(fact.target in result.concepts and 1 <= len(fact.evidence) <= 3 for fact in result.extraction.facts)
