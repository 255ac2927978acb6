"""The roster, training, and importing recordings."""

from contextlib import ExitStack

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from experts.evaluation.report import MEANINGS
from experts.labels import TRAITS
from experts.measures import MEASURES
from experts.training import FEWEST_DECISIONS, FEWEST_PEOPLE
from matchui.accounts.access import Request, admin_only
from matchui.exchange.answers.ontobuilder import read_session
from matchui.jobs.polling import finished
from matchui.jobs.queue import cancel
from matchui.profiles import training
from matchui.profiles.assessment import reassess_everyone
from matchui.profiles.charts import population_charts
from matchui.profiles.forms import ImportForm, StandardsForm, TrainingForm
from matchui.profiles.models import Profile, Standards, TrainedModel
from matchui.profiles.sessions import store_imported
from matchui.projects.models import Project
from matchui.projects.schemas.uploads import on_disk
from matchui.review.models import Override
from matchui.schemas import InputError

PROFILES_A_PAGE = 100


def _sorted(profiles: list[Profile], order: str) -> list[Profile]:
    """An undefined measure comes last in either direction."""
    column = order.removeprefix("-")
    if column not in ("decisions", *MEASURES):
        return sorted(profiles, key=lambda profile: str(profile).casefold(), reverse=order != column)
    values = {each: (each.scores | {"decisions": each.decisions}).get(column) for each in profiles}
    sign = 1 if order == column else -1
    return sorted(profiles, key=lambda each: (values[each] is None, sign * (values[each] or 0)))


@admin_only
def roster(request: Request) -> HttpResponse:
    order = request.GET.get("sort", "person")
    shown = Profile.objects.exclude(project__kind=Project.Kind.ARRIVING)
    profiles = _sorted(list(shown.select_related("user", "project")), order)
    page = Paginator(profiles, PROFILES_A_PAGE).get_page(request.GET.get("page"))
    overrides = {override.reviewer_id: override for override in Override.objects.order_by("pk")}
    context = {
        "page": page,
        "rows": [(profile, overrides.get(profile.user_id or 0)) for profile in page],
        "order": order,
        "columns": [(name, name if order == f"-{name}" else f"-{name}") for name in ("decisions", *MEASURES)],
        "charts": population_charts(profiles),
    }
    return render(request, "profiles/roster.html", context)


@admin_only
def models(request: Request) -> HttpResponse:
    real, simulated = training.people_available(False), training.people_available(True)
    with_estimated = training.people_available(False, estimated=True)
    usual = "simulated" if with_estimated < FEWEST_PEOPLE <= simulated else "real"
    form = TrainingForm(
        request.POST or None, initial={"people": usual, "estimated": real < FEWEST_PEOPLE <= with_estimated}
    )
    if form.is_valid():
        data = form.cleaned_data
        of_simulated = data["people"] == "simulated"
        try:
            version = training.start_training(
                of_simulated, data["sub_matchers"], data["neural"], data["estimated"]
            )
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect("model", version.pk)
    context = {
        "form": form,
        "standards": StandardsForm(instance=Standards.current()),
        "versions": TrainedModel.objects.select_related("job").defer("data").order_by("-pk"),
        "real": real,
        "simulated": simulated,
        "estimated": with_estimated - real,
        "missing": max(0, FEWEST_PEOPLE - with_estimated),
        "fewest_decisions": FEWEST_DECISIONS,
    }
    return render(request, "profiles/models.html", context)


@admin_only
def model(request: Request, model_id: int) -> HttpResponse:
    version = get_object_or_404(TrainedModel.objects.select_related("job").defer("data"), pk=model_id)
    if "cancel" in request.POST and version.job:
        cancel(version.job)
        return redirect("models")
    if request.method == "POST" and version.report:
        try:
            training.activate(version, "activate" in request.POST)
        except InputError as error:
            messages.error(request, str(error))
        return redirect("model", version.pk)
    if request.htmx.trigger == "job" and not (version.job and version.job.active):
        return finished()
    report = version.report
    labels = report and [
        (name, *(report[part].get(name) for part in ("useful", "classifiers", "features"))) for name in TRAITS
    ]
    return render(
        request,
        "profiles/model.html",
        {"version": version, "report": report, "labels": labels, "baselines": MEANINGS},
    )


@admin_only
@require_POST
def standards(request: Request) -> HttpResponse:
    form = StandardsForm(request.POST, instance=Standards.current())
    if form.is_valid():
        form.save()
        reassess_everyone()
        messages.success(
            request, "Profiles now use these standards. A model keeps those it was trained with."
        )
    for name, errors in form.errors.items():
        messages.error(request, f"{form[name].label}: {errors[0]}")
    return redirect("models")


@admin_only
def import_recording(request: Request) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        data = form.cleaned_data
        try:
            with ExitStack() as files:
                uploads = (data[name] for name in ("log", "reference", "mouse"))
                log, reference, mouse = (each and files.enter_context(on_disk(each)) for each in uploads)
                session, notes = read_session(log, reference, mouse, data["person"])
            profile = store_imported(session)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            reassess_everyone()
            for note in notes:
                messages.info(request, note)
            return redirect(profile)
    return render(request, "profiles/import.html", {"form": form})
