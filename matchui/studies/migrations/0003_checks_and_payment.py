from decimal import Decimal

import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0002_show_values"),
    ]

    operations = [
        migrations.AddField(
            model_name="condition",
            name="middle_is_no",
            field=models.BooleanField(
                default=False, help_text="The protocol of studies opened with 0.1.0: a slider at 50 is a no."
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="attention",
            field=models.BooleanField(default=False, verbose_name="attention check"),
        ),
        migrations.AddField(
            model_name="participation",
            name="bonus_paid",
            field=models.DecimalField(
                decimal_places=2,
                default=Decimal("0"),
                max_digits=9,
                validators=[django.core.validators.MinValueValidator(0)],
                verbose_name="bonus paid",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="attention_limit",
            field=models.PositiveSmallIntegerField(
                blank=True,
                default=2,
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="failed attention checks that exclude",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="bonus_a_match",
            field=models.DecimalField(
                decimal_places=2,
                default=Decimal("0"),
                help_text="Each wrong yes cancels one.",
                max_digits=9,
                validators=[django.core.validators.MinValueValidator(0)],
                verbose_name="for each true match found",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="bonus_for_finishing",
            field=models.DecimalField(
                decimal_places=2,
                default=Decimal("0"),
                max_digits=9,
                validators=[django.core.validators.MinValueValidator(0)],
                verbose_name="for finishing",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="most_bonus",
            field=models.DecimalField(
                blank=True,
                decimal_places=2,
                max_digits=9,
                null=True,
                validators=[django.core.validators.MinValueValidator(0)],
                verbose_name="at most, for one person",
            ),
        ),
        migrations.AlterField(
            model_name="condition",
            name="control",
            field=models.CharField(
                choices=[
                    ("steps", "Six steps"),
                    ("slider", "Slider, different to same"),
                    ("paper", "MExI's: confidence in a match"),
                ],
                default="steps",
                max_length=10,
                verbose_name="confidence",
            ),
        ),
        migrations.AlterField(
            model_name="participation",
            name="state",
            field=models.CharField(
                choices=[
                    ("active", "Active"),
                    ("finished", "Finished"),
                    ("failed", "Failed the check"),
                    ("withdrawn", "Withdrawn"),
                    ("unfinished", "Did not finish"),
                ],
                default="active",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="quota",
            field=models.PositiveIntegerField(
                default=60,
                help_text="Prolific keeps its own count, so nobody from there is turned away.",
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="participants wanted",
            ),
        ),
    ]
