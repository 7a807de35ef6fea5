"""How an interpretation is put to the person who asked."""

from dataclasses import dataclass

from studypath.search.text.words import is_character

_PHRASES = {
    "search": ("Search for “{}”", "搜索“{}”"),
    "unknown": ("Search for “{}”, since the graph has no answer", "图谱中没有答案，改为搜索“{}”"),
    "nothing": ("Search for “{}”: nothing here covers it", "搜索“{}”：没有相关内容"),
    "maker": ("Who made “{}”", "“{}”的作者"),
    "unmet": ("No resource meets all of: {}. {}", "没有资源同时满足：{}。{}"),
    "nearly": (". Leaving out “{}” would find {}", "。去掉“{}”可找到 {} 个"),
    "not": ("not {}", "排除 {}"),
    "not uses": ("neither teaches nor needs “{}”", "不涉及“{}”"),
    "not level": ("level is not {}", "难度不是 {}"),
    "uses": ("teaches or needs “{}”", "讲授或需要“{}”"),
    "corrected": (", reading “{}” as “{}”", "，将“{}”理解为“{}”"),
    "aliases": (", also as {}", "，同时搜索{}"),
    "quoted": ("“{}”", "“{}”"),
    "before": ("Prerequisites of “{}”, the nearest first", "“{}”的先修内容，由近及远"),
    "after": ("What builds on “{}”, the nearest first", "以“{}”为基础的内容，由近及远"),
    "teaches": ("Resources that teach “{}”", "讲授“{}”的资源"),
    "covers": ("Concepts that “{}” teaches", "“{}”讲授的概念"),
    "needed": ("Needed for “{}”", "是“{}”的先修"),
    "needs": ("Builds on “{}”", "以“{}”为基础"),
    "inferred": ("{} (inferred)", "{}（推断）"),
    "taught": ("Teaches “{}”", "讲授“{}”"),
    "alike": ("Close in topic, with none of the words", "主题相近，但不含这些词"),
    "taught in": ("Taught in “{}”", "见“{}”"),
    "filter": ("Resources where: {}", "筛选资源：{}"),
    "kind": ("kind is {}", "类型为 {}"),
    "level": ("level is {}", "难度为 {}"),
    "tag": ("tagged {}", "标签为 {}"),
    "at most": ("at most {} min", "不超过 {} 分钟"),
    "at least": ("at least {} min", "至少 {} 分钟"),
    "link": ("{} {}", "{} {}"),
    "about": ("about “{}”", "关于“{}”"),
    "and": ("; ", "；"),
    "comma": (", ", "、"),
}


@dataclass(frozen=True)
class Wording:
    chinese: bool

    @staticmethod
    def of(text: str) -> "Wording":
        return Wording(any(map(is_character, text)))

    def __call__(self, phrase: str, *values: object) -> str:
        if phrase == "not":
            denied, *rest = values
            own = f"not {denied}"
            phrase, values = (own, tuple(rest)) if own in _PHRASES else (phrase, (self(str(denied), *rest),))
        return _PHRASES[phrase][self.chinese].format(*values)

    def corrections(self, corrections: dict[str, str]) -> str:
        return "".join(self("corrected", *pair) for pair in corrections.items())
