import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.utterances import LABELLED, labelled, parts_of
from studypath.advisor.language.amounts import amounts_in
from studypath.advisor.language.phrases import senses
from studypath.advisor.language.reading import read

TOPICS = st.sampled_from(["recursion", "sql", "neural network", "biology", "gradient descent", "押韵"])
FRAMES = {
    "want": ["I want {}", "teach me {}", "{} please", "我想学{}", "我对{}感兴趣"],
    "avoid": ["no {}", "I don't want {}", "{} is not my thing", "不要{}", "{}就算了"],
    "know": ["I already know {}", "{} I have studied", "我已经会{}了", "{}我学过"],
}
CLAUSES = st.sampled_from([(stance, frame) for stance, frames in FRAMES.items() for frame in frames])


def test_nearly_all_development_utterances_are_read_exactly(standing):
    utterances = labelled(LABELLED / "development.tsv")
    missed = [text for text, parts in utterances.items() if parts_of(read(standing, text)) != parts]
    assert len(missed) <= 0.02 * len(utterances), missed


@given(st.lists(st.tuples(TOPICS, CLAUSES), min_size=1, max_size=3, unique_by=lambda clause: clause[0]))
def test_sentences_compose(standing, clauses):
    text = ". ".join(frame.format(topic) for topic, (_, frame) in clauses)
    assert parts_of(read(standing, text)) == {f"{stance}:{topic}" for topic, (stance, _) in clauses}


@pytest.mark.parametrize(
    ("text", "cue", "value"),
    [
        ("45 mins every day", "hours", 5.25),
        ("half an hour a day", "hours", 3.5),
        ("1 hour a nıght", "hours", 7),
        ("2-3 hrs/week", "hours", 2),
        ("每周十二个小时", "hours", 12),
        ("每天一个半小时", "hours", 10.5),
        ("under 5 hours", "length", "short"),
        ("at least an hour", "length", "long"),
    ],
)
def test_amounts_of_time(text, cue, value):
    found, amount, *span = next(amounts_in(text))
    assert (found, float(amount) if cue == "hours" else amount, span) == (cue, value, [0, len(text)])


@pytest.mark.parametrize(
    ("text", "language"), [("I want 唐诗", "en"), ("我想学neural networks", "zh"), ("SQL", None), ("ok", None)]
)
def test_the_language_is_that_of_the_phrases(standing, text, language):
    assert read(standing, text).language == language


@pytest.mark.parametrize("text", ["1" * 400, "lorem ipsum ok dolor consectetur", "zzzz qqqq back xxxx"])
def test_a_stray_word_in_nonsense_is_no_answer(standing, text):
    assert not parts_of(read(standing, text))


@pytest.mark.parametrize(
    "text",
    ["I really need a haircut", "the garden needs rain", "the film starts at noon", "我要去洗澡了", "手机没信号"],
)
def test_a_remark_on_something_else_says_nothing(standing, text):
    assert not parts_of(read(standing, text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my train is here, bye", "bye"),
        ("I need welding", "want:?welding"),
        ("I'm stuck on trigonometry", "stuck; want:?trigonometry"),
        ("my daughter needs SQL", "want:sql"),
        ("我喜欢天文", "want:?天文"),
    ],
)
def test_a_strange_word_does_not_silence_a_reply(standing, text, expected):
    assert parts_of(read(standing, text)) == set(expected.split("; "))


def test_every_pattern_expands_to_words():
    assert () not in senses() and not [phrase for phrase in senses() if "|" in phrase]
