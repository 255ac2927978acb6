import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Write",
            fields=[
                (
                    "page",
                    models.CharField(
                        help_text="A hash of the id that it carried.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="A hash of what was sent, keyed by that id.", max_length=64),
                ),
                (
                    "reply",
                    models.BinaryField(
                        help_text="Encrypted with that id. Empty while it is being done.", null=True
                    ),
                ),
                ("time", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
    ]
