from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workbench", "0002_data"),
    ]

    operations = [
        migrations.AddField(
            model_name="datarun",
            name="no_source_column",
            field=models.BooleanField(default=False),
        ),
    ]
