"""Words that signal a theme or an emotion, in English, German and Chinese. The lists are model-written.

`*` stands for the rest of a word. German is in lower case, with ss for ß.
"""

THEMES = {
    "love": (
        "love* darling sweetheart kiss* heart hearts beloved embrace* bride dear dearest true-love",
        "lieb liebe lieben liebst* geliebt* liebchen herz herzen herzens kuss küss* schatz braut",
        "爱 心上人 情人 恋 吻 相思 情郎 拥抱 姑娘",
    ),
    "nature": (
        "tree* flower* rose roses meadow* forest* wood woods mountain* hill* bird* leaf leaves valley* grass field* "
        "blossom* wind winds garden* fish",
        "*baum bäume* blume* rose* röslein wald* wälder* berg* vogel* vögel* zweig* wiese* tal feld* wind winde heide* "
        "fisch* forelle* blatt blätter*",
        "花 树 山 鸟 草 叶 森林 风 田野 柳 鱼",
    ),
    "water": (
        "river* sea seas ocean* stream* brook* wave* shore* sail* boat* ship* lake* water* row",
        "bach bäch* fluss* meer* see welle* ufer* wasser* schiff* brunnen* quelle* gestade",
        "河 海 江 湖 溪 船 浪 水 桨",
    ),
    "night": (
        "night* moon* star stars starlight dream* sleep* lullaby dark* twinkle cradle evening",
        "nacht* nächte* mond* stern* traum* träum* schlaf* dunkel* abend* wiege*",
        "夜 月亮 明月 月光 星 梦 睡 摇篮",
    ),
    "faith": (
        "god lord heaven* pray* holy grace angel* jesus christ hallelujah saviour savior amen sin soul faith bless*",
        "gott* herr herrn himmel* heilig* gnade* engel* jesu* christ* gebet* sünde* seele* halleluja",
        "上帝 神 祈祷 天堂 圣 佛 天使 耶稣 恩典",
    ),
    "home": (
        "home* mother* father* hearth childhood native family",
        "heim heimat* daheim mutter* vater* kindheit zuhause",
        "家 故乡 妈妈 母亲 父亲 爸爸 童年",
    ),
    "journey": (
        "road* wander* journey* travel* farewell goodbye roam* miles away parting",
        "wander* wandre reise* strasse* abschied* ade lebewohl fern ferne entfernt fremd*",
        "路 远方 旅 流浪 离别 送别 再见 天涯 告别",
    ),
    "death": (
        "death dead die dies died dying grave* tomb* mourn* buried funeral",
        "tod* tot tote* sterb* starb gestorben grab* sarg",
        "死 坟 墓 葬 逝",
    ),
    "war": (
        "war wars battle* soldier* sword* fight* enemy foe* gun guns army",
        "krieg* kampf* soldat* schwert* feind* waffe* wehr rüstzeug schlacht*",
        "战 兵 敌 枪 炮 剑",
    ),
    "seasons": (
        "springtime spring summer* autumn winter* snow* harvest* frost*",
        "frühling* lenz* sommer* herbst* winter* schnee* mai ernte*",
        "春 夏 秋 冬 雪",
    ),
    "music": (
        "song* sing sings singing sang music melody harp* bell bells danc* tune fiddle*",
        "lied lieder* sing* gesang* musik* kunst harf* akkord* tanz* klang*",
        "歌 唱 琴 舞 笛 音乐",
    ),
    "friendship": (
        "friend* comrade* companion* together acquaintance",
        "freund* kamerad* gesell* brüder*",
        "朋友 友谊 伙伴 知交",
    ),
}

EMOTIONS = {
    "joy": (
        "joy* happy happiness glad* merry merrily laugh* smil* delight* cheer* rejoic* fun bright",
        "freud* froh* fröhlich* glück* lustig* lach* munter* jubel* wonne* selig*",
        "快乐 欢 笑 幸福 高兴 喜 开心",
    ),
    "sadness": (
        "sad* sorrow* tear tears weep* wept cry crying cried grief griev* lonely alone pain* broken woe* "
        "mourn* sigh sighs",
        "traurig* trauer* träne* weine* weint* leid leide leiden schmerz* einsam* kummer* weh seufz* klage*",
        "泪 哭 悲 伤心 孤独 寂寞 愁 痛 难过 哀",
    ),
    "longing": (
        "longing yearn* miss missing remember* memor* wish* waiting",
        "sehn* verlang* erinner* heimweh",
        "思念 想念 怀念 回忆 盼 等待 相思 思故",
    ),
    "calm": (
        "peace* calm* gentle gently quiet* soft softly rest silent hush* tender*",
        "ruh ruhe ruhig* friede* still stille* sanft* leise* hold*",
        "静 安宁 温柔 轻轻 平安 悠悠",
    ),
    "anger": ("anger angry rage* hate* fury wrath revenge curse*", "zorn* wut hass* rache* fluch* grimm*", "怒 恨 仇"),
    "fear": (
        "fear* afraid terror dread* trembl* scared horror",
        "angst* furcht* fürcht* grausam* zitter* bang*",
        "怕 恐 惧 颤抖",
    ),
    "hope": ("hope* tomorrow believe* courage dawn", "hoffn* hoffe* mut besser* bessre*", "希望 明天 相信 勇 梦想"),
}

NEGATIONS = frozenset(
    ["not", "no", "never", "without", "don't", "won't", "can't", "nicht", "kein", "keine", "nie", "ohne"]
)
CHINESE_NEGATIONS = ("不", "别", "没", "没有", "不再", "不要", "无")

COMMON = (
    frozenset({
        "the", "and", "a", "of", "to", "in", "i", "you", "my", "is", "it", "that", "on", "with", "we", "me",
        "your", "for", "are", "be", "so", "all", "oh",
    }),
    frozenset({
        "der", "die", "das", "und", "ich", "du", "ein", "eine", "nicht", "mit", "mein", "dem", "den", "zu", "ist",
        "es", "mich", "wie", "im", "auf", "von", "so", "in",
    }),
)  # fmt: skip
"""In English and in German. They tell the language, and say nothing of what a song is about."""
