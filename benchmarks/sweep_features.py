"""What the sweep times: each feature, as it is called through each interface that has it."""

from collections.abc import Callable
from typing import NamedTuple

from studypath import Workspace


class Case(NamedTuple):
    """The arguments of one call. Each call of a cell gets another, so that no answer comes from a cache."""

    learner: str
    lesson: str
    course: str
    concept: str
    name: str
    """The concept's."""
    slip: str
    """That name, mistyped."""
    leaver: str
    """A learner who may be erased."""
    fresh: str
    """A word that the workspace has never seen."""
    folder: str


class Feature(NamedTuple):
    """Commands and requests are formatted with a case. `&&` joins those that are timed together."""

    name: str
    python: Callable[[Workspace, Case], object] | None = None
    command: str | None = None
    rest: str | None = None
    """A method, an address under /api/v1, and a JSON body if it has one."""
    page: str | None = None
    role: str = "learner"


_SPARQL = "SELECT ?name {{ ?earlier sp:before ?concept ; skos:prefLabel ?name . ?concept skos:prefLabel '{name}' }}"
_HIDE = 'PATCH /admin/resource?resource={lesson} {{"visible": false}}'
_RETITLE = 'PATCH /admin/resource?resource={lesson} {{"title": "{fresh}"}}'
_LIST = "GET /recommendations?learner={learner}"


def _query(name: str, text: str) -> Feature:
    def python(school: Workspace, case: Case) -> object:
        return school.query(text.format(**case._asdict()), learner=case.learner)

    address = f"/search?q={text.replace(' ', '+')}"
    return Feature(name, python, f"query '{text}' --learner {{learner}}", f"GET {address}", f"GET {address}")


def _page(name: str, address: str, role: str = "learner", rest: bool = True) -> Feature:
    return Feature(name, rest=f"GET {address}" if rest else None, page=f"GET {address}", role=role)


READING = (
    Feature("List", lambda s, c: s.recommend(c.learner), rest=_LIST),
    Feature("List with reasons", lambda s, c: s.recommend(c.learner).to_dict(), "recommend {learner}",
            _LIST + "&reasons=true", "GET /home"),
    Feature("List of courses", lambda s, c: s.recommend(c.learner, kind="course").to_dict(),
            "recommend {learner} --kind course", _LIST + "&kind=course&reasons=true", "GET /home?kind=course"),
    Feature("Similar", lambda s, c: s.similar(c.lesson).to_dict(), "similar {lesson}",
            "GET /similar?resource={lesson}&reasons=true"),
    Feature("Why not", lambda s, c: s.why_not(c.lesson, c.learner), "recommend {learner} --why-not {lesson}",
            "GET /why-not?resource={lesson}", "GET /why-not?name={lesson}"),
    Feature("Knowledge", lambda s, c: s.knowledge(c.learner).to_dict(), "learner show {learner}", "GET /knowledge"),
    Feature("Path", lambda s, c: s.path(c.name, c.learner).to_dict(), "path {name} --learner {learner}",
            "GET /path?goal={name}", "GET /plan?goal={name}"),
    Feature("Path, mistyped", lambda s, c: s.path(c.slip, c.learner).to_dict(), "path {slip} --learner {learner}",
            "GET /path?goal={slip}", "GET /plan?goal={slip}"),
    Feature("Weeks of a course", lambda s, c: s.path(c.course, c.learner).schedule(3).to_dict(),
            "path {course} --learner {learner} --hours 3", "GET /path?goal={course}&hours=3",
            "GET /plan?goal={course}&show=weeks"),
    Feature("Advice: a turn", lambda s, c: s.advise(c.learner, [c.concept]), None,
            'POST /conversations {{"concepts": ["{concept}"]}}', "POST /advisor"),
    Feature("Advice: two, in words", lambda s, c: s.advise(c.learner).reply(f"I am stuck on {c.slip}"),
            "chat 'I am stuck on {slip}' --learner {learner} --new",
            'POST /conversations {{}} && POST /conversation/reply {{"text": "I am stuck on {slip}"}}'),
    _query("Search", "{name}"),
    _query("Search, mistyped", "{slip}"),
    _query("Question", "what comes before {name}"),
    _query("Filter", "short videos on {name}"),
    Feature("SPARQL", lambda s, c: s.query(sparql=_SPARQL.format(name=c.name)), f'query --sparql "{_SPARQL}"',
            f'POST /sparql {{{{"query": "{_SPARQL}"}}}}'),
    Feature("Own data", lambda s, c: s.rights.export(c.learner).to_dict(), "learner export {learner} --json",
            "GET /personal-data", "GET /my-data"),
    Feature("Lesson", rest="GET /lesson?resource={lesson}", page="GET /resource?resource={lesson}"),
    Feature("Course", rest="GET /lesson?resource={course}", page="GET /resource?resource={course}"),
    _page("Concept", "/concept?id={concept}"),
    _page("Map", "/map"),
    _page("Map of everything", "/map?everything=true"),
    Feature("Catalogue by title", rest="GET /resources?title={name}", page="GET /admin/resources?q={name}",
            role="admin"),
    *(_page(f"Teacher: {name}", f"/teach/{name}?course={{course}}", "teacher")
      for name in ("course", "graph", "concepts", "links", "review", "class", "modules")),
    Feature("Teacher: themes", rest="GET /teach/similarity?course={course}", page="GET /teach/themes?course={course}",
            role="teacher"),
    Feature("Teacher: a learner", rest=_LIST, page="GET /home?learner={learner}", role="teacher"),
    Feature("Admin: overview", rest="GET /admin/overview", page="GET /admin", role="admin"),
    Feature("Admin: models", lambda s, c: s.models.all(), "models", "GET /admin/models", "GET /admin/models", "admin"),
    *(_page(f"Admin: {name}", f"/admin/{name}", "admin") for name in ("users", "resources", "experiments", "audit")),
    _page("Admin: privacy", "/admin/privacy", "admin", rest=False),
    Feature("Graph: show", lambda s, c: s.graph().about(c.concept), "graph show {concept}"),
    Feature("Graph: review", command="graph review"),
    Feature("Graph: analyse", command="graph analyse"),
    Feature("Graph: export", command="graph export --output {folder}/links.csv"),
    Feature("Match", lambda s, c: s.match(c.course), "match {course}"),
    Feature("Evaluate one scorer", lambda s, c: s.evaluate("linear"), "evaluate --model linear"),
    Feature("Backup", lambda s, c: s.backup(f"{c.folder}/{c.fresh}.zip"), "backup {folder}/{fresh}.zip"),
)  # fmt: skip

