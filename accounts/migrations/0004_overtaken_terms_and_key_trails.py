from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.utils import timezone


def withdraw_overtaken_terms(apps: Any, schema_editor: Any) -> None:
    """A version that still waits for its date would undo any that took effect after it was scheduled."""
    versions, entries = apps.get_model("accounts.TermsVersion").objects, apps.get_model("accounts.AuditEntry").objects
    now = timezone.now()
    for waiting in versions.filter(effective_at__gt=now):
        scheduled = entries.filter(action="published", subject=waiting.version).last()
        if scheduled and versions.filter(effective_at__range=(scheduled.created_at, now)).exists():
            versions.filter(pk=waiting.pk).update(effective_at=None, withdrawn_at=now)


def link_entries_to_keys(apps: Any, schema_editor: Any) -> None:
    named = apps.get_model("accounts.ApiKey").objects.filter(prefix=OuterRef("subject"))
    apps.get_model("accounts.AuditEntry").objects.filter(subject_kind="key").update(
        key=Subquery(named.values("pk")[:1])
    )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_withdrawn_terms_and_audit_trail")]

    operations = [
        migrations.RunPython(withdraw_overtaken_terms, migrations.RunPython.noop),
        migrations.RunPython(link_entries_to_keys, migrations.RunPython.noop),
    ]
