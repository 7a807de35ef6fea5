from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath import StudypathError, Workspace
from studypath.data.records import Member
from studypath.platform.accounts import Accounts
from studypath.platform.errors import Conflict, NotFound
from studypath.platform.limits import Allowance, Rate, SharedTurns
from studypath.platform.signing_in import awaited_administrator, new_link
from tests.schools import CATALOGUE, write_tables

PASSWORD = "cafe\u0301 au lait, twice"


@pytest.fixture
def accounts(tmp_path, database_url):
    members = [Member("T1", "chess", "teacher"), Member("T1", "french")]
    with Workspace(tmp_path / "school", database_url or "") as school:
        school.ingest(write_tables(tmp_path / "tables", **CATALOGUE, members=members))
        yield school.accounts


def test_a_teacher_has_their_staff_rows_and_grants_and_changes_count_at_once(accounts):
    number = accounts.create("Tess", "teacher", "T1", ["algebra"]).number
    session, (_, key) = accounts.sessions.issue(number), accounts.keys.create("script", account=number)
    assert accounts.sessions.identify(session).courses == accounts.keys.identify(key).courses == {"algebra", "chess"}
    accounts.update(number, courses=[])
    assert accounts.sessions.identify(session).courses == {"chess"}
    accounts.update(number, role="learner")
    assert (accounts.keys.identify(key).role, accounts.keys.identify(key).courses) == ("learner", set())
    accounts.update(number, active=False)
    assert accounts.sessions.identify(session) is accounts.keys.identify(key) is None


def test_clashes_are_refused_and_leave_nothing_behind(accounts):
    accounts.create("Ann", "learner")
    admin = accounts.create("Ada", "admin").number
    for error, refused in [
        (Conflict, lambda: accounts.create("ANN", "teacher")),
        (Conflict, lambda: accounts.create("Other", "learner", "Ann")),
        (NotFound, lambda: accounts.create("Other", "teacher", courses="nothing")),
        (StudypathError, lambda: accounts.create("Other", "service")),
        (Conflict, lambda: accounts.update(admin, active=False)),
        (Conflict, lambda: accounts.remove(admin)),
        (NotFound, lambda: accounts.get(2**64)),
    ]:
        with pytest.raises(error):
            refused()
    assert [account.name for account in accounts.all()] == ["Ada", "Ann"]
    assert [account.name for account in accounts.all(search="N", role="learner")] == ["Ann"]


def test_tokens_expire_and_serve_only_their_own_purpose(accounts):
    number = accounts.create("Ann", "learner").number
    assert accounts.sessions.identify(accounts.sessions.issue(number, seconds=-1)) is None
    earlier, link = new_link(accounts, number), new_link(accounts, number)
    assert accounts.sessions.identify(link) is accounts.links.identify(earlier) is None
    assert [accounts.links.end(link) for _ in range(2)] == [True, False]
    key, secret = accounts.keys.create("platform", "service")
    assert accounts.keys.identify(secret).role == "service"
    accounts.keys.revoke(key.number)
    assert accounts.keys.identify(secret) is None


def test_the_audit_log_forgets_a_removed_account_and_never_blames_the_next(accounts):
    number = accounts.create("Ann", "learner").number
    accounts.audit.add(accounts.sessions.identify(accounts.sessions.issue(number)), "goal.set", learner="Ann", times=2)
    accounts.audit.add(None, "other")
    (entry,) = accounts.audit.entries(action="goal.")
    assert (entry.actor, entry.learner, entry.details) == ("Ann", "Ann", {"times": 2})
    accounts.remove(number)
    accounts.create("Bob", "learner")
    assert accounts.audit.entries(action="goal.")[0].actor is None


def test_no_secret_is_stored_and_an_administrator_is_awaited_until_one_can_sign_in(tmp_path):
    with Workspace(tmp_path) as school:
        accounts = school.accounts
        first = awaited_administrator(accounts)
        assert awaited_administrator(accounts) == first
        assert accounts.with_password("admin", "") is None
        accounts.set_password(first.number, PASSWORD)
        assert awaited_administrator(accounts) is None
        assert accounts.with_password("Admin", "caf\u00e9 au lait, twice").number == first.number
        secrets = [PASSWORD, accounts.sessions.issue(first.number), accounts.keys.create("k", "admin")[1]]
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("studypath.db*"))
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in secrets)


@given(st.lists(st.floats(0, 3), max_size=60))
def test_an_allowance_gives_no_more_than_its_burst_and_rate_and_its_waits_are_enough(pauses):
    now, taken = 0.0, 0
    allowance = Allowance(3, 0.5, lambda: now)
    for pause in pauses:
        now += pause
        taken += allowance.take("ann") == 0
    assert min(3, len(pauses)) <= taken <= 3 + 0.5 * now + 1e-9
    wait = allowance.take("ann")
    now += wait + 1e-6
    assert not wait or allowance.take("ann") == 0


def test_tries_that_arrive_together_share_their_turns_and_leave_no_row_once_they_are_regained(store):
    def turns():
        return SharedTurns(store.database, {"ann": Rate(3, 1000), "home": Rate(50, 1000)})

    with ThreadPoolExecutor(8) as pool:
        waits = sorted(pool.map(lambda _: turns().take(), range(16)))
    assert waits[:3] == [0, 0, 0] and all(900 < wait <= 1000 for wait in waits[3:])
    for _ in range(3):
        turns().give_back()
    with store.database.connection() as connection:
        assert connection.rows("SELECT * FROM tickets") == []


def test_servers_that_start_together_await_one_administrator(store):
    accounts = Accounts(store.database)
    with ThreadPoolExecutor(8) as pool:
        awaited = set(pool.map(awaited_administrator, [accounts] * 8))
    assert awaited == set(accounts.all()) and len(awaited) == 1
