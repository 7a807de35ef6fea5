"""The headers that name each column, best first, written without letter case, spacing or punctuation."""

REQUIRED: dict[str, tuple[str, ...]] = {
    "resources": ("id", "kind"),
    "concepts": ("id", "name"),
    "links": ("source", "relation", "target"),
    "members": ("learner", "resource", "role"),
    "events": ("learner", "resource"),
    "resource_aliases": ("resource", "alias"),
    "learner_aliases": ("learner", "alias"),
    # Lists of ids, which are read on request and never recognised.
    "resource": ("resource",),
    "learner": ("learner",),
}

_LEARNER = "learner learnerid userid user studentid student username actor 用户id 学号 用户 学生"
# A log that names both a video and its course is about the video.
_RESOURCE = (
    "resource resourceid itemid item contentid videoid documentid exerciseid quizid pieceid lessonid lectureid "
    "moduleid video lesson courseid course 资源id 视频id 课程id"
)
_TIME = "time timestamp datetime eventtime timeutc timestamputc timestampms ts createdat timecreated 时间"
_DESCRIPTION = "description desc summary about 描述 简介"
_PERCENT = "progresspercent progresspct percent percentage percentcomplete percentwatched watchpercentage"
_MINUTES = "durationminutes durationmins durationmin minutes"
_HOURS = "durationhours durationh hours"

UNITS = {
    header: unit
    for unit, headers in {"%": _PERCENT, "min": _MINUTES, "h": _HOURS}.items()
    for header in headers.split()
}

_HEADERS = {
    "resources": {
        "id": f"id {_RESOURCE}",
        "kind": "kind resourcetype itemtype contenttype type 类型",
        "title": "title name itemname coursetitle coursename videotitle displayname 标题 名称",
        "description": f"{_DESCRIPTION} coursedescription",
        "requirements": "requirements prerequisites",
        "url": "url link courseurl",
        "file": "file filename filepath path",
        "duration": f"duration durationseconds durationsec durations seconds {_MINUTES} {_HOURS} 时长",
        "level": "level difficulty 难度",
        "position": "position order sortorder",
        "visible": "visible isvisible published ispublished",
        "opens": "opens opensat availablefrom",
        "closes": "closes closesat availableuntil",
        "tags": "tags tag labels keywords categories category 标签",
        "start": "start",
        "end": "end",
    },
    "concepts": {
        "id": "id conceptid concept",
        "name": "name conceptname label title 名称",
        "description": f"{_DESCRIPTION} definition",
        "aliases": "aliases alias synonyms 别名",
    },
    "links": {
        "source": "source sourceid from fromid src head headid subject",
        "relation": "relation relationship relationtype relationid rel predicate linktype type",
        "target": "target targetid to toid dst tail tailid object",
        "weight": "weight",
        "group": "group groupid",
    },
    "members": {"learner": _LEARNER, "resource": _RESOURCE, "role": "role rolename 角色"},
    "events": {
        "learner": _LEARNER,
        "resource": _RESOURCE,
        "time": f"{_TIME} date 日期",
        "date": "date 日期",
        "action": "action eventtype eventname verb feedbacktype interaction event type 行为",
        "progress": f"progress {_PERCENT} 进度",
        "score": "score rating stars grade 评分",
        "label": "label clicked",
        "query": "query searchquery searchterm",
        "id": "id eventid",
    },
    "resource_aliases": {"resource": _RESOURCE, "alias": "alias aliasid"},
    "learner_aliases": {"learner": _LEARNER, "alias": "alias aliasid"},
    "resource": {"resource": f"resource resourceid id {_RESOURCE}"},
    "learner": {"learner": f"{_LEARNER} id"},
}

SYNONYMS: dict[str, dict[str, list[str]]] = {
    table: {column: names.split() for column, names in columns.items()} for table, columns in _HEADERS.items()
}
