"""Starting, changing and deleting projects."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from matchui.accounts.access import Request
from matchui.projects.access import ProjectRequest, needs
from matchui.projects.erasing import delete_project
from matchui.projects.forms import NewProjectForm, SettingsForm
from matchui.projects.membership import create_project, save_settings
from matchui.projects.models import Project
from matchui.projects.views.schemas import UPLOADS, add_uploads


def new(request: Request) -> HttpResponse:
    """With its files read, the next step is to choose the target."""
    form = NewProjectForm(request.POST or None, request.FILES or None)
    if not form.is_valid():
        return render(request, "projects/new.html", {"form": form} | UPLOADS)
    project = create_project(form.instance, request.user)
    all_read = add_uploads(request, project)
    return redirect("match" if all_read and project.schemas.count() > 1 else "schemas", project.pk)


@needs("owns")
def settings(request: ProjectRequest, project: Project) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=Project.objects.get(pk=project.pk))
    if not form.is_valid():
        return render(request, "projects/settings.html", {"form": form})
    save_settings(form.instance, form.Meta.fields)
    messages.success(request, "The settings are saved.")
    return redirect("settings", project.pk)


@needs("owns")
@require_POST
def delete(request: ProjectRequest, project: Project) -> HttpResponse:
    if request.POST.get("confirm", "").strip() != project.name:
        messages.error(request, "Nothing was deleted: what you typed is not the project's name.")
        return redirect("settings", project.pk)
    delete_project(project)
    messages.success(request, f"{project} is deleted.")
    return redirect("projects")
