"""What the rows of a Moodle log mean: those of the Logs report, and those of the table behind it."""

import polars as pl

from studypath.readers.base import LINE, PROBLEM
from studypath.readers.platforms import ids
from studypath.readers.platforms.activity.acts import ANONYMOUS, NO_STUDY, STAFF, TEACH

_FRONT_PAGE = "1"
_MODULE_CONTEXT, _COURSE_CONTEXT = "70", "50"
_STAFF_ROLES = ["1", "2", "3", "4"]
"""Manager, course creator, teacher and non-editing teacher, as every installation numbers them."""
_NUMBERS = ("userid", "courseid", "relateduserid", "realuserid", "objectid", "contextlevel", "contextinstanceid")
_APPOINTED = "appointed"

# Descriptions are English in every interface language. The first pattern that fits decides.
_DESCRIBED = {
    TEACH: r"viewed the (?:live )?log report|viewed the (?:outline activity|grader|participation|course participation) "
    r"report|(?:created|updated|deleted) the '\w+' activity|(?:created|updated|deleted) (?:section number|the course "
    r"with)|has graded the submission|viewed the grading (?:table|form)|viewed the edit page|has previewed|viewed the "
    r"report '\w+' for the quiz",
    _APPOINTED: r"assigned the role with id '[1-4]' to",
    "unenrol": r"' unenrolled the user",
    "enrol": r"' enrolled the user",
    "uncomplete": r"completion state to '0'",
    "complete": r"the completion state|' completed the course",
    "answer": r"has submitted the (?:attempt|submission)|ended the lesson",
    "view": r"viewed|downloaded|has started|launched|printed",
}
_NAMED = {
    TEACH: r"\\report_(?:log|loglive|participation)\\|\\gradereport_grader\\|\\(?:course_(?:module|section)_(?:created|"
    r"updated|deleted)|course_updated|submission_graded|grading_(?:table|form)_viewed|edit_page_viewed|"
    r"attempt_preview_started|activity_report_viewed)$",
    _APPOINTED: r"\\role_assigned$",
    "unenrol": r"\\user_enrolment_deleted$",
    "enrol": r"\\user_enrolment_created$",
    "complete": r"\\(?:course_module_completion_updated|course_completed)$",
    "answer": r"\\(?:attempt_submitted|assessable_submitted|lesson_ended)$",
    "view": r"mod_\w+\\.*_(?:viewed|downloaded|started|launched|printed)$|"
    r"\\(?:course|section|course_information)_viewed$",
}
_FOR_ANOTHER = [_APPOINTED, "enrol", "unenrol", "complete", "uncomplete"]
_LOGGED_IN_AS = r"\S (?:as|als|como|comme|come|com) \S"


def from_report(cells: pl.DataFrame) -> pl.DataFrame:
    """Rows for `acts_batch`, from `time` and `description`, and perhaps `context` and `name`."""
    cells = _with_all(cells, "context", "name")
    text = pl.col("description")
    # A log repeats few sentences, and patterns are slow.
    sentences = cells.select(text.unique()).with_columns(
        action=_first_fitting(text, _DESCRIBED),
        titled=text.str.contains(r"viewed the (?:'\w+' activity|course) with"),
        user=text.str.extract(r"^\s*The user with (?:the )?id '?(-?\d+)"),
        module=text.str.extract(r"course ?module (?:with )?(?:the )?id '?(\d+)"),
    )
    others = pl.when(pl.col("module").is_null() | pl.col("action").is_in(_FOR_ANOTHER)).then(text)
    sentences = sentences.with_columns(
        other=others.str.extract(r".the user with id '(\d+)'"),
        course=others.str.extract(r" the course with id '(\d+)'"),
    )
    rows = cells.join(sentences, on="description", how="left", maintain_order="left")
    # The context of other rows can be a person.
    title = pl.when("titled").then(pl.col("context").str.splitn(": ", 2).struct.field("field_1"))
    # A module's row does not name its course, so none is taken to.
    return _acts(rows, pl.col("name").str.contains(_LOGGED_IN_AS), title=title)


