from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("counselling", "0007_when_a_webhook_pause_began"),
    ]

    operations = [
        migrations.CreateModel(
            name="HealthProbe",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("written_at", models.DateTimeField()),
            ],
        ),
    ]
