"""Correcting how a file is read, also one that could not be."""

from dataclasses import replace
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from matchui.projects.access import ProjectRequest, needs
from matchui.projects.erasing import delete_versions
from matchui.projects.models import Project
from matchui.projects.schemas import versions
from matchui.projects.schemas.reading_form import ReadingForm, chosen_options, form_values
from matchui.projects.schemas.uploads import stored_file
from matchui.projects.schemas.versions import State
from matchui.schemas import InputError, ReadOptions, read_schema
from matchui.schemas.input.preview import outline

ELEMENTS_SHOWN = 50
COLUMNS_SHOWN = 30


@needs("owns")
def reading(request: ProjectRequest, project: Project, version_id: int) -> HttpResponse:
    version = get_object_or_404(
        project.versions.exclude(state__in=[State.ARRIVING, State.ADOPTED, State.RETIRED]), pk=version_id
    )
    if "discard" in request.POST and version.state != State.IN_USE:
        delete_versions(project.versions.filter(pk=version.pk))
        return redirect("schemas", project.pk)
    sent = request.POST if request.method == "POST" else request.GET
    options = _options(sent, ReadOptions(**version.options))
    query = sent.get("open") or sent.get("q", "").strip()
    schema, error = None, ""
    with stored_file(version) as path:
        try:
            if request.method == "POST":
                corrected = versions.correct(version, path, options)
                if corrected.state == State.WAITING:
                    return redirect("new-version", project.pk, corrected.pk)
                messages.success(request, f"{corrected} is read as you said.")
                return redirect("schema", project.pk, corrected.pk)
            schema = read_schema(path, options=options)
        except InputError as cause:
            error = str(cause)
        found = outline(path, options)
    words = query.casefold().split()
    elements = [e for e in schema.elements if all(w in e.id.casefold() for w in words)] if schema else []
    context = {
        "version": version,
        "form": ReadingForm(options, found, schema),
        "error": error,
        "schema": schema,
        "elements": elements[:ELEMENTS_SHOWN],
        "found": len(elements),
        "query": query,
        "as_shown": urlencode(form_values(options), doseq=True),
        "rows": [(line, cells[:COLUMNS_SHOWN]) for line, cells in found.rows],
        "header_row": found.header_row,
    }
    return render(request, "projects/reading.html", context)


def _options(sent: QueryDict, stored: ReadOptions) -> ReadOptions:
    """The schema's page links here with no more than a branch to open."""
    if sent.keys() - {"open"}:
        return chosen_options(sent)
    return replace(stored, branches=tuple(dict.fromkeys(stored.branches + chosen_options(sent).branches)))
