from django.utils import timezone
from django.utils.html import escape

from matchui.demo import FILES
from matchui.matching import LOOPS
from matchui.projects.changes import changed
from matchui.projects.reference import replace_reference
from matchui.review.mapping.link_store import FIELDS


def stored(project):
    return list(project.links.order_by("key").values(*FIELDS))


def leave_open(project, link):
    """As if learning had settled every other link."""
    project.links.exclude(key=project.key_of(link.pair)).update(priority=0)
    changed(project)
    project.learned_revision = project.revision
    project.save(update_fields=["learned_revision"])


def test_two_reviewers_get_different_links_and_a_reload_keeps_ones_own(project, reviewer, colleague):
    mine = reviewer.question().link
    assert colleague.question().pair != mine.pair
    assert reviewer.question().pair == mine.pair


def test_a_link_held_by_someone_who_left_goes_to_another(project, reviewer, colleague):
    leave_open(project, reviewer.question().link)
    assert "Others are looking" in colleague.page("review").text
    project.assignments.update(expires=timezone.now())
    assert colleague.question().pair == project.links.get(priority__gt=0).pair


def test_a_link_stays_open_until_it_has_the_answers_that_the_owner_wants(
    project, owner, reviewer, colleague, work_off
):
    owner.send("settings", name="Pets", answers_needed=3)
    link = project.links.filter(accepted=True).order_by("-priority").first()
    still_open = []
    for person in (owner, reviewer, colleague):
        person.decide(person.question(link), "yes")
        work_off()
        link.refresh_from_db()
        still_open.append(link.priority > 0)
    assert still_open == [True, True, False]


def test_a_disagreement_goes_to_a_third_reviewer_who_sees_neither_answer(
    project, reviewer, colleague, person, work_off
):
    question = reviewer.question()
    reviewer.decide(question, "yes", 0.8)
    colleague.decide(colleague.question(question.link), "no", 0.8)
    work_off()
    leave_open(project, question.link)
    page = person("third", "reviewer").page("review")
    assert page.context["question"].pair == question.pair
    assert "80% sure" not in page.text and "colleague" not in page.text


def test_a_second_look_comes_once_and_shows_the_conflict(project, reviewer, link_of, work_off):
    for source, target, verdict in [
        ("Record/Patient/Breed", "insuredPet/breed", "yes"),
        ("insuredPet/breed", "breed", "yes"),
        ("Record/Patient/Breed", "breed", "no"),
    ]:
        reviewer.decide(reviewer.question(link_of(source, target)), verdict)
    work_off()
    doubted = link_of("Record/Patient/Breed", "breed")
    leave_open(project, doubted)
    page = reviewer.page("review")
    assert page.context["question"].pair == doubted.pair and "second look" in page.text
    assert "insurer: insuredPet/breed" in page.text and "you: " in page.text
    reviewer.decide(page.context["question"], "no")
    work_off()
    doubted.refresh_from_db()
    assert not doubted.second_look and not doubted.accepted


def test_an_inferred_link_names_its_answers_and_goes_when_they_are_undone(project, owner, work_off):
    before = stored(project)
    while not project.links.filter(origin="inferred"):
        owner.decide(owner.question(), "yes")
        work_off()
    answered = {decision.pair for decision in project.decisions.all()}
    inferred = project.links.filter(origin="inferred")
    assert inferred and all(link.basis and set(map(tuple, link.basis)) <= answered for link in inferred)
    link = inferred.first()
    shown = owner.page(
        "grid", schema=link.source_schema, by="inferred", show="all" if link.accepted else "rejected"
    )
    assert link.follows_from and escape(link.follows_from) in shown.text
    for _ in answered:
        owner.undo()
    work_off()
    assert stored(project) == before


def test_the_stored_links_can_be_rebuilt_from_the_log(project, reviewer, work_off):
    for action in ("yes", "no", "no_match", "yes"):
        reviewer.decide(reviewer.question(), action)
        work_off()
    before = stored(project)
    project.links.all().delete()
    changed(project)
    work_off()
    assert stored(project) == before


def test_a_late_reference_gets_the_whole_curve_which_only_owners_see(project, owner, reviewer, work_off):
    for _ in range(4):
        owner.decide(owner.question(), "yes")
    replace_reference(project, FILES / "model-labelled-reference.csv")
    work_off()
    assert sorted(project.checkpoints.values_list("answers", flat=True)) == [0, 1, 2, 3, 4]
    latest = owner.page("overview").context["latest"]
    assert (latest.found, latest.wanted) == (
        project.links.filter(accepted=True).count(),
        project.reference.count(),
    )
    assert (
        latest.right == project.links.filter(accepted=True, key__in=project.reference.values("key")).count()
    )
    assert "against the reference" not in reviewer.page("overview").text
    owner.undo()
    work_off()
    assert owner.page("curve").context["latest"].answers == 3


def test_every_loop_serves_the_queue(project, owner, work_off):
    for loop in LOOPS:
        owner.send("match", loop=loop)
        work_off()
        project.refresh_from_db()
        assert project.run.loop == loop and not project.stale
        assert "estimated to be wrong or missing" in owner.page("overview").text
        if question := owner.question():
            assert owner.decide(question, "yes").status_code == 200
    assert project.decisions.count() >= len(LOOPS) - 1
