from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0003_partial_reference"),
    ]

    operations = [
        migrations.AddField(
            model_name="member",
            name="comments_read",
            field=models.DateTimeField(help_text="When the last comment that they read was made.", null=True),
        ),
        migrations.AddField(
            model_name="member",
            name="tables",
            field=models.JSONField(
                default=list, help_text="Those assigned to them, each as schema and identity."
            ),
        ),
    ]
