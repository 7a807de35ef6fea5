"""What is typed or set, through the Python interface that the CLI and the server call too."""

from itertools import pairwise
from pkgutil import resolve_name

from studypath.advisor.moves import WISH, Move, Trait
from studypath.data.records import Link, Resource
from studypath.platform.experiments import Arm
from tests.limits.trials import refusal, trial
from tests.schools import write_tables


def _doubling(times):
    """A query whose one value has two to the power `times` characters."""
    steps = (f"{{ SELECT (CONCAT(?t{n}, ?t{n}) AS ?t{n + 1}) {{" for n in reversed(range(times)))
    return f"SELECT * {{ {''.join(steps)} BIND('a' AS ?t0) {'}}' * times} }}"


def _counting(*counts):
    return " ".join(f"VALUES ?v{at} {{ {' '.join(map(str, range(count)))} }}" for at, count in enumerate(counts))


@trial("A list's `k` outside REST")
def _(bench):
    assert len(bench.school.recommend("new", k=10**30)) == len(bench.school.recommend("new", k=1000)) > 10
    assert bench.school.query("algebra", k=10**30).to_dict() == bench.school.query("algebra", k=1000).to_dict()


@trial("A search text")
def _(bench, most):
    return refusal(bench.school.query, "a" * (most + 1))


@trial("A goal's text")
def _(bench, most):
    return refusal(bench.school.path, "a" * (most + 1))


@trial("A file to search by")
def _(bench, most):
    return refusal(bench.school.query, like=bench.file("a.pdf", size=most * 10**6 + 1))


@trial("A SPARQL query")
def _(bench, most):
    assert refusal(bench.school.query, sparql="ASK " + "{" * (most - 4))
    return refusal(bench.school.query, sparql="ASK {}".ljust(most + 1))


@trial("SPARQL's time")
def _(bench, most):
    return refusal(bench.school.query, sparql=f"SELECT (COUNT(*) AS ?n) {{ {_counting(*[100] * 6)} }}")


@trial("SPARQL's memory beyond the graph's, on Linux")
def _(bench, most):
    return refusal(bench.school.query, sparql=_doubling((most << 20).bit_length()))


@trial("SPARQL's rows")
def _(bench, most):
    answer = bench.school.query(sparql=f"SELECT * {{ {_counting(100, most // 100 + 1)} }}")
    assert (len(answer), answer.truncated) == (most, True)


@trial("SPARQL's answer")
def _(bench, most):
    rows, size = 1000, most // 1000
    for length, truncated in (size - 100, False), (size + 100, True):
        query = f"SELECT ?text {{ {_counting(rows // 10, 10)} BIND('{'a' * length}' AS ?text) }}"
        assert bench.school.query(sparql=query).truncated == truncated


@trial("A reply in chat")
def _(bench, most):
    talk = bench.school.advise()
    assert "too long" in talk.reply("I want chess".ljust(most + 1, "!")).text
    assert not talk.moves
    assert "too long" not in talk.reply("I want chess".ljust(most, "!")).text


@trial("Answers and wishes in a conversation")
def _(bench, most):
    return refusal(bench.school.advise().apply, *[Move(WISH, Trait("kind", "video"))] * (most + 1))


@trial("Offers in a turn")
def _(bench, most):
    return refusal(bench.school.advise, offers=most + 1)


@trial("Boxes in a path's picture")
def _(bench, most):
    ids = [f"step {number}" for number in range(most + 1)]
    links = [Link(earlier, "prerequisite_of", later) for earlier, later in pairwise(ids)]
    bench.school.ingest(
        write_tables(bench.folder / "tables", resources=[Resource(id, "video") for id in ids], links=links)
    )
    return refusal(bench.school.path(ids[-1]).to_svg)


@trial("Pairs of courses to match")
def _(bench, most):
    ids = [f"course {number}" for number in range(int(most**0.5) + 1)]
    links = [Link(id, "teaches", "idea of chess") for id in ids]
    bench.school.ingest(
        write_tables(bench.folder / "tables", resources=[Resource(id, "course") for id in ids], links=links)
    )
    return refusal(bench.school.match, ids, ids)


@trial("Seeds of a study")
def _(bench, most):
    return refusal(bench.school.research.study, seeds=most + 1)


@trial("Trials of a study")
def _(bench, most):
    return refusal(bench.school.research.study, tune=most + 1)


@trial("Arms of an experiment")
def _(bench, most):
    return refusal(bench.school.experiments.start, "Many", [Arm(str(number)) for number in range(most + 1)])


@trial("An experiment's name")
def _(bench, most):
    return refusal(bench.school.experiments.start, "a" * (most + 1), [Arm("a"), Arm("b")])


@trial("An account's name")
def _(bench, most):
    return refusal(bench.school.accounts.create, "a" * (most + 1), "admin")


@trial("A password")
def _(bench, most):
    accounts = bench.school.accounts
    return refusal(accounts.set_password, accounts.create("a", "admin").number, "a" * (most + 1))


@trial("A retention period")
def _(bench, most):
    return refusal(bench.school.rights.retention.set, events=most + 1)


def _compared(constant, unit=1):
    def compare(bench, most):
        assert resolve_name(f"studypath.{constant}") == most * unit

    return compare


trial("The wait for another writer")(_compared("store.database:LOCK_TIMEOUT_SECONDS"))
trial("Drawing a page of a document")(_compared("platform.learning.drawing:_MOST_SECONDS"))
trial("Concepts on a learner's map")(_compared("platform.learning.concepts:MOST_CONCEPTS"))
trial("Rows of the audit log's export")(_compared("platform.administration.audit_export:MOST_ROWS"))
trial("An answer from an LTI platform")(_compared("platform.lti.registering:_MOST_BYTES", 2**20))
trial("An answer from a music service")(_compared("music.alignment.client:_MOST_BYTES", 10**6))
