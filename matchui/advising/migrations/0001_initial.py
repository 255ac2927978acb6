import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_identities"),
    ]

    operations = [
        migrations.CreateModel(
            name="ModelServer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=500, verbose_name="address")),
                ("model", models.CharField(max_length=200)),
                (
                    "key_file",
                    models.UUIDField(
                        help_text="Names the file that holds its key, if it has one.", null=True
                    ),
                ),
                (
                    "plain",
                    models.BooleanField(
                        default=False,
                        help_text="For a server or a reasoning model that refuses a JSON schema or a temperature.",
                        verbose_name="send plain requests",
                    ),
                ),
                (
                    "seconds",
                    models.PositiveSmallIntegerField(
                        default=60,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="seconds to wait for a reply",
                    ),
                ),
                (
                    "largest_budget",
                    models.PositiveSmallIntegerField(
                        default=1000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="most questions for one project",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("url", "model"),
                        name="one_model_server",
                        violation_error_message="This is set up already.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ModelUse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("on", models.BooleanField(default=False)),
                (
                    "values",
                    models.BooleanField(
                        default=False,
                        help_text="A few of each column's commonest values, and the values of value maps. Without this, the model is not asked about value maps.",
                        verbose_name="send values from the data",
                    ),
                ),
                (
                    "budget",
                    models.PositiveSmallIntegerField(
                        default=200,
                        help_text="Each is one request.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="most questions",
                    ),
                ),
                ("problem", models.TextField(blank=True, help_text="Why the asking has stopped.")),
                (
                    "trust",
                    models.JSONField(default=dict, help_text="`Trust` on links, as of the last learning."),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.project"
                    ),
                ),
                (
                    "server",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="uses",
                        to="advising.modelserver",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=24)),
                ("source_schema", models.TextField()),
                ("source_element", models.TextField()),
                ("target_schema", models.TextField()),
                ("target_element", models.TextField()),
                ("model", models.CharField(max_length=200)),
                ("kind", models.CharField(max_length=10)),
                ("is_check", models.BooleanField()),
                ("value", models.TextField(blank=True)),
                (
                    "offered",
                    models.JSONField(
                        help_text="Each candidate with the machine's probability, in the order shown."
                    ),
                ),
                ("chosen", models.JSONField(help_text="Empty if the reply could not be used.", null=True)),
                ("confidence", models.FloatField()),
                ("reason", models.TextField(blank=True)),
                ("with_values", models.BooleanField(help_text="If so, the reason may quote one.")),
                ("request", models.TextField(help_text="The body that was sent.")),
                ("digest", models.CharField(max_length=64)),
                ("reply", models.TextField(blank=True)),
                ("tokens", models.PositiveIntegerField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="model_replies",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "digest"], name="advising_mo_project_8004c1_idx")
                ],
            },
        ),
    ]
