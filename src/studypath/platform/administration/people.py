"""Accounts and keys, as an administrator changes them."""

from dataclasses import dataclass
from typing import Any

from studypath.platform.accounts import Account, Accounts
from studypath.platform.credentials import Key
from studypath.platform.errors import Conflict
from studypath.platform.identity import Identity
from studypath.platform.signing_in import new_link
from studypath.store import Store

_GRANTED = "SELECT id FROM grants JOIN resources ON resources.seq = resource WHERE account = ? ORDER BY id"


@dataclass(frozen=True)
class User(Account):
    courses: list[str]
    """Those that an administrator gave them."""
    listed_courses: list[str]
    """Further ones, in which the members table lists them as staff."""


class People:
    def __init__(self, store: Store, who: Identity) -> None:
        self._database, self._accounts, self._who = store.database, Accounts(store.database), who

    def get(self, number: int) -> User:
        account = self._accounts.get(number)
        with self._database.connection() as connection:
            granted = [course for (course,) in connection.rows(_GRANTED, (number,))]
        return User(
            **vars(account), courses=granted, listed_courses=sorted(self._accounts.courses(number) - {*granted})
        )

    def invite(self, name: str, role: str, learner: str | None, courses: list[str]) -> tuple[User, str]:
        """The new user, and the token of the link with which they choose a password."""
        account = self._accounts.create(name, role, learner, courses)
        self._note("account.create", account=account.number, role=account.role)
        return self.get(account.number), new_link(self._accounts, account.number)

    def link(self, number: int) -> tuple[User, str]:
        """For a lost invitation or a forgotten password. The old password works until the link is used."""
        if not (user := self.get(number)).active:
            raise Conflict("This account is deactivated, so a link to it would not work. Activate it first.")
        token = new_link(self._accounts, number)
        self._note("account.link", account=number)
        return user, token

    def change(self, number: int, **changes: Any) -> User:
        """Takes the keywords of `Accounts.update`."""
        before = self.get(number)
        if changes.get("active") is False or changes.get("role") not in (None, "admin"):
            self._keep_a_way_in(before)
        self._accounts.update(number, **changes)
        after = self.get(number)
        if changed := [name for name in changes if getattr(before, name) != getattr(after, name)]:
            # Names and learners' ids stay out of the log.
            told = {name: "changed" if name in ("name", "learner") else getattr(after, name) for name in changed}
            self._note("account.update", account=number, **{name.replace("learner", "id"): told[name] for name in told})
        return after

    def remove(self, number: int) -> None:
        self._keep_a_way_in(self.get(number))
        self._accounts.remove(number)
        self._note("account.remove", account=number)

    def create_key(self, name: str, role: str | None, account: int | None) -> tuple[Key, str]:
        key, secret = self._accounts.keys.create(name, role, account)
        self._note("key.create", key=key.number, role=key.role)
        return key, secret

    def revoke_key(self, number: int) -> None:
        self._accounts.keys.revoke(number)
        self._note("key.revoke", key=number)

    def _keep_a_way_in(self, leaving: Account) -> None:
        """`Accounts` keeps one administrator, but that one may be an invitation that nobody ever accepts."""
        if leaving.role == "admin" and leaving.active and leaving.has_password:
            others = [one for one in self._accounts.all(10_000, role="admin") if one.number != leaving.number]
            if not any(one.active and one.has_password for one in others):
                raise Conflict("This is the only administrator who can sign in. Make another one first.")

    def _note(self, action: str, **details: Any) -> None:
        self._accounts.audit.add(self._who, action, **details)
