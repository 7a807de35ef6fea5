"""What the advisor says in answer to free text, in each language."""

from collections.abc import Iterable

from studypath.paths.wording import duration, one_line

_ENGLISH_AND_CHINESE = {
    "help": (
        "I am an automated advisor, not a person. Answer yes, no or unsure, or say things like:\n"
        "  something short on a topic, but not another\n  I already know …\n  I am stuck on …\n"
        "  why the second?\n  the first one\n  make me a plan at 3 hours a week\n  undo, start again, or bye",
        "我是自动选课助手，不是真人。你可以回答“是”“不是”“不确定”，也可以这样说：\n"
        "  想学点短的……，不要……\n  我已经会……了\n  我卡在……了\n  为什么推荐第二个？\n  选第一个\n"
        "  帮我做个计划，每周3小时\n  撤销、重新开始、再见",
    ),
    "welcome": (
        "Say what you would like to learn, or answer my questions. Say “help” for examples.",
        "说说你想学什么，或者回答我的问题。输入“帮助”可以看示例。",
    ),
    "resumed": (
        "We go on from where you left off. Say “start again” to begin afresh.",
        "我们接着上次聊。想从头来可以说“重新开始”。",
    ),
    "resume": ("To go on later: {}", "下次继续：{}"),
    "hello": ("Hello! Tell me what you would like to learn.", "你好！告诉我你想学什么吧。"),
    "thanks": ("You are welcome.", "不客气。"),
    "bye": ("Goodbye.", "再见。"),
    "restart": ("Starting again. I still remember what you know.", "我们重新开始。你已经会的内容我还记得。"),
    "too long": (
        "That is too long for me. Please answer yes, no or unsure, or say it in a sentence or two.",
        "这段话太长了。请回答“是”“不是”“不确定”，或者用一两句话说明。",
    ),
    "no such place": ("I have not offered you anything with that number.", "我没有推荐过这个编号的内容。"),
    "chosen": ("You chose {}.", "你选择了{}。"),
    "shortlisted": (
        "I have kept {} for you. To choose one, say its number.",
        "已为你保留{}。想只选一个，请说它的编号。",
    ),
    "want": ("Looking for: {}.", "你想要：{}。"),
    "avoid": ("Avoiding: {}.", "尽量避开：{}。"),
    "know": ("You already know: {}.", "你已经会了：{}。"),
    "lacking": ("The catalogue has nothing on {}.", "课程目录里没有关于{}的内容。"),
    "unavoidable": ("I cannot tell which material involves {}.", "我分辨不出哪些内容涉及{}。"),
    "nearest": ("I have nothing called {}. The nearest is {}.", "没有找到{}，最接近的是{}。"),
    "mentioned": (
        "Nothing here is about {}, but some material mentions it.",
        "没有专门讲{}的内容，不过有些材料提到了它。",
    ),
    "conflict": ("Nothing on {} fits “{}”, so the topic comes first.", "关于{}的内容都不符合“{}”，所以先按主题推荐。"),
    "not": ("not {}", "非{}"),
    "why": ("Why {}?", "为什么推荐{}？"),
    "why others": ("For another, ask as in “why the second?”", "想了解别的，可以问“为什么推荐第二个？”"),
    "fits": ("It fits what you asked for: {}.", "它符合你的要求：{}。"),
    "covers": ("It covers {}.", "它讲授{}。"),
    "why ask": ("I ask because your answer narrows down what to offer you.", "你的回答能帮我缩小推荐范围。"),
    "taught in": ("{} is taught in {}.", "{}在{}中讲到。"),
    "which topic": ("Tell me the topic, as in “I am stuck on …”.", "请告诉我是哪个知识点，比如“我卡在……了”。"),
    "which part": (
        "{} is a whole field. Tell me which part you are stuck on.",
        "{}的范围很大，请告诉我你卡在哪一部分。",
    ),
    "study": ("For {}, go to {}.", "关于{}，请看{}。"),
    "other kind": ("I have no {} on {}, so this is of another kind.", "没有讲{1}的{0}，以下是其他类型的内容。"),
    "untaught": ("Nothing that is open to you teaches {}.", "目前对你开放的内容都没有讲{}。"),
    "missing": ("It builds on these, which you may not know yet:", "它需要下面这些你可能还没掌握的基础："),
    "minute": ("from {}", "从{}开始"),
    "page": ("page {}", "第{}页"),
    "bar": ("bar {}", "第{}小节"),
    "which goal": ("Tell me the goal, as in “make me a plan for …”.", "请告诉我目标，比如“帮我做个……的学习计划”。"),
    "plan": ("Your path to {}, {} in all:", "通往{}的学习路线，共{}："),
    "paced": ("At {:g} h a week, with practice, it ends in week {}.", "每周{:g}小时，加上练习，第{}周可以学完。"),
    "pace hint": (
        "For a schedule, tell me how many hours a week you have.",
        "告诉我你每周有几个小时，我可以按周安排。",
    ),
    "bad pace": ("I cannot plan for {:g} hours a week.", "我没法按每周{:g}小时来安排。"),
    "week": ("Week {}:", "第{}周："),
    "more": ("… and {:,} more, which `studypath path` lists.", "……还有{:,}步，可用 `studypath path` 查看。"),
    "gaps": ("Nothing here teaches {}, which you also need.", "你还需要{}，但这里没有讲它的内容。"),
    "withheld": ("Some of what you need is not open to you yet.", "有些需要的内容还没有对你开放。"),
    "no steps": ("I have nothing left for you to study on the way to {}.", "通往{}的路上，已经没有需要你学的内容了。"),
    "aside": ("{} ({})", "{}（{}）"),
    "entry": ("{}: {}", "{}：{}"),
    "comma": (", ", "、"),
}


class Remarks:
    def __init__(self, language: str) -> None:
        self.language = language

    def say(self, remark: str, *slots: object) -> str:
        return _ENGLISH_AND_CHINESE[remark][self.language == "zh"].format(*slots)

    def listed(self, items: Iterable[str]) -> str:
        return self.say("comma").join(dict.fromkeys(map(one_line, items)))

    def quoted(self, *names: str) -> str:
        return self.listed(f"“{name}”" for name in names)

    def duration(self, seconds: float) -> str:
        text = duration(seconds)
        return text if self.language == "en" else text.replace(" h", "小时").replace(" min", "分钟").replace(" ", "")
