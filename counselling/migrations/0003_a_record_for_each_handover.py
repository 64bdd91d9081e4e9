import uuid
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def describe_stored_handovers(apps: Any, schema_editor: Any) -> None:
    """One that stood for a whole episode is as urgent as the gravest thing that the episode handed over."""
    handovers = apps.get_model("counselling", "Handover").objects
    escalated = apps.get_model("counselling", "Session").objects.filter(escalate_now=True)
    named = [handovers.model(pk=pk, public_id=uuid.uuid4()) for pk in handovers.values_list("pk", flat=True)]
    handovers.bulk_update(named, ["public_id"], batch_size=200)
    for state, urgency in (("panicking", "irreversible_step"), ("out_of_depth", "person_at_risk")):
        handovers.filter(episode__in=escalated.filter(state=state).values("episode")).update(urgency=urgency)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints([handovers.model._meta.db_table])


def keep_the_hours_count(apps: Any, schema_editor: Any) -> None:
    if latest := apps.get_model("counselling", "WebhookBudget").objects.order_by("hour").last():
        apps.get_model("counselling", "WebhookAllowance").objects.create(
            hour=latest.hour, name="ordinary", messages=latest.messages
        )


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("counselling", "0002_index_for_exports"),
    ]

    operations = [
        migrations.CreateModel(
            name="WebhookAllowance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("hour", models.DateTimeField()),
                ("name", models.CharField(max_length=32)),
                ("messages", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="WebhookPause",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("until", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="handover",
            name="public_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="handover",
            name="session",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="handover",
                to="counselling.session",
            ),
        ),
        migrations.AddField(
            model_name="handover",
            name="urgency",
            field=models.CharField(
                blank=True,
                choices=[("person_at_risk", "a person at risk"), ("irreversible_step", "an irreversible step")],
                max_length=24,
            ),
        ),
        migrations.AddField(
            model_name="handover",
            name="words_hash",
            field=models.CharField(blank=True, editable=False, max_length=32),
        ),
        migrations.AlterField(
            model_name="handover",
            name="episode",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="handovers", to="counselling.episode"
            ),
        ),
        migrations.AddIndex(
            model_name="handover",
            index=models.Index(fields=["key", "created_at"], name="handovers_of_key"),
        ),
        migrations.AddConstraint(
            model_name="webhookallowance",
            constraint=models.UniqueConstraint(fields=("hour", "name"), name="one_allowance_per_hour"),
        ),
        migrations.RunPython(describe_stored_handovers),
        migrations.RunPython(keep_the_hours_count),
        migrations.AlterField(
            model_name="handover",
            name="public_id",
            field=models.UUIDField(default=uuid.uuid4, editable=False, unique=True),
        ),
        migrations.DeleteModel(
            name="WebhookBudget",
        ),
    ]
