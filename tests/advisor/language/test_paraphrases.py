import pytest

from benchmarks.utterances import parts_of
from studypath.advisor.language.examples import Examples
from studypath.advisor.language.reading import read


def test_a_cue_carries_an_example_over_to_the_other_language():
    scores = Examples({"avoid @": "I hate @", "want @": "I need @"}).scores("讨厌@")
    assert scores["avoid @"] > scores["want @"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("throw out all my answers", "restart"),
        ("把第三个删掉", "no; place:3"),
        ("python is my main language", "know:python"),
        ("I tutor students in calculus and SQL. Now I need genetics", "know:calculus; know:sql; want:genetics"),
        ("calculus gives me nightmares, something short please", "avoid:calculus; length:short"),
    ],
)
def test_a_turn_of_speech_is_read_by_its_likeness_to_examples(standing, text, expected):
    assert parts_of(read(standing, text)) == set(expected.split("; "))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I work in marketing and want to learn SQL", "want:sql"),
        ("马上要考统计了", "want:statistics"),
        ("I know Fortran and want to learn SQL", "know:?fortran; want:sql"),
        ("I want SQL and Fortran", "want:?fortran; want:sql"),
    ],
)
def test_beside_a_name_other_words_are_a_topic_only_as_an_object(standing, text, expected):
    assert parts_of(read(standing, text)) == set(expected.split("; "))
