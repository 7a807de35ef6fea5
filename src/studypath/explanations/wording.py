"""Every sentence, in each language. A claim has several wordings of the same facts, which take turns."""

from studypath.data.segments import clock
from studypath.errors import StudypathError

# `source` ends an English sentence, since it may carry a clause such as ", which you just finished".
_ENGLISH: dict[str, tuple[str, ...]] = {
    "followed": (
        "{count} learners took this soon after {source}.",
        "{count} learners went on to this soon after {source}.",
        "For {count} learners, this came soon after {source}.",
    ),
    "next": ("It is a natural step after {source}.", "It makes a good next step after {source}."),
    "next.general": ("It is a natural next step from your recent study.", "Your recent study leads on to it."),
    "both": (
        "At least {count} learners took both this and {source}.",
        "It has at least {count} learners in common with {source}.",
    ),
    "alongside": ("It goes well with {source}.", "It is a good companion to {source}."),
    "alongside.general": ("It goes well with what you have studied.", "It complements what you have studied."),
    "text": ("Its text is close to that of {source}.", "It uses some of the same terms as {source}."),
    "text.general": ("Its text is close to what you have studied.", "It uses terms that you have met before."),
    "shares": ("It shares {concept}{place} with {source}.", "It has {concept}{place} in common with {source}."),
    "sibling": ("It is in {concept}, like {source}.", "It belongs to {concept}, as does {source}."),
    "linked": ("In the catalogue it is linked to {source}.", "The catalogue connects it with {source}."),
    "revisits": ("It returns to {concept}{place}, which you have met before.", "You meet {concept}{place} again here."),
    "builds": ("It builds on {source}.", "The way to it is prepared by {source}."),
    "needs": ("It needs {needed}, taught in {source}.", "It builds on {needed}, from {source}."),
    "unlocks": (
        "It teaches {concept}{place}, which builds on {needed} from {source}.",
        "It covers {concept}{place}, unlocked by {needed} in {source}.",
    ),
    "ready": ("You already know {needed}, which it builds on.", "It builds on {needed}, which you already know."),
    "fresh": ("It teaches {concept}{place}, which you have yet to master.", "You can learn {concept}{place} here."),
    "follows": ("In the syllabus it follows {source}.", "The syllabus puts it after {source}."),
    "listed": ("It is listed soon after {source}.", "The catalogue lists it soon after {source}."),
    "part": ("It is part of {source}.", "It belongs to {source}."),
    "course": ("It is part of {course}, which you have begun.", "It belongs to {course}, which you have begun."),
    "first": ("It is the place to start in its syllabus.", "Its syllabus starts here."),
    "early": ("It comes early in the syllabus.", "The syllabus puts it early."),
    "popular": (
        "{count} learners have taken it.",
        "It has been taken by {count} learners.",
        "So far, {count} learners have chosen it.",
    ),
    "goal": ("It leads towards your goal, {goal}.", "It brings you closer to your goal, {goal}."),
    "wanted": (
        "It teaches {concept}{place}, which you asked for.",
        "You asked for {concept}, and it covers that{place}.",
    ),
    "search": ("It matches the search {query}.",),
    "new": ("It is new in the catalogue.", "It was recently added to the catalogue."),
    "level": ("Its level is {level}.", "It is pitched at the level {level}."),
    "length": ("This {kind} takes about {minutes} min.", "You need about {minutes} min for this {kind}."),
    "pattern": ("The model ties it to {source}.", "The model suggests it because of {source}."),
    "pattern.general": ("It fits the pattern of your study.", "The model finds that it suits your study so far."),
    "filler": ("It is the best of what remains.",),
    "quoted": ("“{name}”",),
    "list": (", ",),
    "just finished": ("{name}, which you just finished",),
    "finished": ("{name}, which you finished",),
    "started": ("{name}, which you started",),
    "at": (" (at {time})",),
    "on page": (" (on page {page})",),
    "in bar": (" (in bar {bar})",),
    "absent.listed": ("{name} is in the list, at number {rank}.",),
    "absent.outranked": ("{name} is eligible, but others fit better: it comes at number {rank}.",),
    "absent.distant": ("{name} is eligible, but at least {rank} others fit better.",),
    "absent.hidden": ("That resource is hidden.",),
    "absent.unreleased": ("That resource is not open at present.",),
    "absent.members": ("That resource is only for members of its course.",),
    "absent.taken": ("{name} is already in your history.",),
    "absent.begun": ("You have already taken part of {name}.",),
    "absent.completed": ("{name} is part of something that you completed.",),
    "absent.exclude": ("The request excludes {name}.",),
    "absent.only": ("{name} is not among the resources that the request names.",),
    "absent.tag": ("{name} lacks a tag that the request asks for.",),
    "absent.kind": ("{name} is of the kind {kind}, which this list leaves out.",),
    "absent.unlisted": ("{name} is not in the resources table, and too few learners have used it.",),
    "absent.missing": (" It builds on what you have yet to master: {missing}.",),
    "absent.more": ("{missing} and {count} more",),
}

