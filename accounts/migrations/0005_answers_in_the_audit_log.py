from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_overtaken_terms_and_key_trails"),
    ]

    operations = [
        migrations.AlterField(
            model_name="auditentry",
            name="action",
            field=models.CharField(
                choices=[
                    ("signed_in", "Signed in"),
                    ("signed_out", "Signed out"),
                    ("password_changed", "Changed a password"),
                    ("password_reset", "Set a new password for"),
                    ("password_disabled", "Disabled the password of"),
                    ("made_operator", "Gave the Operator role to"),
                    ("made_reviewer", "Gave the Reviewer role to"),
                    ("role_removed", "Took every role from"),
                    ("switched_off", "Switched off"),
                    ("switched_on", "Switched on"),
                    ("unlocked", "Lifted the lock-out of"),
                    ("renamed", "Renamed"),
                    ("added", "Added"),
                    ("changed", "Changed"),
                    ("deleted", "Deleted"),
                    ("reviewed", "Reviewed"),
                    ("exported", "Exported data"),
                    ("erased", "Erased data"),
                    ("handled", "Closed hand-overs"),
                    ("answered", "Answered"),
                    ("resent", "Sent failed webhooks again"),
                    ("published", "Published"),
                    ("withdrawn", "Withdrew"),
                    ("accepted", "Accepted terms for issued keys"),
                    ("approved", "Approved"),
                    ("declined", "Declined"),
                    ("issued", "Issued"),
                    ("replaced", "Replaced"),
                    ("revoked", "Revoked"),
                ],
                max_length=24,
            ),
        ),
    ]