def from_table(cells: pl.DataFrame) -> pl.DataFrame:
    """The same from the columns of `logstore_standard_log`."""
    cells = _with_all(cells, "courseid", "relateduserid", "realuserid", "objectid", "other")
    cells = cells.with_columns(*(_whole_number(cells[name]) for name in _NUMBERS), _ungrouped(cells["time"]))
    unsound = pl.any_horizontal(pl.col("userid", "contextlevel", "contextinstanceid").is_null())
    problem = pl.when(unsound).then(pl.lit("userid, contextlevel and contextinstanceid must be numbers"))
    cells = cells.with_columns(pl.coalesce(PROBLEM, problem))
    names = cells.select(pl.col("eventname").unique())
    names = names.with_columns(action=_first_fitting(pl.col("eventname").str.strip_chars(), _NAMED))
    action, level = pl.col("action"), pl.col("contextlevel")
    state = pl.when(action == "complete").then("other").str.extract(r"completionstate\W+(?:i:|s:1:\W+)?(\d)")
    rows = cells.join(names, on="eventname", how="left", maintain_order="left").with_columns(
        action=pl.when(state == "0")
        .then(pl.lit("uncomplete"))
        .when(state == "3")  # Finished, but failed
        .then(pl.lit("answer"))
        .when((action != _APPOINTED) | pl.col("objectid").is_in(_STAFF_ROLES))
        .then(action),
        user=pl.col("userid"),
        other=pl.col("relateduserid"),
        module=pl.when(level == _MODULE_CONTEXT).then(pl.col("contextinstanceid")),
        course=pl.coalesce(pl.col("courseid"), pl.when(level == _COURSE_CONTEXT).then(pl.col("contextinstanceid"))),
    )
    course = pl.when(~pl.col("course").is_in(["0", _FRONT_PAGE])).then(_id("course", pl.col("course")))
    return _acts(rows, pl.col("realuserid").cast(pl.Int64, strict=False) > 0, course=course)


def _acts(rows: pl.DataFrame, in_disguise: pl.Expr, **more: pl.Expr) -> pl.DataFrame:
    action, course = pl.col("action"), pl.col("course")
    rows = rows.with_columns(
        user=pl.when(action.is_in(_FOR_ANOTHER)).then(pl.coalesce("other", "user")).otherwise("user"),
        action=action.replace(_APPOINTED, TEACH),
        resource=pl.coalesce(
            _id("cm", pl.col("module")), pl.when(~course.is_in(["0", _FRONT_PAGE])).then(_id("course", course))
        ),
    )
    reason = (
        pl.when(action.is_null())
        .then(pl.lit(NO_STUDY))
        .when(pl.col("user").cast(pl.Int64, strict=False).fill_null(0) <= 0)
        .then(pl.lit(ANONYMOUS))
        .when(in_disguise)
        .then(pl.lit(STAFF))
        .when((action != TEACH) & pl.col("resource").is_null())
        .then(pl.lit(NO_STUDY))
    )
    time = pl.col("time").str.strip_chars().fill_null("")
    return rows.select(
        LINE, PROBLEM, time, "action", "resource", learner=_id("user", pl.col("user")), reason=reason, **more
    )


def _whole_number(cells: pl.Series) -> pl.Series:
    return _ungrouped(cells).cast(pl.Int64, strict=False).cast(pl.String)


def _ungrouped(cells: pl.Series) -> pl.Series:
    """A spreadsheet may have grouped the digits, or pandas added a decimal."""
    if not cells.str.contains(r"[^0-9\\N]").any():
        return cells
    text = pl.lit(cells).str.strip_chars().str.replace(r"^(\d+)[.,]00?$", "$1")
    plain = pl.when(text.str.contains(r"^\d{1,3}(\D\d{3})+$")).then(text.str.replace_all(r"\D", "")).otherwise(text)
    return pl.select(plain.alias(cells.name)).to_series()


def _first_fitting(text: pl.Expr, patterns: dict[str, str]) -> pl.Expr:
    return pl.coalesce(pl.when(text.str.contains(pattern)).then(pl.lit(name)) for name, pattern in patterns.items())


def _id(kind: str, number: pl.Expr) -> pl.Expr:
    return pl.lit(ids.moodle(kind, "")) + number


def _with_all(cells: pl.DataFrame, *optional: str) -> pl.DataFrame:
    return cells.with_columns(pl.lit(None, pl.String).alias(name) for name in optional if name not in cells)
