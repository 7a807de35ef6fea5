"""Checks passwords, within limits on guessing, and sets them."""

import math

from studypath.errors import StudypathError
from studypath.platform.accounts import Account, Accounts, add_account, folded
from studypath.platform.errors import Forbidden, NotFound, TooMany
from studypath.platform.identity import Identity
from studypath.platform.limits import Rate, SharedTurns
from studypath.platform.secrets import check_length
from studypath.store.database import Connection

FIRST_ADMINISTRATOR = "admin"

_ADMINISTRATORS = "SELECT seq, password_hash FROM accounts WHERE role = 'admin' AND active ORDER BY seq"
_BY_ADDRESS, _BY_NAME = Rate(100, 10), Rate(30, 120)
_BY_BOTH = Rate(5, 300)
"""The tightest limit is on a name from one address, so that one stranger cannot lock its owner out."""
_SPENT_LINK = "This link has been used, or has expired. Ask your administrator for a new one."


class SigningIn:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts, self._audit = accounts, accounts.audit

    def with_password(self, name: str, password: str, address: str) -> Account:
        account = self._guess(name, password, address)
        if account is None:
            known = self._accounts.named(name)
            self._audit.add(None, "sign_in.fail", account=known and known.number)
            raise StudypathError("The name or the password is wrong.")
        self._audit.add(Identity(account.role, account.name, account.number), "sign_in")
        return account

    def change_password(self, who: Identity, current: str, new: str, address: str) -> Account:
        """It ends all of the account's sessions."""
        if who.account is None:
            raise Forbidden(f"{'This key' if who.key else 'A guest'} has no account, and so no password.")
        check_length(new)
        # In a launch, `who` is named after the platform.
        account = self._guess(self._accounts.get(who.account).name, current, address)
        if account is None:
            raise StudypathError("Your current password is wrong.")
        self._accounts.set_password(account.number, new)
        self._audit.add(who, "password.change")
        return account

    def invited(self, token: str) -> Identity:
        """Whom a one-time link is for. Looking does not use it up, since mail scanners open links too."""
        if who := self._accounts.links.identify(token):
            return who
        raise NotFound(_SPENT_LINK)

    def with_link(self, token: str, password: str | None) -> int:
        """Use up a link, set the password if one is given, and give the account's number."""
        who = self.invited(token)
        if password is not None:
            check_length(password)
        if who.account is None or not self._accounts.links.end(token):
            raise NotFound(_SPENT_LINK)
        if password is not None:
            self._accounts.set_password(who.account, password)
        self._audit.add(who, "sign_in.link")
        return who.account

    def _guess(self, name: str, password: str, address: str) -> Account | None:
        """Turns are taken first and returned on success, so that guesses sent together are counted too."""
        named = folded(name)
        callers = {f"from {address}": _BY_ADDRESS, f"as {named}": _BY_NAME, f"both {address!r} {named}": _BY_BOTH}
        turns = SharedTurns(self._accounts.database, callers)
        if wait := turns.take():
            minutes = math.ceil(wait / 60)
            raise TooMany(f"Too many wrong passwords. Try again in {minutes} minute{'s' * (minutes > 1)}.", wait)
        if account := self._accounts.with_password(name, password):
            turns.give_back()
        return account


def new_link(accounts: Accounts, number: int) -> str:
    """The token of a one-time link. Earlier links to the account stop working."""
    accounts.links.end_all(number)
    return accounts.links.issue(number)


def awaited_administrator(accounts: Accounts) -> Account | None:
    """While no administrator can sign in, the account of the one who is to be first."""
    with accounts.database.connection() as connection:
        administrators = connection.rows(_ADMINISTRATORS)
    if not administrators:
        # Servers that start together must not make one each.
        with accounts.database.transaction(write=True) as connection:
            administrators = connection.rows(_ADMINISTRATORS) or [(_add_administrator(connection), None)]
    return None if any(password for _, password in administrators) else accounts.get(administrators[0][0])


def _add_administrator(connection: Connection) -> int:
    name = FIRST_ADMINISTRATOR
    while connection.rows("SELECT 1 FROM accounts WHERE folded_name = ?", (name,)):
        name += "_"
    return add_account(connection, name, "admin")
