from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0008_no_pieces"),
    ]

    operations = [
        migrations.AddField(
            model_name="storedlink",
            name="turned_down",
            field=models.BooleanField(default=False),
        ),
    ]
