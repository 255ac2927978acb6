from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0009_next_question"),
    ]

    operations = [
        migrations.AddField(
            model_name="outlook",
            name="rough",
            field=models.BooleanField(default=True),
        ),
    ]