WRITING = (
    Feature("Record, then a list", lambda s, c: (s.record(c.learner, c.lesson), s.recommend(c.learner)),
            "record {learner} {lesson}", 'POST /events {{"events": [{{"resource": "{lesson}"}}]}} && ' + _LIST,
            "POST /resource/finish?resource={lesson} && GET /home"),
    Feature("Mark", lambda s, c: s.mark(c.learner, c.concept), "learner knows {learner} {concept}",
            'POST /knowledge {{"concept": "{concept}"}}'),
    Feature("Goal, then reasons", lambda s, c: (s.set_goal(c.learner, c.course), s.recommend(c.learner).to_dict()),
            "learner goal {learner} {course} && recommend {learner}",
            'PUT /goal {{"goal": "{course}"}} && ' + _LIST + "&reasons=true", "GET /home"),
    Feature("Retitle, then a search", lambda s, c: (s.edit(c.lesson, title=c.fresh), s.query(c.fresh)),
            "edit {lesson} --title {fresh} && query {fresh}", _RETITLE + " && GET /search?q={fresh}", role="admin"),
    Feature("Retitle, then a path", lambda s, c: (s.edit(c.lesson, title=c.fresh), s.path(c.fresh)),
            rest=_RETITLE + " && GET /path?goal={fresh}", role="admin"),
    Feature("Hide, then a list", lambda s, c: (s.hide(c.lesson), s.recommend(c.learner)),
            "edit {lesson} --hide && recommend {learner}", f"{_HIDE} && {_LIST}", role="admin"),
    Feature("Record, then update", lambda s, c: (s.record(c.learner, c.lesson), s.update()),
            "record {learner} {lesson} && update"),
    Feature("Erase a learner", lambda s, c: s.rights.erase(c.leaver), "learner erase {leaver} --yes",
            'POST /erasures {{"learners": ["{leaver}"]}}', role="admin"),
)  # fmt: skip

EDITING = (
    Feature("Graph edit, then reasons", lambda s, c: (s.graph_editor.add(c.fresh), s.recommend(c.learner).to_dict()),
            "graph add {fresh} && recommend {learner}",
            'POST /teach/edits?course={course} {{"action": "add", "source": "{fresh}"}} && ' + _LIST + "&reasons=true",
            role="admin"),
)  # fmt: skip

PHASES = READING, WRITING, EDITING
"""Every interface ends one before any begins the next, since an edit slows what follows it."""
