from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0008_routes_and_manner"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="next_key",
            field=models.CharField(
                blank=True, help_text="The one that waits in their browser.", max_length=24
            ),
        ),
    ]
