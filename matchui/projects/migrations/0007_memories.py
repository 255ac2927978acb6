import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0006_file_parts"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="That of the earlier project when it was chosen.", max_length=100
                    ),
                ),
                ("read", models.DateTimeField(null=True)),
                ("problem", models.TextField(blank=True)),
                (
                    "chosen_by",
                    models.ForeignKey(
                        help_text="It is read with their rights.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "earlier",
                    models.ForeignKey(
                        help_text="Empty if it came with an archive.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="remembered_by",
                        to="projects.project",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to="projects.project",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        help_text="For which it was read.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="projects.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredRecollection",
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
                ("kind", models.CharField(max_length=10)),
                ("likeness", models.FloatField()),
                ("was", models.JSONField()),
                ("values", models.JSONField(default=dict, help_text='For "fed": the target of each value.')),
                ("steps", models.JSONField(help_text='For "yes": those of its recipe.', null=True)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recollections",
                        to="projects.memory",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recollections",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
