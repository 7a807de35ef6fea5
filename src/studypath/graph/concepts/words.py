"""Word lists. English nouns are listed in the singular."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLER = _words("""
    um uh uhm er erm ah oh hmm mm okay ok yeah yep hi hello hey bye goodbye welcome thanks thank please sorry alright
    gonna wanna gotta kinda sorta let lets etc et al ie eg vs versus via wow blah inaudible crosstalk laughter
    applause cough right well like using including based following given called known regarding concerning related
    according due such else whether within without towards toward upon plus minus equals ii iii iv vi vii viii ix
    getting
    """)

VAGUE = _words("""
    new novel various several different many much more most few other another same similar certain particular specific
    important essential basic fundamental main major good better best bad worse great nice interesting useful easy
    easier difficult simple simpler possible previous next last first second third final recent existing proposed
    present whole entire own little big bigger small smaller larger typical usual common appropriate relevant
    necessary available able actual additional further overall introductory advanced selected special unique
    successful powerful effective efficient significant considerable numerous wide broad comprehensive practical
    hands-on in-depth real-world so-called well-known state-of-the-art corresponding resulting respective suitable
    sure true obvious exciting amazing cool pretty tiny huge extra only very less least enough underlying favorite
    favourite interested familiar latest cutting-edge world-class self-paced step-by-step required detailed desired
    above below aforementioned promising excellent valuable helpful exact original conventional traditional improved
    increased accurate sophisticated acceptable associated reasonable subsequent chosen substantial brief preliminary
    serious satisfactory widespread obtained developed extensive ultimate engaging immersive fun fascinating iconic
    renowned crucial vital everyday diverse leading brand-new online
    """)
"""Modifiers that are no part of a concept's name."""

BOILERPLATE = _words("""
    course lecture lesson chapter slide student learner instructor professor prof dr mr mrs ms syllabus semester hour
    week weekend today tomorrow yesterday homework quiz exam prerequisite introduction intro overview summary recap
    agenda outline conclusion appendix copyright mooc edx coursera certificate enrollment enrolment consent
    undergraduate graduate junior senior sophomore freshman topic emphasis tutorial thing stuff lot guy folk everyone
    everybody someone something anything everything nothing anyone way kind example paper author article fig minute
    bunch couple participant beginner basic fundamental essential aspect variety capstone january february april june
    july august september october november december monday tuesday wednesday thursday friday saturday sunday click ref
    refs seminar corequisite registration takeaway
    """)
"""Nouns about the course and not its subject. A name never contains one."""

LOGISTICS = frozenset(
    first + second
    for firsts, seconds in {
        "book companion": "site website page",
        "coupon discount promo referral": "code link",
        "discussion": "forum board",
        "lifetime": "access",
        "money-back": "guarantee",
        "programming reading": "assignment exercise",
        "teaching": "assistant staff",
    }.items()
    for first in firsts.replace("-", "").split()
    for second in seconds.split()
)
"""The keys of phrases about running or selling a course, whose words may each be part of a name."""

GENERIC = _words("""
    ability access account action activity addition advantage amount analysis answer application approach area
    assignment assumption attention background basis beginning benefit book bottom building button career case
    challenge change characteristic choice class combination company comparison component concept consequence
    consideration content context core country data day definition degree demo department description design detail
    development difference difficulty discussion effect effort element end environment evaluation exercise experience
    experiment explanation fact factor feature field figure finding focus form foundation framework future goal grade
    group hand help home idea impact implementation importance improvement information insight interest issue item job
    knowledge learning left letter level life look material matter maximum meaning method methodology middle mind
    model module moment month name nature need note notion number objective one opportunity option order outcome
    overview page part people performance period person perspective picture piece place point possibility practice
    presentation principle problem procedure process program progress project property purpose question range reading
    reason reference relationship requirement research resource rest result review role scheme school section sense
    series session side situation size skill solution sort source standing start step story strategy structure study
    subject success support system task teacher technique term test text theory time title tool top total type
    understanding unit university use user value version video view word work world year advance agreement aim
    alternative attempt century colleague contrast contribution credit decade employee engineer evidence expert
    faculty guide individual industry instance investigation key leader manager manner modification advisor discipline
    honor member preparation schedule offering offer organization practitioner professional researcher respect
    scientist service team technology id
    """)
"""Nouns that may be part of a name but say too little alone."""

SKILL_VERBS = _words("""
    analyse analyze apply assess build calculate choose classify compare compose compute configure construct convert
    create debug define demonstrate deploy derive describe design determine develop diagnose differentiate distinguish
    draw estimate evaluate explain find fit formulate identify implement integrate interpret manage measure model
    multiply optimise optimize perform plan plot predict prove read recognise recognize simplify simulate sketch solve
    summarise summarize test train translate use visualise visualize write
    """)

FOREIGN = _words("""
    el la los las un una unos unas de del al en y que por para con es se su sus lo como más pero este esta estos estas
    esto ese esa eso ser está están tiene tienen hay muy también cuando donde porque sobre entre desde hasta cada todo
    todos ya si sí nos les te tu tus mi qué cómo así aquí entonces puede pueden vamos curso cursos bien ahora le des
    du et est une dans pour qui sur au aux ce ces cette vous nous avec sont pas ou cours il votre vos der die das und
    ist ein eine den dem mit von zu für auf im sie wir nicht werden da dos em um uma não di che
    """)
"""Function words of other languages, so that their text at least breaks into phrases."""

