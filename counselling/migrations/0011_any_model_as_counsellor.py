from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("counselling", "0010_comparison_group"),
    ]

    operations = [
        migrations.AlterField(
            model_name="session",
            name="counsellor",
            field=models.CharField(
                blank=True, choices=[("builtin", "builtin"), ("claude", "claude"), ("model", "model")], max_length=8
            ),
        ),
    ]
