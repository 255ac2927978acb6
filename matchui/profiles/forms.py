import dataclasses
from typing import Any

from django import forms

from experts.labels import TRAITS, Criteria
from experts.training import neural_available
from matchui.profiles.models import Standards
from matchui.projects.models import Policy
from matchui.review.models import Override


class PolicyForm(forms.Form):
    policy = forms.ChoiceField(choices=Policy.choices)
    traits = forms.MultipleChoiceField(choices=[(trait, trait) for trait in TRAITS], required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("policy") == Policy.FILTER and not self.cleaned_data.get("traits"):
            raise forms.ValidationError("Choose at least one kind of expert.")


class StandardsForm(forms.ModelForm):
    class Meta:
        model = Standards
        fields = [field.name for field in dataclasses.fields(Criteria)]


class TrainingForm(forms.Form):
    people = forms.ChoiceField(choices={"real": "Real people", "simulated": "Simulated people"})
    sub_matchers = forms.ChoiceField(
        label="Also train on parts of each person's work",
        choices={"50": "Of 50 decisions (MExI_50)", "70": "Of 30 to 70 decisions (MExI_70)", "none": "No"},
    )
    estimated = forms.BooleanField(
        required=False,
        label="Also learn from estimated traits",
        help_text="These rest on links that other people settled, so they need no reference, and are less exact.",
    )
    neural = forms.BooleanField(required=False, label="Use the sequence and spatial networks (slower)")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not neural_available():
            self.fields["neural"].disabled = True
            self.fields["neural"].help_text = "These need torch. Install the extra named neural."


class OverrideForm(forms.ModelForm):
    weight = forms.TypedChoiceField(
        choices={
            "": "As MatchUI works it out",
            "0": "Exclude",
            "0.5": "Half",
            "1": "Count, whatever the filter",
            "2": "Double",
        },
        coerce=float,
        empty_value=None,
        required=False,
    )

    class Meta:
        model = Override
        fields = ["weight", "reason"]
        widgets = {"reason": forms.TextInput}


class ImportForm(forms.Form):
    person = forms.CharField(max_length=100, label="A name or code for the person")
    log = forms.FileField(label="OntoBuilder report.log")
    reference = forms.FileField(help_text="Lines of candidate, target and confidence.")
    mouse = forms.FileField(required=False, label="Ghost Mouse recording (.rms)", help_text="Optional.")
