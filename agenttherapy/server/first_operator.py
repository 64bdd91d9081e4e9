"""The first start's staff account. Its password goes to a terminal or a private file, never to a log."""

from django.conf import settings

from accounts.database import writing
from accounts.services import staff
from agenttherapy.config.environment import write_private_file

PASSWORD_FILE = "operator-password"


def create(*, on_a_terminal: bool) -> str | None:
    """What to tell the person who started the service, or None if there are accounts already."""
    # One transaction, so that no account is left whose password could not be saved.
    with writing():
        password = staff.create_first_operator()
        if password is None:
            return None
        return staff.sign_in_details(password) if on_a_terminal else _saved(password)


def _saved(password: str) -> str:
    path = settings.DATA_DIR / PASSWORD_FILE
    write_private_file(path, password)
    return (
        "An operator account was made for the portal. Read its password, and then delete the file.\n"
        f"  Name:             {staff.FIRST_OPERATOR}\n"
        f"  Password file:    {path}"
    )
