"""Projects and their settings."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from ninja import Query
from pydantic import Field, StringConstraints

from matchui.api.access import ApiRequest
from matchui.api.routing import Routes
from matchui.api.shapes import STORABLE, Given, Job, Sent
from matchui.projects import erasing, membership, models
from matchui.projects.access import Access, projects_of
from matchui.projects.matching import runs
from matchui.review.mapping import summary
from matchui.schemas import InputError

route = Routes("Projects")
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=r"\S"), STORABLE
]
Description = Annotated[str, Field(max_length=2000), STORABLE]


class NewProject(Sent):
    name: Name
    description: Description = ""


class Settings(Sent):
    name: Name | None = None
    description: Description | None = None
    answers_needed: Annotated[int, Field(ge=0, le=7)] | None = None
    """For each question. With 0, someone else is asked only while doubt remains."""
    check_every: Literal[0, 3, 5, 10, 20] | None = None
    """One question in so many is one that the reference can judge."""
    reference_partial: bool | None = None
    """The reference lacks true links, so a pair is wrong only if it gives both elements other partners."""
    strict: bool | None = None
    """The machine links an element to one element of each other schema at most."""
    open_answers: bool | None = None
    """Reviewers may see each other's answers."""
    hide_values: bool | None = None
    """Only owners see the sources' values."""


class ListedProject(Given):
    id: UUID
    name: str
    description: str
    target: str
    """The schema that the others map onto. It is empty for all with all."""
    created: datetime


class Project(ListedProject):
    role: str
    """Yours."""
    url: str
    """Its page."""
    answers_needed: int
    check_every: int
    reference_partial: bool
    strict: bool
    open_answers: bool
    hide_values: bool
    revision: int
    """It rises with all that can change the mapping."""
    learned_revision: int
    """The revision that the links show."""
    links: dict[str, int]
    """How many there are in each `state`."""
    match: Job | None
    """The latest."""


def _described(request: ApiRequest, project: models.Project) -> dict[str, Any]:
    run = runs.latest_run(project)
    return vars(project) | {
        "role": request.access.role,
        "url": request.build_absolute_uri(project.get_absolute_url()),
        "links": summary.totals(project),
        "match": run and run.job,
    }


@route("GET /projects", reply=list[ListedProject], any_token=True)
def list_projects(request: ApiRequest) -> Any:
    """Those that the token reaches, the newest first."""
    found = projects_of(request.user).order_by("-created")
    return list(found.filter(pk=request.auth.project_id) if request.auth.project_id else found)


@route("POST /projects", reply=Project, status=201)
def create_project(request: ApiRequest, body: NewProject) -> Any:
    """You become its owner."""
    project = projects_of(request.user).filter(pk=request.write_id).first()
    if project is None:
        project = membership.create_project(
            models.Project(request.write_id, **body.model_dump()), request.user
        )
    request.access = Access(project, models.Role.OWNER)
    return _described(request, project)


@route("GET ", "member", reply=Project)
def get_project(request: ApiRequest, project: models.Project) -> Any:
    """Its settings, and how far the work has come."""
    return _described(request, project)


@route("PATCH ", "owns", reply=Project)
def change_settings(request: ApiRequest, project: models.Project, body: Settings) -> Any:
    """What you leave out stays as it is."""
    settings = body.model_dump(exclude_none=True)
    vars(project).update(settings)
    membership.save_settings(project, settings)
    return _described(request, project)


@route("DELETE ", "owns")
def delete_project(
    request: ApiRequest,
    project: models.Project,
    confirm: Annotated[str, Query(description="The project's name.")],
) -> None:
    """With all its schemas, answers and releases. This cannot be undone."""
    if confirm != project.name:
        raise InputError("Nothing was deleted: `confirm` is not the project's name.")
    erasing.delete_project(project)
