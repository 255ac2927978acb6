"""Starting, changing and deleting a project, joining it and leaving it."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from matchui.accounts.models import User
from matchui.projects.changes import changed
from matchui.projects.models import Invitation, Member, Project, Role
from matchui.schemas import InputError


@transaction.atomic
def create_project(project: Project, owner: User) -> Project:
    project.save()
    Member.objects.create(project=project, user=owner, role=Role.OWNER)
    return project


@transaction.atomic
def save_settings(project: Project, fields: Iterable[str]) -> None:
    project.save(update_fields=fields)
    changed(project)


def open_invitations(project: Project) -> QuerySet[Invitation]:
    """An invitation works only while its maker could make it again."""
    owners = project.members.filter(role=Role.OWNER).values("user")
    unused = Invitation.unused().filter(project=project)
    return unused.filter(Q(made_by__is_superuser=True) | Q(made_by__in=owners))


@transaction.atomic
def find_invitation(token: str) -> Invitation | None:
    invitation = Invitation.find(token)
    return invitation and open_invitations(invitation.project).filter(pk=invitation.pk).first()


@transaction.atomic
def accept(token: str, user: User) -> bool:
    """Adds `user`, who may be new, and uses up the link. False if someone was quicker."""
    invitation = find_invitation(token)
    if invitation is None:
        return False
    if user.pk is None:
        user.save()
    Member.objects.create(project=invitation.project, user=user, role=invitation.role)
    invitation.delete()
    return True


@transaction.atomic
def change_role(member: Member, role: Role | None) -> None:
    """With no role the member leaves. Their answers stay."""
    if member.role == Role.OWNER and role != Role.OWNER:
        if not member.project.members.filter(role=Role.OWNER).exclude(pk=member.pk).exists():
            raise InputError("A project needs an owner. Make someone else an owner first.")
        # Otherwise their links would work again if they became an owner again.
        Invitation.objects.filter(project=member.project, made_by=member.user).delete()
    if role is None:
        member.delete()
    else:
        member.role = role
        member.save()
