"""What the review page sends."""

from typing import Any

from django import forms
from django.core import signing
from django.db.models import Q

from matchui.accounts.models import User
from matchui.matching import Pair
from matchui.projects.models import Project
from matchui.projects.schemas import catalogue
from matchui.projects.sql import rows
from matchui.review import log, sql
from matchui.review.asking.question import Ticket, read_ticket
from matchui.review.models import ANSWERS, VERDICTS, Action, Decision

YEAR_SECONDS = 366 * 24 * 60 * 60
OUTDATED = "outdated"


class TicketForm(forms.Form):
    """Names the question that the page showed."""

    ticket = forms.CharField()

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.project = project

    def clean_ticket(self) -> Ticket:
        try:
            return read_ticket(self.project, self.cleaned_data["ticket"])
        except signing.BadSignature as error:
            raise forms.ValidationError("This question is not from this project.") from error

    @property
    def asked(self) -> Pair:
        return self.cleaned_data["ticket"].pair

    def chosen_pair(self) -> Pair:
        if pair := catalogue.filled(self.project, self.asked.onto(""), self.cleaned_data["candidate"]):
            return pair
        raise forms.ValidationError("Choose a candidate first. If you did, it has just left the project.")


class SearchForm(TicketForm):
    q = forms.CharField(required=False, max_length=200)


class CommentForm(TicketForm):
    client_id = forms.UUIDField(required=False)
    text = forms.CharField(max_length=2000)
    candidate = forms.IntegerField(required=False, min_value=0, max_value=2**62)

    def clean(self) -> None:
        if not self.errors:
            self.pair = self.asked if self.cleaned_data["candidate"] is None else self.chosen_pair()


class DecisionForm(TicketForm):
    client_id = forms.UUIDField()
    action = forms.ChoiceField(choices=[(action, action) for action in (*ANSWERS, Action.SKIP, Action.UNDO)])
    confidence = forms.FloatField(required=False, min_value=0.5, max_value=1)
    candidate = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    relation = forms.ChoiceField(required=False, choices=Decision.Relation.choices)
    undoes = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    client_time = forms.DateTimeField()
    seconds = forms.FloatField(min_value=0, max_value=YEAR_SECONDS)
    hidden_seconds = forms.FloatField(min_value=0, max_value=YEAR_SECONDS)
    device = forms.ChoiceField(choices=Decision.Device.choices)
    seen = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    """The revision of the project when the page got its cards."""
    after = forms.UUIDField(required=False)
    """The id of the page's own last step, which cards that were kept ready are older than."""

    def __init__(self, data: Any, project: Project, reviewer: User, control: str = "") -> None:
        """`control` is that of a study's condition. The MExI paper's has confidences down to 0."""
        super().__init__(data, project)
        self.reviewer, self.control = reviewer, control
        if control == "paper":
            self.fields["confidence"] = forms.FloatField(required=False, min_value=0, max_value=1)
        # With the queue empty there is no question, but the last answer can still be undone.
        self.fields["ticket"].disabled = self.fields["candidate"].disabled = data.get("action") == Action.UNDO
        self.fields["ticket"].required = not self.fields["ticket"].disabled

    def clean_ticket(self) -> Any:
        return super().clean_ticket() if self.fields["ticket"].required else None

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        given = {name: data[name] for name in ("client_time", "seconds", "hidden_seconds", "device")}
        given["mode"] = Decision.Mode.SINGLE
        if data["action"] == Action.UNDO:
            if self._steps_elsewhere():
                message = "Your last step has changed in another tab. This page now shows it."
                raise forms.ValidationError(message, OUTDATED)
            self.decisions = self._undos(given)
        else:
            self.decisions = [self._answer(given)]
            schema, element = self.decisions[0].source_schema, self.decisions[0].source_element
            on_it = Q(source_schema=schema, source_element=element) | Q(
                target_schema=schema, target_element=element
            )
            if self._steps_elsewhere(on_it):
                raise forms.ValidationError("You have answered elsewhere since this was shown.", OUTDATED)
        self.decision = self.decisions[0]

    def _steps_elsewhere(self, *bearing: Q) -> bool:
        """Whether the reviewer has taken such steps in another tab. A retry of what is stored is never too late."""
        data = self.cleaned_data
        who, own = (self.project.pk.hex, self.reviewer.pk), (data["after"] or data["client_id"]).hex
        if data["seen"] is None or not rows(sql.OTHER_STEP_SINCE, *who, data["seen"], own):
            return False
        since = self.project.decisions.filter(reviewer=self.reviewer, revision__gt=data["seen"])
        elsewhere = since.filter(*bearing).exclude(client_id=data["after"])
        return elsewhere.exists() and not since.filter(client_id=data["client_id"]).exists()

    def _undos(self, given: dict[str, Any]) -> list[Decision]:
        own = self.project.decisions.filter(reviewer=self.reviewer, ruling=False).exclude(action=Action.UNDO)
        undone = own.filter(pk=self.cleaned_data["undoes"]).first()
        if undone is None:
            raise forms.ValidationError("There is nothing of yours to undo.")
        if undone.batch:
            return log.undos(self.project, own.filter(batch=undone.batch).defer("shown").order_by("pk"))
        return log.undos(self.project, [undone], **given)

    def _answer(self, given: dict[str, Any]) -> Decision:
        data, asked, project = self.cleaned_data, self.asked, self.project
        action, shown = data["action"], dict(data["ticket"].shown)
        pair = asked if action == Action.SKIP else asked.onto("")
        if not project.lineage.holds(asked.onto("")):
            raise forms.ValidationError("This element has just been removed. Reload the page.")
        if action in VERDICTS:
            if data["confidence"] is None:
                raise forms.ValidationError("An answer needs its confidence.")
            pair = self.chosen_pair()
            given |= {
                "confidence": data["confidence"],
                "relation": data["relation"] if action == Action.YES else "",
            }
        elif action == Action.SKIP and self.control == "slider" and data["confidence"] == 0.5:
            pair, given["confidence"] = self.chosen_pair(), 0.5  # "Cannot tell"
        view = Decision.View.BROWSE if asked.is_slot else Decision.View.QUEUE
        key, version = project.key_of(pair if asked.is_slot else asked), shown.pop("version", 0)
        return log.decision(
            project, pair, action, shown=shown, seen_version=version, view=view, asked=key, **given
        )
