from typing import Any

from django.db import migrations, models


def copy_failure_hashes(apps: Any, schema_editor: Any) -> None:
    session = apps.get_model("counselling", "Session").objects.filter(pk=models.OuterRef("session"))
    filed_by_a_session = apps.get_model("counselling", "Handover").objects.exclude(session=None)
    filed_by_a_session.update(failure_hash=models.Subquery(session.values("failure_hash")))


class Migration(migrations.Migration):
    dependencies = [
        ("counselling", "0008_health_probe"),
    ]

    operations = [
        migrations.AddField(
            model_name="handover",
            name="answer",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="handover",
            name="answered_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="handover",
            name="failure_hash",
            field=models.CharField(blank=True, editable=False, max_length=32),
        ),
        migrations.RunPython(copy_failure_hashes, migrations.RunPython.noop),
    ]
