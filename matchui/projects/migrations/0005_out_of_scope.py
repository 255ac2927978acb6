from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0004_tables_and_comments_read"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="out_of_scope",
            field=models.JSONField(default=list, help_text="Tables, each as its schema and its identity."),
        ),
    ]
