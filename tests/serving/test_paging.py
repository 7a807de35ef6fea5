import pytest

from studypath import StudypathError
from studypath.engine import recommender
from tests.schools import ids


def pages(ask, k):
    found = [ask(k=k)]
    while found[-1].cursor:
        found.append(ask(k=k, cursor=found[-1].cursor))
    return found


@pytest.mark.parametrize("diversity", [0, 0.6])
@pytest.mark.parametrize("candidates", [8, 64])
def test_pages_join_into_the_whole_list_even_beyond_the_rankers_candidates(school, diversity, candidates, monkeypatch):
    monkeypatch.setattr(recommender, "CANDIDATES", candidates)

    def ask(**page):
        return school.recommend(history=["chess1"], diversity=diversity, **page)

    whole, paged = ask(k=1000), pages(ask, 13)
    assert [len(page) for page in paged] == [13, 13, 13]
    assert [item for page in paged for item in page] == whole
    assert len(set(ids(whole))) == 39
    if not diversity:
        assert [item.score for item in whole] == sorted((item.score for item in whole), reverse=True)


def test_similar_resources_are_paged_too(school):
    paged = pages(lambda **page: school.similar("chess", **page), 3)
    assert [item for page in paged for item in page] == school.similar("chess", 7)


def test_a_cursor_outlives_a_rebuild(school):
    first = school.recommend("learner-1", 20)
    school.build("text")
    rest = school.recommend("learner-1", 99, cursor=first.cursor)
    assert sorted(ids(first) + ids(rest)) == sorted(ids(school.recommend("learner-1", 99)))


@pytest.mark.parametrize("cursor", ["", "p", "2", "pAAAA", "p!!!!!!!!", "p页", 2])
def test_a_made_up_cursor_is_refused(school, cursor):
    with pytest.raises(StudypathError, match="cursor"):
        school.recommend("ann", cursor=cursor)
