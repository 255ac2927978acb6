from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0005_value_maps"),
    ]

    operations = [
        migrations.AlterField(
            model_name="decision",
            name="mode",
            field=models.CharField(
                choices=[("single", "Single"), ("bulk", "Bulk"), ("imported", "Imported"), ("api", "API")],
                default="single",
                max_length=10,
            ),
        ),
    ]
