"""Fills both search columns anew, with the mask of the version that runs this."""

from itertools import groupby
from typing import Any

from django.db import migrations

from counselling.services.review import search_columns

BATCH_SIZE = 200


def fill_anew(apps: Any, schema_editor: Any) -> None:
    episodes = apps.get_model("counselling", "Episode").objects.order_by("pk").values_list("pk", flat=True)
    transcripts = apps.get_model("counselling", "Transcript").objects
    ids = list(episodes[:BATCH_SIZE])
    while ids:
        found = transcripts.filter(session__episode__in=ids).select_related("session__key", "session__episode")
        batch = list(found.order_by("session__episode", "session__number"))
        for _, group in groupby(batch, lambda transcript: transcript.session.episode_id):
            of_episode = list(group)
            search_columns.fill(of_episode[0].session, of_episode)
        transcripts.bulk_update(batch, ["masked_text", "unmasked_text"])
        ids = list(episodes.filter(pk__gt=ids[-1])[:BATCH_SIZE])


class Migration(migrations.Migration):
    dependencies = [("counselling", "0005_seal_hashes")]
    operations = [migrations.RunPython(fill_anew, migrations.RunPython.noop)]
