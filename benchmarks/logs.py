"""Speed and memory of `ingest` on each format of activity log, at two sizes.

The logs are generated, with lines as long as real ones. Each ingest is a process of its own, timed without its start.
"""

import argparse
import json
import random
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.process import run
from benchmarks.report import megabytes, print_heading, print_table

_LEARNERS, _LESSONS, _AT_ONCE = 5000, 400, 200
_COURSE = "course-v1:Uni+Bio101+2025"
_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.0.0 Safari/537.36"
_VISIT = ("page", "load", "play", "other", "pause", "play", "seek", "pause", "other", "answer")


class Step(NamedTuple):
    learner: int
    lesson: int
    second: int
    action: str
    position: float
    id: str

    def at(self, pattern: str = "%Y-%m-%dT%H:%M:%S.250000+00:00") -> str:
        return time.strftime(pattern, time.gmtime(self.second))


def steps(count: int) -> Iterator[Step]:
    """Visits of ten steps each, many of them under way at once."""
    chance = random.Random(0)
    for line in range(count):
        stage = line // _AT_ONCE % len(_VISIT)
        if line % (_AT_ONCE * len(_VISIT)) == 0:
            visits = [(chance.randrange(2, _LEARNERS), chance.randrange(_LESSONS)) for _ in range(_AT_ONCE)]
        id = f"{chance.getrandbits(32):08x}-0000-4000-8000-{chance.getrandbits(48):012x}"
        yield Step(*visits[line % _AT_ONCE], 1_737_000_000 + line // 5, _VISIT[stage], stage * 31.5, id)


def moodle_report(step: Step) -> str:
    deeds = {"answer": f"has submitted the attempt with id '{step.second}' for the quiz", "other": "left the forum"}
    text = f"The user with id '{step.learner}' " + deeds.get(step.action, "viewed the 'page' activity")
    return (
        f'"{step.at("%d/%m/%y, %H:%M:%S")}","Surname, Name {step.learner}",-,"Page: Lesson {step.lesson}",Page,'
        f'"Course module viewed","{text} with course module id \'{step.lesson}\'.",web,192.0.2.1'
    )


def moodle_table(step: Step) -> str:
    name = {"answer": "attempt_submitted", "other": "subscription_created"}.get(step.action, "course_module_viewed")
    return (
        f"{step.second},\\mod_page\\event\\{name},mod_page,viewed,course_module,page,{step.lesson},r,2,900,70,"
        f"{step.lesson},{step.learner},7,\\N,0,null,{step.second},web,192.0.2.1,\\N"
    )


def edx(step: Step) -> str:
    block = f"{step.lesson:032x}"
    page = f"https://courses.example.org/courses/{_COURSE}/courseware/{block}/{block}/"
    names = {"page": page[27:], "other": "show_transcript", "answer": "problem_check"}
    name, source = names.get(step.action, f"{step.action}_video"), "server" if step.action == "answer" else "browser"
    where = f'\\"old_time\\": {step.position}, \\"new_time\\": 200' if step.action == "seek" else ""
    where = where or f'\\"currentTime\\": {step.position}'
    event = f'"{{\\"id\\": \\"{block}\\", \\"code\\": \\"html5\\", \\"duration\\": 600, {where}}}"'
    if source == "server":
        event = f'{{"problem_id": "block-v1:Uni+Bio101+2025+type@problem+block@{block}", "grade": 1, "max_grade": 2}}'
    return (
        f'{{"username": "user{step.learner}", "event_type": "{name}", "ip": "192.0.2.1", "agent": "{_AGENT}", '
        f'"session": "{block}", "referer": "{page}", "event": {event}, "event_source": "{source}", "context": '
        f'{{"user_id": {step.learner}, "org_id": "Uni", "course_id": "{_COURSE}", "path": "/event"}}, '
        f'"time": "{step.at()}", "page": "{page}"}}'
    )


def xapi(step: Step) -> str:
    verbs = {"page": "viewed", "load": "initialized", "play": "played", "pause": "paused", "seek": "seeked"}
    verb, video = (verbs | {"answer": "answered"}).get(step.action, "interacted"), "https://w3id.org/xapi/video"
    result = f'"{video}/extensions/time": {step.position}'
    if step.action in ("pause", "seek"):
        result += f', "{video}/extensions/played-segments": "0[.]42.6[,]43.1[.]{step.position}[,]176.4"'
    return (
        f'{{"id": "{step.id}", "actor": {{"objectType": "Agent", "account": {{"name": "{step.learner:036x}", '
        f'"homePage": "https://example.org"}}}}, "verb": {{"id": "{video}/verbs/{verb}", '
        f'"display": {{"en": "{verb}"}}}}, '
        f'"object": {{"id": "https://example.org/videos/{step.lesson}", "objectType": "Activity", "definition": '
        f'{{"type": "{video}/activity-type/video", "name": {{"en": "Lesson {step.lesson}"}}}}}}, "context": '
        f'{{"extensions": {{"{video}/extensions/length": 600, "{video}/extensions/session-id": "{step.id}"}}, '
        f'"contextActivities": {{"category": [{{"id": "{video}"}}], "parent": [{{"id": "{_COURSE}", "definition": '
        f'{{"type": "http://adlnet.gov/expapi/activities/course"}}}}]}}}}, "result": {{"extensions": {{{result}}}}}, '
        f'"timestamp": "{step.at()}"}}'
    )


def caliper(step: Step) -> str:
    actions = {"page": "NavigatedTo", "load": "Retrieved", "play": "Resumed", "pause": "Paused", "seek": "JumpedTo"}
    action, site = (actions | {"answer": "Submitted"}).get(step.action, "ChangedSpeed"), "https://example.org"
    return (
        f'{{"@context": "http://purl.imsglobal.org/ctx/caliper/v1p2", "id": "urn:uuid:{step.id}", '
        f'"type": "MediaEvent", '
        f'"actor": {{"id": "{site}/users/{step.learner}", "type": "Person"}}, "action": "{action}", "object": {{"id": '
        f'"{site}/videos/{step.lesson}", "type": "VideoObject", "name": "Lesson {step.lesson}", "duration": "PT10M"}}, '
        f'"target": {{"id": "{site}/videos/{step.lesson}?t=1", "type": "MediaLocation", "currentTime": '
        f'"PT{step.position}S"}}, "eventTime": "{step.at()}", "edApp": "{site}/player", "group": {{"id": '
        f'"{site}/courses/7", "type": "CourseSection"}}, "membership": {{"id": "{site}/courses/7/rosters/1", "type": '
        f'"Membership", "roles": ["Learner"]}}, "session": {{"id": "{site}/sessions/{step.id}", "type": "Session"}}}}'
    )


_FORMATS: dict[str, tuple[str, Callable[[Step], str]]] = {
    "Moodle report, CSV": (
        "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address\n",
        moodle_report,
    ),
    "Moodle table, CSV": (
        "id,eventname,component,action,target,objecttable,objectid,crud,edulevel,contextid,contextlevel,"
        "contextinstanceid,userid,courseid,relateduserid,anonymous,other,timecreated,origin,ip,realuserid\n",
        moodle_table,
    ),
    "Open edX": ("", edx),
    "xAPI": ("", xapi),
    "Caliper": ("", caliper),
}


def write(path: Path, format: str, lines: int) -> None:
    header, line = _FORMATS[format]
    with path.open("w", encoding="utf-8") as file:
        file.write(header)
        file.writelines(f"{line(step)}\n" for step in steps(lines))


def _ingest(log: Path) -> None:
    import studypath.ingest.pipeline  # noqa: F401
    from studypath import Workspace

    workspace = Workspace(log.parent / "workspace")
    wall, processor = time.perf_counter(), time.process_time()
    report = workspace.ingest(log)
    print(json.dumps([report.read, report.accepted, time.process_time() - processor, time.perf_counter() - wall]))


def _row(format: str, lines: int) -> list[str]:
    with TemporaryDirectory() as folder:
        write(log := Path(folder, "activity.log"), format, lines)
        done, size = run(sys.executable, "-m", "benchmarks.logs", "--ingest", log), log.stat().st_size
    read, accepted, processor, wall = json.loads(done.output)
    rates = [f"{read / spent:,.0f}" for spent in (processor, wall)]
    return [format, f"{read:,}", megabytes(size), f"{accepted:,}", *rates, megabytes(done.peak_bytes)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[100_000, 400_000])
    parser.add_argument("--formats", nargs="+", choices=list(_FORMATS), default=list(_FORMATS))
    parser.add_argument("--ingest", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.ingest:
        _ingest(arguments.ingest)
        return
    print_heading("Activity logs", None)
    header = ["Format", "Lines", "File", "Accepted", "Lines a CPU second", "Lines a second", "Peak memory"]
    rows = (_row(format, lines) for format in arguments.formats for lines in arguments.lines)
    print_table("Into an empty workspace.", header, rows)


if __name__ == "__main__":
    main()
