"""Who may do what in a project. To an outsider a project does not exist."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import wraps
from typing import Any, Literal
from uuid import UUID

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.db import IntegrityError
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone

from matchui.accounts.access import Request, View, open_to_participants
from matchui.accounts.models import User
from matchui.projects import sql
from matchui.projects.models import Member, Project, Role

LATE_ANSWER = timedelta(seconds=5)
Right = Literal["member", "sees_answers", "reviews", "owns"]


@dataclass(frozen=True)
class Access:
    project: Project
    role: str
    setup: dict[str, Any] = field(default_factory=dict)
    """Empty outside a study's task."""
    until: datetime | None = None
    _names: dict[str, str] = field(default_factory=dict)
    member = True

    def ended(self, grace: timedelta) -> bool:
        return self.until is not None and timezone.now() >= self.until + grace

    @property
    def seconds_left(self) -> float | None:
        return (self.until - timezone.now()).total_seconds() if self.until else None

    @property
    def sees_machine(self) -> bool:
        return self.setup.get("suggestions", True)

    @property
    def control(self) -> str:
        return self.setup.get("control", "steps")

    @property
    def feeds(self) -> bool:
        """Whether people are asked if one element feeds another, rather than if the two are the same."""
        return bool(self.project.target) and not self.project.kind

    @property
    def owns(self) -> bool:
        return self.role == Role.OWNER

    @property
    def reviews(self) -> bool:
        return self.role != Role.VIEWER

    @property
    def sees_values(self) -> bool:
        """In a study, the project that the task came from and the coordinator must both allow it."""
        if self.setup and not self.setup.get("values"):
            return False
        return self.owns or not self.project.hide_values

    @property
    def sees_answers(self) -> bool:
        """Reviewers answer independently of each other, unless the owner opens the answers."""
        return self.role != Role.REVIEWER or self.project.open_answers

    def name_of(self, username: str) -> str:
        if username not in self._names:
            self._names[username] = str(User.objects.filter(username=username).first() or username)
        return self._names[username]


class ProjectRequest(Request):
    access: Access


def projects_of(user: User) -> QuerySet[Project]:
    projects = Project.objects.filter(kind=Project.Kind.OPEN)
    return projects if user.is_superuser else projects.filter(members__user=user)


def access_to(project_id: UUID, user: User) -> Access | None:
    """An admin has an owner's rights in every project, unless they are previewing it as a study's task."""
    member = next(iter(sql.instances(Member, sql.MEMBER, project_id.hex, user.pk)), None)
    for project in sql.instances(Project, sql.WITH_ID, project_id.hex):
        if member and (member.setup or not user.is_superuser):
            return Access(project, member.role, member.setup, member.until)
        if user.is_superuser:
            return Access(project, Role.OWNER)
    return None


def needs(
    right: Right, in_task: Literal["", "queue", "browse", "either", "admin"] = ""
) -> Callable[[View], View]:
    """Turns a view's `project_id` into the project, for those who have the right.

    A study's task is frozen, and has only the views that `in_task` opens: to participants by their view,
    or to admins.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: ProjectRequest, project_id: UUID, **arguments: Any) -> HttpResponseBase:
            access = access_to(project_id, request.user)
            if access is None:
                raise Http404
            if access.project.kind and in_task not in (
                (access.setup["view"], "either") if access.setup else ("admin",)
            ):
                raise Http404
            request.access = access
            if not getattr(access, right):
                raise PermissionDenied
            # An answer given just in time may still be on its way.
            if access.ended(grace=LATE_ANSWER if request.method == "POST" else timedelta()):
                home = access.setup["home"]
                return HttpResponse(home, status=410) if request.method == "POST" else redirect(home)
            try:
                return view(request, access.project, **arguments)
            except (IntegrityError, ObjectDoesNotExist):
                if Project.objects.filter(pk=project_id).exists():
                    raise
                raise Http404 from None  # It was deleted meanwhile.

        return open_to_participants(guarded) if in_task not in ("", "admin") else guarded

    return decorate
