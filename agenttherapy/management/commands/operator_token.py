from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError

from accounts.refusals import Refusal
from accounts.services import tokens
from agenttherapy.config.environment import PREFIX
from agenttherapy.server.startup import migrated_database


class Command(BaseCommand):
    help = "Prints a new token for the operators' API, once. It has the role of the staff account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--list", action="store_true", dest="listing", help="show the account's live tokens")
        instead.add_argument("--revoke", metavar="START", help="revoke the token that --list shows with this start")

    def handle(self, *args: Any, username: str, listing: bool, revoke: str | None, **options: Any) -> None:
        with migrated_database():
            account = _account(username.strip())
            if listing:
                self._list(account)
            elif revoke is not None:
                self._revoke(account, revoke.strip()[: tokens.PREFIX_LENGTH])
            else:
                self._issue(account)

    def _issue(self, account: User) -> None:
        try:
            self.stdout.write(tokens.issue(account))
        except Refusal as refusal:
            raise CommandError(refusal.message) from None

    def _list(self, account: User) -> None:
        for token in tokens.held_by(account):
            used = f"last used {token.last_used_at:%Y-%m-%d %H:%M} UTC" if token.last_used_at else "never used"
            self.stdout.write(f"{token.prefix}  made {token.created_at:%Y-%m-%d}, {used}")

    def _revoke(self, account: User, prefix: str) -> None:
        if not tokens.revoke(None, tokens.held_by(account).filter(prefix=prefix)):
            raise CommandError(f"{account} has no live token with that start. --list shows them.")
        self.stdout.write(f"Revoked {prefix}.")


def _account(username: str) -> User:
    if account := User.objects.filter(username=username).first():
        return account
    if User.objects.exists():
        raise CommandError(f"There is no staff account named {username}. The admin lists them, under Users.")
    raise CommandError(f"This database has no accounts. Run `serve` once, or set the service's own {PREFIX}DATA_DIR.")
