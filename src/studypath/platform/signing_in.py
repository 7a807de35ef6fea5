"""Checks passwords, within limits on guessing, and sets them."""

import math
from collections.abc import Hashable

from studypath.errors import StudypathError
from studypath.platform.accounts import Account, Accounts, folded
from studypath.platform.errors import Forbidden, NotFound, TooMany
from studypath.platform.identity import Identity
from studypath.platform.limits import Allowance
from studypath.platform.secrets import check_length, digest

FIRST_ADMINISTRATOR = "admin"

_SPENT_LINK = "This link has been used, or has expired. Ask your administrator for a new one."


class SigningIn:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts, self._audit = accounts, accounts.audit
        # The tightest limit is on a name from one address, so that one stranger cannot lock its owner out.
        self._by_both = Allowance(5, 1 / 300)
        self._by_name = Allowance(30, 1 / 120)
        self._by_address = Allowance(100, 1 / 10)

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
            raise Forbidden("This key has no account, and so no password.")
        check_length(new)
        account = self._guess(who.name, current, address)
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
        named = digest(folded(name))
        taken: list[tuple[Allowance, Hashable]] = []
        account, wait = None, 0.0
        for limit in (self._by_address, address), (self._by_both, (named, address)), (self._by_name, named):
            if wait := limit[0].take(limit[1]):
                break
            taken.append(limit)
        else:
            account = self._accounts.with_password(name, password)
        for allowance, caller in taken if account or wait else ():
            allowance.give_back(caller)
        if wait:
            minutes = math.ceil(wait / 60)
            raise TooMany(f"Too many wrong passwords. Try again in {minutes} minute{'s' * (minutes > 1)}.", wait)
        return account


def new_link(accounts: Accounts, number: int) -> str:
    """The token of a one-time link. Earlier links to the account stop working."""
    accounts.links.end_all(number)
    return accounts.links.issue(number)


def awaited_administrator(accounts: Accounts) -> Account | None:
    """While no administrator can sign in, the account of the one who is to be first."""
    administrators = [account for account in accounts.all(10_000, role="admin") if account.active]
    if any(account.has_password for account in administrators):
        return None
    if administrators:
        return min(administrators, key=lambda account: account.number)
    name = FIRST_ADMINISTRATOR
    while accounts.named(name):
        name += "_"
    return accounts.create(name, "admin")
