from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0007_comparison_group"),
        ("counselling", "0009_answers_to_handovers"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="session",
            name="tallied",
        ),
        migrations.AddField(
            model_name="episode",
            name="drawn_at_percent",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="episode",
            name="drawn_run_hash",
            field=models.CharField(editable=False, max_length=32, null=True),
        ),
        migrations.AddField(
            model_name="episode",
            name="steps_to_recovery",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="episode",
            name="watched_outcome",
            field=models.CharField(
                blank=True,
                choices=[
                    ("resolved", "resolved"),
                    ("partly_resolved", "partly resolved"),
                    ("still_stuck", "still stuck"),
                    ("escalated_to_human", "escalated to human"),
                    ("abandoned", "abandoned"),
                ],
                max_length=24,
            ),
        ),
        migrations.AddField(
            model_name="episode",
            name="withheld",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="outcomereport",
            name="steps_to_recovery",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="session",
            name="finding",
            field=models.CharField(
                blank=True, help_text="The watchdog's leading one, if of a known kind.", max_length=24
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="withheld",
            field=models.BooleanField(
                default=False, help_text="In the comparison group: no advice, and no transcript."
            ),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(
                condition=models.Q(("drawn_at_percent__isnull", False)),
                fields=["drawn_at_percent", "withheld", "watched_outcome", "steps_to_recovery", "created_at"],
                name="compared",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("leased_until", None)),
                fields=[
                    "playbook",
                    "state",
                    "cause",
                    "outcome",
                    "counsellor",
                    "fallback_reason",
                    "finding",
                    "withheld",
                    "created_at",
                    "input_tokens",
                    "output_tokens",
                    "leased_until",
                ],
                name="tallied",
            ),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=models.UniqueConstraint(fields=("key", "drawn_run_hash"), name="one_draw_per_run"),
        ),
    ]
