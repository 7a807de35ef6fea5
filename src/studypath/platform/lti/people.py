"""Which account and learner a launch stands for. The first match stands, and no learner is matched to two people."""

from studypath.platform.accounts import add_account
from studypath.platform.errors import Forbidden
from studypath.platform.lti.claimed import OWN_PREFIX, Claim, is_foreign, learner_claims, own_id
from studypath.platform.lti.messages import Launch
from studypath.platform.lti.platforms import Platform
from studypath.platform.secrets import digest, new_token
from studypath.store import aliases
from studypath.store.database import Connection
from studypath.store.suppressions import LAUNCH, LEARNER, Suppressions
from studypath.store.transaction import Transaction

_KNOWN = """
    SELECT accounts.seq, active, learners.id FROM lti_identities
    LEFT JOIN accounts ON accounts.seq = account AND name IS NOT NULL
    LEFT JOIN learners ON learners.seq = coalesce(accounts.learner, lti_identities.learner)
    WHERE site = ? AND subject = ?
"""
_KEEP = "INSERT INTO lti_identities VALUES (?, ?, ?, ?, ?)"
# An account that an administrator has taken up keeps its role.
_BECOMES_LEARNER = """
    UPDATE accounts SET role = 'learner' WHERE seq = ? AND role = 'teacher' AND password_hash IS NULL
    AND NOT EXISTS (SELECT 1 FROM grants WHERE account = accounts.seq)
"""
_STOPPED = "Your studypath account has been switched off."
_DOUBTED = "Open studypath once from the course's menu, so that it can tell who you are. Then this link will work."


def was_erased(connection: Connection, platform: Platform, launch: Launch) -> bool:
    """Whether the launch is that of an erased learner, by the platform's id for them or by any that it claims."""
    suppressions, person = Suppressions(connection), launch.person or ""
    ids = [own_id(platform, person), *(claim.id for claim in learner_claims(platform, launch))]
    return bool(suppressions.barred(LAUNCH, [_subject(platform, person)]) or suppressions.barred(LEARNER, ids))


def _subject(platform: Platform, person: str) -> str:
    return digest(f"{platform.site} {person}")


def person_of(transaction: Transaction, platform: Platform, launch: Launch, learns: bool) -> tuple[int, str | None]:
    """A teacher's launch names no learner, so a teacher cannot make a link through which to become one."""
    connection, person = transaction.connection, launch.person or ""
    key = platform.site, _subject(platform, person)
    account, active, learner = next(iter(connection.rows(_KNOWN, key)), (None, None, None))
    if account and not active:
        raise Forbidden(_STOPPED)
    if learns and (learner is None or learner.startswith(OWN_PREFIX)):
        claims = learner_claims(platform, launch)
        learner = _matched(transaction, platform, claims, learner) or own_id(platform, person)
    number = None if learner is None else transaction.numbers("learners", [learner])[learner]
    account = _account(transaction, account, number)
    connection.rows("DELETE FROM lti_identities WHERE (site = ? AND subject = ?) OR learner = ?", (*key, number))
    connection.rows(_KEEP, (connection.next_number("lti_identities"), *key, account, number))
    return account, connection.value("SELECT id FROM learners WHERE seq = ?", (number,)) if learns else None


def _matched(transaction: Transaction, platform: Platform, claims: list[Claim], former: str | None) -> str | None:
    """A learner who is here already comes first. Other ids become aliases, so that later imports find them too.

    A doubtful claim joins nothing, since it could give a student a classmate's history, present or yet to be imported.
    """
    connection = transaction.connection
    found = {claim: _stored(connection, claim.id) for claim in claims}
    known = {
        claim: id for claim, id in found.items() if id and not is_foreign(platform, id) and _is_free(connection, id)
    }
    new = [claim for claim, id in found.items() if id is None and not claim.doubtful]
    learner = next((id for claim, id in known.items() if not claim.doubtful), None)
    if known and learner is None and platform.family == "canvas":
        raise Forbidden(_DOUBTED)
    if (learner := learner or next((claim.id for claim in new), None)) is None:
        return former
    if former and aliases.add(transaction, "learners", [(learner, former)]) == [aliases.Joined.TAKEN]:
        return former
    aliases.add(transaction, "learners", [(learner, claim.id) for claim in new])
    return learner


def _stored(connection: Connection, id: str) -> str | None:
    return connection.value(f"SELECT max(id) FROM learners WHERE seq = {aliases.LEARNER_NUMBER}", (id,))


def _is_free(connection: Connection, learner: str) -> bool:
    return not connection.rows(f"SELECT 1 FROM lti_identities WHERE learner = {aliases.LEARNER_NUMBER}", (learner,))


def _account(transaction: Transaction, account: int | None, learner: int | None) -> int:
    """The learner's own, if they have one. Its role is never the session's."""
    connection = transaction.connection
    if found := connection.rows("SELECT seq, active FROM accounts WHERE learner = ?", (learner,)):
        if not found[0][1]:
            raise Forbidden(_STOPPED)
        return found[0][0]
    account = account or add_account(connection, f"lti-{digest(new_token())[:12]}", "teacher")
    if learner is not None:
        connection.rows("UPDATE accounts SET learner = ? WHERE seq = ?", (learner, account))
        connection.rows(_BECOMES_LEARNER, (account,))
    return account