CHINESE_STOPS = _words("""
    课程 本课 本课程 这门 门课 该课 课 学生 同学 同学们 学员 学习者 老师 教师 教授 主讲 大家 学分 学时 课时 学期 考试
    作业 慕课 授课 课堂 教材 章节 章 节 讲 本章 本节 必修 必修课 选修 选修课 基础课 专业课 公共课 先修 本科 本科生
    研究生 大学生 高校 介绍 讲解 讲授 讲述 阐述 掌握 了解 理解 熟悉 学会 认识 培养 提高 提升 增强 帮助 包括 包含 涵盖
    涉及 具有 具备 进行 通过 能够 可以 需要 运用 利用 使用 采用 结合 解决 成为 作为 提供 实现 建立 形成 开展 开设 面向
    针对 围绕 探讨 讨论 探索 带领 引导 激发 打下 奠定 旨在 注重 突出 强调 展示 展现 呈现 体现 感受 领略 走进 走近 欢迎
    希望 适合 适应 满足 获得 得到 达到 促进 推动 加强 拓展 拓宽 开阔 树立 揭示 解读 剖析 分享 关注 从事 参加 参与 完成
    分为 组成 构成 属于 称为 叫做 是指 定义为 主要 重要 基本 相关 有关 一定 各种 各类 不同 常见 常用 典型 具体 全面
    深入 丰富 必要 必备 良好 优秀 扎实 初步 简单 生动 重点 难点 内容 知识点 基本概念 基本原理 基本知识 基础知识
    基本理论 基础理论 基本方法 基本技能 方面 部分 目的 目标 特点 特色 要求 意义 作用 角度 领域 专业 学科 概论 导论
    概述 绪论 入门 简介 漫谈 精讲 案例 实例 例子 视频 专题 同时 今天 现在 目前 后续 今后 进一步 如何 谢谢 你好 东西
    时候 看到 知道 觉得 告诉 开始 应该 可能 就是 没有 不仅 力求 使得 春 秋 一门 大量 众多 最新 广泛 密切 紧密 充分
    真正 轻松 有趣 通俗易懂 深入浅出 循序渐进 掌握了 学过 修过 带来 怎么办 感兴趣 为主线 由浅入深 爱好者 高等院校
    理工科 代表性 新 注意事项 训练营 学位 领会 体会 懂得 学好 熟练 进而 从而 以及 拥有 取得 给予 依据 根据 基于 融合
    融入 贯穿 覆盖 聚焦 立足 着重 侧重 重视 致力于 精品 国家级 一流 在线 线上 线下 国际版 理论性 实用性 实践性 应用性
    综合性 系统性 趣味性 重要性 专业性 高质量 无处不在
    们 为例 告诉您 初学者 多角度
    """)

CHINESE_GENERIC = _words("""
    学习 方法 问题 理论 原理 技术 应用 研究 分析 发展 实践 过程 系统 体系 工作 生活 社会 世界 中国 我国 国家 时代 时间
    思想 思路 方式 手段 技能 技巧 水平 素质 素养 兴趣 经验 实际 综合 核心 关系 规律 性质 特征 结构 功能 类型 形式 现象
    情况 条件 影响 价值 设计 管理 教学 教育 科学 实验 训练 操作 处理 活动 人员 人才 人类 人们 个人 团队 大学 学校 学院
    国内 国际 现代 传统 未来 历史 文化 创新 思维 意识 精神 视野 视角 背景 现状 趋势 前沿 成果 资源 平台 工具 环节 模块
    单元 对象 任务 模式 自主 原则 要点 要素 因素 结果 效果 质量 变化 联系 魅力 奥秘 求解 计算 定义 分类 选择 基本功
    框架 途径 行业 职业 项目 知识 基础 概念 能力 思考 理念 经典 指导 实施 体验 答案 流程 现实 机理 规范 措施 手法 观点
    观念 习惯 需求 优势 层面 层次
    """)

CHINESE_SKILL_VERBS = _words("""
    求解 计算 设计 分析 编写 实现 构建 搭建 绘制 证明 推导 判断 识别 评估 评价 使用 运用 解决 解释 撰写 制作 配置
    调试 建立
    """)

OF_HEADS = _words("law theory principle rule theorem method degree order rate center centre balance state system")
"""Nouns that begin names such as "law of large numbers"."""

CLASS_NOUNS = _words(
    "algorithm method model technique approach problem operation function 算法 方法 模型 技术 理论 问题"
)
"""A name may or may not mean the same without one of these at its end."""

CHINESE_MODIFIERS = _words("知识 基础 概念 能力")
"""These may begin a name (知识图谱), but at its end (数学知识) they add nothing."""

FIXED_PAIRS = frozenset(
    (first, second)
    for first, seconds in {
        "big": "data bang o",
        "common": "divisor denominator factor law ancestor multiple",
        "first": "derivative law order aid search",
        "fundamental": "theorem frequency",
        "least": "square",
        "major": "scale chord",
        "online": "algorithm",
        "present": "value tense",
        "right": "angle triangle",
        "second": "derivative law order language",
        "significant": "figure digit",
        "similar": "triangle",
        "simple": "harmonic",
        "special": "relativity education",
        "third": "law normal",
        "topic": "model sentence",
        "training": "example",
        "use": "case",
        "whole": "number",
        "目标": "函数 检测 识别 跟踪",
        "相关": "系数",
        "基本": "粒子 定理",
    }.items()
    for second in seconds.split()
)
"""Names that hold a word which is otherwise vague or boilerplate."""
