import pytest

from studypath.models.words import terms


@pytest.mark.parametrize(
    ("first", "second"),
    [("Loops", "loop"), ("programming", "PROGRAMS"), ("<p>ＳＱＬ</p>&nbsp;", "sql"), ("Straße", "STRASSE")],
)
def test_spellings_of_one_word_give_the_same_terms(first, second):
    assert terms(first) == terms(second) != []


def test_languages_that_differ_by_a_sign_stay_apart():
    assert len(set(terms("C, C++ and C#"))) == 4


def test_text_without_spaces_gives_pairs_of_characters():
    assert terms("Python数据分析，诗") == ["python", "数据", "据分", "分析", "诗"]


def test_vowel_signs_do_not_split_a_word():
    assert terms("हिन्दी गणित") == ["हिन्दी", "गणित"]
