import pytest

from studypath.data.segments import ASKS, DEFINES, EXEMPLIFIES, EXPLAINS, SPEECH, TABLE, Segment
from studypath.readers.roles import role_of, with_roles


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("So entropy is a measure of uncertainty.", DEFINES),
        ("A node with no children is called a leaf.", DEFINES),
        ("This is a method that I like.", None),
        ("The loop ends because the gap halves each time.", EXPLAINS),
        ("Suppose that we toss two coins.", EXEMPLIFIES),
        ("What is this shape called?", ASKS),
        ("We saw that last week, right?", None),
        ("没有孩子的结点称为叶子。", DEFINES),
        ("因为区间每次减半，循环必然结束。", EXPLAINS),
        ("比如抛两枚硬币。", EXEMPLIFIES),
        ("那么什么是二叉树", ASKS),
        ("我们下节课再见。", None),
    ],
)
def test_role_of(text, role):
    assert role_of(text) == role


def test_only_prose_without_a_role_gets_one():
    question = "Why does it stop?"
    segments = [Segment(SPEECH, question), Segment(TABLE, question), Segment(SPEECH, question, role=EXPLAINS)]
    assert [segment.role for segment in with_roles(segments)] == [ASKS, None, EXPLAINS]
