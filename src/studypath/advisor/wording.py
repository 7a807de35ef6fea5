"""What the advisor says, in each language."""

from dataclasses import dataclass

from studypath.advisor.moves import LENGTH, Trait
from studypath.errors import StudypathError


@dataclass(frozen=True)
class Wording:
    greeting: str
    concept: str
    level: str
    field: str
    length: str
    at_most: str
    minutes: str
    hours: str
    offer_of_one: str
    offer_of_several: str
    off_topic: str
    teaches: str
    within: str
    separator: str
    accepted: str
    exhausted: str
    unmet: str
    undone: str
    nothing_to_undo: str
    not_understood: str
    over: str
    again: str
    said: dict[str, str]
    """The learner's side, for each act."""
    terms: dict[str, str]
    """For the usual levels, lengths and kinds."""

    def term(self, value: str) -> str:
        limit = Trait(LENGTH, value).limit
        return self.terms.get(value, value) if limit is None else self.at_most.format(self.duration(limit))

    def duration(self, seconds: float) -> str:
        """Rounded up, since it is spoken of as a limit."""
        minutes = int(-(-seconds // 60))
        return self.minutes.format(minutes) if minutes < 120 else self.hours.format(-(-minutes // 30) / 2)


_WORDINGS = {
    "en": Wording(
        greeting="I am an automated advisor.",
        concept="Do you want to learn about “{}”?",
        level="Do you want something at the level “{}”?",
        field="Are you looking for something in “{}”?",
        length="Do you want something short, of at most {}?",
        at_most="at most {}",
        minutes="{} min",
        hours="{:g} hours",
        offer_of_one="Would this suit you?",
        offer_of_several="Would one of these suit you?",
        off_topic="What follows does not teach “{}”.",
        teaches="{} (teaches {})",
        within="{} ({})",
        separator=", ",
        accepted="Good. Enjoy your studies!",
        exhausted="I have nothing left to offer you.",
        unmet="I have nothing for you that matches “{}”.",
        undone="I have taken that back.",
        nothing_to_undo="There is nothing to undo.",
        not_understood="I did not understand that. Answer yes, no or unsure, name a topic, or say “help”.",
        over="Name another topic, or say “make me a plan”, “undo” or “bye”.",
        again="Start again.",
        said={
            "yes": "Yes",
            "no": "No",
            "unsure": "Unsure",
            "wish": "I want {}.",
            "avoid": "I do not want {}.",
            "know": "I already know {}.",
        },
        terms={},
    ),
    "zh": Wording(
        greeting="我是自动选课助手。",
        concept="你想学习“{}”吗？",
        level="你想要“{}”级别的内容吗？",
        field="你在找“{}”领域的内容吗？",
        length="你想要短一些、不超过{}的内容吗？",
        at_most="{}以内",
        minutes="{}分钟",
        hours="{:g}小时",
        offer_of_one="这个适合你吗？",
        offer_of_several="这些当中有适合你的吗？",
        off_topic="以下内容并不讲授“{}”。",
        teaches="{}（讲授{}）",
        within="{}（{}）",
        separator="、",
        accepted="好的，祝你学习愉快！",
        exhausted="我没有更多可以推荐的内容了。",
        unmet="我没有找到符合“{}”的内容可以推荐给你。",
        undone="已撤销上一次回答。",
        nothing_to_undo="没有可以撤销的回答。",
        not_understood="我没有听懂。请回答“是”“不是”“不确定”，说出想学的主题，或者输入“帮助”。",
        over="你可以说出别的主题，也可以说“做个计划”“撤销”或“再见”。",
        again="重新开始。",
        said={
            "yes": "是",
            "no": "不是",
            "unsure": "不确定",
            "wish": "我想要{}。",
            "avoid": "我不想要{}。",
            "know": "我已经会{}了。",
        },
        terms={
            "beginner": "入门",
            "intermediate": "中级",
            "advanced": "高级",
            "short": "简短",
            "long": "较长",
            "course": "课程",
            "video": "视频",
            "document": "文档",
            "exercise": "练习",
            "quiz": "测验",
        },
    ),
}


def wording_in(language: str) -> Wording:
    if not isinstance(language, str) or language not in _WORDINGS:
        raise StudypathError(f"The advisor speaks {' and '.join(_WORDINGS)}, not {language!r}.")
    return _WORDINGS[language]
