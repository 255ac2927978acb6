import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0002_identities"),
        ("review", "0004_resolve_anew"),
    ]

    operations = [
        migrations.AddField(
            model_name="decision",
            name="source_value",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="decision",
            name="target_value",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="decision",
            name="action",
            field=models.CharField(
                choices=[
                    ("yes", "Same"),
                    ("no", "Different"),
                    ("no_match", "No match"),
                    ("skip", "Skipped"),
                    ("prefer", "Chosen as the source"),
                    ("convert", "Types accepted"),
                    ("recipe", "Conversion chosen"),
                    ("value_yes", "Same value"),
                    ("value_no", "Different value"),
                    ("no_target", "Value with no target"),
                    ("value_skip", "Value skipped"),
                    ("undo", "Undone"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="view",
            field=models.CharField(
                choices=[("queue", "Queue"), ("browse", "Browse"), ("values", "Values")],
                default="queue",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="ColumnValues",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(help_text="The element's id.")),
                ("most", models.PositiveIntegerField(help_text="How many values were asked for.")),
                ("counts", models.JSONField(default=list, help_text="Each value with its number of rows.")),
                (
                    "more",
                    models.BooleanField(
                        default=False, help_text="Whether the column holds more values than these."
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="columns",
                        to="projects.schemaversion",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("version", "key", "most"), name="counted_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="ValueList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("schema", models.TextField()),
                (
                    "element",
                    models.TextField(
                        blank=True, help_text="Its identity. Empty for all columns of the schema."
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("options", "The options that its schema lists"),
                            ("uploaded", "A code list"),
                            ("own", "The values that its own column holds"),
                            ("any", "Any value"),
                        ],
                        max_length=10,
                    ),
                ),
                ("filename", models.TextField(blank=True)),
                (
                    "codes",
                    models.JSONField(default=list, help_text="Each uploaded code with its description."),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="value_lists",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "schema", "element"), name="one_value_list")
                ],
            },
        ),
        migrations.CreateModel(
            name="ValueMap",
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
                (
                    "digest",
                    models.CharField(help_text="A hash of all that it was resolved from.", max_length=64),
                ),
                ("values", models.JSONField(help_text="Each a `ResolvedValue`, commonest first.")),
                (
                    "questions",
                    models.JSONField(
                        help_text="For the queue: each doubtful value's key, text and share of rows."
                    ),
                ),
                ("size", models.PositiveIntegerField(help_text="The number of values.")),
                ("open", models.PositiveIntegerField(help_text="The number of values that are not settled.")),
                ("rows", models.PositiveBigIntegerField()),
                ("open_rows", models.PositiveBigIntegerField()),
                ("more", models.BooleanField(help_text="Whether the column holds rarer values too.")),
                ("problem", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="value_maps",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "key"), name="one_value_map")],
            },
        ),
    ]
