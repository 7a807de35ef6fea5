from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from studypath.data.records import Resource
from studypath.data.segments import SCREEN, SPEECH, TEXT, TITLE, Segment
from studypath.data.withholding import readable
from studypath.search.fingerprints import fingerprints, places_of
from studypath.search.lookups import top
from studypath.search.text.clues import Reading
from studypath.search.text.documents import resource_document
from studypath.search.text.index import Index
from studypath.search.text.ranking import Ranking
from studypath.search.text.texts import Texts

WORDS = st.sampled_from(["heap", "tree", "sort", "graph", "熵", "树"])
BODIES = st.lists(st.lists(WORDS, max_size=8), max_size=6)


def documents(*bodies):
    return [resource_document(Resource(str(number), description=body)) for number, body in enumerate(bodies)]


def ranked(query, *bodies, hidden=()):
    visible = ~np.isin(np.arange(len(bodies)), hidden)
    reading = Reading(Index.of(Texts.of(documents(*bodies))), visible).add_query(query)
    return top(Ranking.of(reading).scores, 10), reading.corrections


@settings(max_examples=40)
@given(BODIES, st.lists(WORDS, min_size=1, max_size=3))
def test_a_phrase_is_found_wherever_a_scan_finds_it(bodies, phrase):
    index = Index.of(Texts.of(documents(*map(" ".join, bodies))))
    scanned = [n for n, body in enumerate(bodies) for at in range(len(body)) if body[at : at + len(phrase)] == phrase]
    assert index.document_of[index.piece_of[index.phrase(phrase)]].tolist() == scanned


@settings(max_examples=40)
@given(BODIES, BODIES)
def test_updated_texts_equal_those_cut_afresh(old, new):
    before, after = (documents(*map(" ".join, bodies)) for bodies in (old, new))
    changed = Texts.of(before).differing(after)
    assert changed == [document for document in after if document not in before]
    kept = np.array([document in after for document in before], bool)
    updated = Texts.of(before).joined(kept, Texts.of(changed))
    fresh = Texts.of([after[place] for place in places_of(updated.ids, fingerprints([one.id for one in after]))])
    for field in fields(Texts):
        np.testing.assert_array_equal(getattr(updated, field.name), getattr(fresh, field.name))


@settings(max_examples=40)
@given(st.sets(st.text("abcde", min_size=1, max_size=6), max_size=12), st.text("abcde", min_size=1, max_size=6))
def test_the_quick_filter_loses_no_neighbour(words, typed):
    index = Index.of(Texts.of(documents(" ".join(words))))
    for slips in (1, 2):
        assert {found for found, *_ in index.neighbours(typed, slips)} == {
            word for word in words if OSA.distance(word, typed) <= slips
        }


def test_words_that_stand_together_come_first():
    assert ranked("binary trees", "A tree is never binary here.", "A binary tree is here never.")[0] == [1, 0]
    assert ranked("递归", "传递的结果归零。", "递归的结果为零。")[0] == [1, 0]


@pytest.mark.parametrize(
    ("query", "corrections"),
    [
        ("eigenvlaue", {"eigenvlaue": "eigenvalue"}),
        ("EIGEN", {}),
        ("back propagation", {}),
        ("hashtable", {"hashtable": "hash table"}),
        ("Godel", {}),
    ],
)
def test_slips_and_other_spellings_are_found(query, corrections):
    assert ranked(query, "Cats purr.", "Gödel: an eigenvalue, backpropagation, a hash table.") == ([1], corrections)


def test_a_dictionary_word_is_corrected_only_where_that_is_plausible():
    assert ranked("decent pain weaving", "The main meaning of descent.")[1] == {"decent": "descent"}


def test_a_word_is_never_corrected_to_a_hidden_one():
    assert ranked("zeppelim", "Cats purr.", "A zeppelin.") == ([1], {"zeppelim": "zeppelin"})
    assert ranked("zeppelim", "Cats purr.", "A zeppelin.", hidden=[1]) == ([], {})


def test_topics_find_a_document_that_lacks_the_word():
    subjects = [[f"{subject}{letter}x" for letter in "abcde"] for subject in ("q", "w", "r", "t", "y", "p", "s", "d")]
    bodies = [" ".join(word for word in own if word != left_out) for own in subjects for left_out in own[:3]]
    assert ranked("qax", *bodies)[0] == [1, 2, 0]


@pytest.mark.parametrize(
    ("resource", "segments", "shown"),
    [
        (Resource("d", file="a.PPTX"), [(TITLE, "Heaps"), (TEXT, "Say this")], "Heaps"),
        (Resource("d"), [(SCREEN, "Heaps"), (TEXT, "Say this")], "Heaps"),
        (Resource("d", file="a.docx"), [(TEXT, "Why? Answer: because."), (TEXT, "On")], "Why?|On"),
        (Resource("d"), [(TITLE, "Answer key"), (TEXT, "42"), (TITLE, "Next"), (TEXT, "On")], "Next|On"),
        (Resource("d", "exercise"), [(TEXT, "Add."), (TITLE, "Solution"), (TEXT, "42")], "Add."),
        (Resource("d", "document"), [(TITLE, "Solutions"), (TEXT, "Salt")], "Solutions|Salt"),
        (Resource("d"), [(TEXT, "几？答案：三")], "几？"),
        (Resource("d", "quiz"), [(TEXT, "42")], ""),
        (Resource("d", title="Homework 2 solutions"), [(TEXT, "42")], ""),
        (Resource("d", title="Question answering"), [(SPEECH, "We answer it.")], "We answer it."),
    ],
)
def test_notes_and_answers_are_not_readable(resource, segments, shown):
    assert "|".join(one.text for one in readable(resource, [Segment(*one) for one in segments])) == shown
