"""The log of what staff do. Call it inside the transaction that does the thing."""

from django.contrib.auth.models import User
from django.db.models import Model

from accounts.database import writing
from accounts.models import ApiKey, AuditEntry

Action = AuditEntry.Action


def record(staff: User | None, action: Action, subject: Model | None = None, count: int | None = None) -> None:
    """Every model's `str()` is an id, so no text reaches the log. No `staff` is the server's command line."""
    about = {"subject_kind": str(subject._meta.verbose_name), "subject": str(subject)} if subject else {}
    key = subject if isinstance(subject, ApiKey) else None
    with writing():
        AuditEntry.objects.create(staff=staff, action=action, count=count, key=key, **about)


def record_renaming(staff: User, account: User, former_name: str) -> None:
    """Earlier entries know the account by its former name."""
    subject = f"{former_name[:70]} to {account.username[:70]}"
    with writing():
        AuditEntry.objects.create(staff=staff, action=Action.RENAMED, subject_kind="user", subject=subject)
