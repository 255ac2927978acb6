import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_identities"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        help_text="A hash of the person and their key.", primary_key=True, serialize=False
                    ),
                ),
                ("fingerprint", models.CharField(help_text="A hash of what was asked.", max_length=64)),
                (
                    "write_id",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Under which the write stores what it makes."
                    ),
                ),
                (
                    "status",
                    models.PositiveSmallIntegerField(
                        help_text="Empty while the write is under way.", null=True
                    ),
                ),
                ("content", models.BinaryField(default=b"")),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]
