import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("counselling", "0006_search_columns_by_episode"),
    ]

    operations = [
        migrations.AddField(
            model_name="webhookpause",
            name="since",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]