_CHINESE: dict[str, tuple[str, ...]] = {
    "followed": (
        "有 {count} 位学习者在学过{source}后不久就学了它。",
        "{count} 位学习者学过{source}之后，很快学到了它。",
        "在{source}之后不久，有 {count} 位学习者选择了它。",
    ),
    "next": ("它是{source}之后顺理成章的一步。", "在{source}之后，很适合接着学它。"),
    "next.general": ("从你最近的学习来看，接下来很适合学它。", "它承接你最近学习的内容。"),
    "both": ("至少有 {count} 位学习者同时学过它和{source}。", "它和{source}至少有 {count} 位共同的学习者。"),
    "alongside": ("它适合与{source}搭配学习。", "它与{source}相辅相成。"),
    "alongside.general": ("它适合与你学过的内容搭配学习。", "它与你学过的内容相辅相成。"),
    "text": ("它的文字内容与{source}相近。", "它与{source}用到一些相同的词语。"),
    "text.general": ("它的文字内容与你学过的相近。", "它用到了你见过的词语。"),
    "shares": ("它和{source}都涉及{concept}{place}。", "{concept}{place}是它与{source}的共同点。"),
    "sibling": ("它和{source}同属{concept}。", "它与{source}一样，是{concept}的一部分。"),
    "linked": ("它在目录中与{source}相关联。", "目录把它和{source}联系在一起。"),
    "revisits": ("它再次讲到你接触过的{concept}{place}。", "你会在这里再次遇到{concept}{place}。"),
    "builds": ("它以{source}为基础。", "{source}为它打下了基础。"),
    "needs": ("它需要{needed}，{source}讲过这一点。", "它以{source}中的{needed}为基础。"),
    "unlocks": (
        "它讲解{concept}{place}，其基础是{source}中的{needed}。",
        "{source}中的{needed}为{concept}做好了准备，它正好讲到这一点{place}。",
    ),
    "ready": ("你已经掌握了它所需的{needed}。", "它以你已掌握的{needed}为基础。"),
    "fresh": ("它讲解你尚未掌握的{concept}{place}。", "你可以在这里学到{concept}{place}。"),
    "follows": ("在教学大纲中，它排在{source}之后。", "教学大纲把它安排在{source}后面。"),
    "listed": ("在目录中，它紧随{source}之后。", "目录把它列在{source}后面不远处。"),
    "part": ("它是{source}的一部分。", "它属于{source}。"),
    "course": ("它是你已开始学习的{course}的一部分。", "它属于你已开始学习的{course}。"),
    "first": ("它是教学大纲的起点。", "教学大纲从这里开始。"),
    "early": ("它在教学大纲中位置靠前。", "教学大纲把它安排在开头部分。"),
    "popular": ("已有 {count} 位学习者学过它。", "学过它的学习者有 {count} 位。", "{count} 位学习者选择过它。"),
    "goal": ("它通向你的目标{goal}。", "它让你离目标{goal}更近一步。"),
    "wanted": ("它讲解你想学的{concept}{place}。", "你想学{concept}，它正好讲到这一点{place}。"),
    "search": ("它与搜索内容{query}相符。",),
    "new": ("它是目录中的新内容。", "它最近才加入目录。"),
    "level": ("它的难度是{level}。", "它属于{level}级别。"),
    "length": ("学完这项 {kind} 资源大约需要 {minutes} 分钟。", "这项 {kind} 资源的时长约为 {minutes} 分钟。"),
    "pattern": ("模型认为它与{source}有关。", "模型根据{source}推荐了它。"),
    "pattern.general": ("它符合你的学习规律。", "模型认为它与你至今的学习相契合。"),
    "filler": ("它是剩余内容中最合适的。",),
    "quoted": ("“{name}”",),
    "list": ("、",),
    "just finished": ("你刚学完的{name}",),
    "finished": ("你已学完的{name}",),
    "started": ("你已开始学习的{name}",),
    "at": ("（见 {time}）",),
    "on page": ("（见第 {page} 页）",),
    "in bar": ("（见第 {bar} 小节）",),
    "absent.listed": ("{name}就在列表中，排第 {rank} 位。",),
    "absent.outranked": ("{name}符合条件，但其他内容更合适：它排第 {rank} 位。",),
    "absent.distant": ("{name}符合条件，但至少有 {rank} 项内容更合适。",),
    "absent.hidden": ("该资源已被隐藏。",),
    "absent.unreleased": ("该资源目前未开放。",),
    "absent.members": ("该资源仅对所在课程的成员开放。",),
    "absent.taken": ("{name}已在你的学习记录中。",),
    "absent.begun": ("你已经学过{name}的一部分。",),
    "absent.completed": ("{name}属于你已完成的内容。",),
    "absent.exclude": ("本次请求排除了{name}。",),
    "absent.only": ("{name}不在本次请求指定的资源之中。",),
    "absent.tag": ("{name}缺少本次请求要求的标签。",),
    "absent.kind": ("{name}的类型是{kind}，本列表不包含该类型。",),
    "absent.unlisted": ("{name}不在资源表中，而且用过它的学习者太少。",),
    "absent.missing": ("它需要你尚未掌握的内容：{missing}。",),
    "absent.more": ("{missing}以及另外 {count} 项",),
}

TEMPLATES = {"en": _ENGLISH, "zh": _CHINESE}


class Wording:
    def __init__(self, language: str) -> None:
        """`language` may carry a region, as in `zh-CN`."""
        code = str(language).replace("_", "-").partition("-")[0].casefold()
        if code not in TEMPLATES:
            raise StudypathError(f"There are no reasons in the language {language!r}. Choose {' or '.join(TEMPLATES)}.")
        self._templates = TEMPLATES[code]

    def template(self, claim: str, turn: int = 0) -> str:
        wordings = self._templates[claim]
        return wordings[turn % len(wordings)]

    def say(self, claim: str, /, **slots: object) -> str:
        return self.template(claim).format(**slots)

    def quoted(self, name: str) -> str:
        return self.say("quoted", name=name)

    def place(self, start: float | None, page: int | None, bar: int | None = None) -> str:
        """Where in a resource something is taught. Empty if that is not known."""
        if bar:
            return self.say("in bar", bar=bar)
        if start is None:
            return self.say("on page", page=page) if page else ""
        return self.say("at", time=clock(start))
