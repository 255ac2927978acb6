import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import transaction

from matchui.demo import FILES, SCHEMAS
from matchui.jobs.models import Job
from matchui.projects import erasing
from matchui.projects.matching import runs
from matchui.projects.models import Run
from matchui.projects.schemas import catalogue, uploads, versions
from matchui.schemas import read_schema
from tests.schemas.test_file_sets import URL, pair
from tests.schemas.test_hidden_sheets import xlsx


def file(name, text):
    return SimpleUploadedFile(name, text.encode())


def test_a_bad_file_is_named_and_the_others_are_kept(owner):
    page = owner.send(
        "upload", files=[file("a.csv", "x,y\n1,2\n"), file("b.xsd", "<xs:"), file("c.csv", "z,w\n3,4")]
    )
    errors = [str(message) for message in page.context["messages"] if message.level_tag == "error"]
    assert len(errors) == 1 and errors[0].startswith("b.xsd") and "/tmp" not in errors[0]
    assert [schema.name for schema in owner.project.schemas.all()] == ["a", "c"]


def test_two_files_with_one_name_both_load_but_the_same_file_loads_once(owner):
    owner.send("upload", files=[file("a.csv", text) for text in ("x,y\n1,2", "p,q\n1,2", "x,y\n1,2")])
    assert [schema.name for schema in owner.project.schemas.all()] == ["a", "a (2)"]


def test_a_file_over_the_limit_is_refused(owner, monkeypatch):
    monkeypatch.setattr(uploads, "LARGEST_UPLOAD", 5)
    assert "at most" in owner.send("upload", files=[file("a.csv", "x,y\n1,2\n")]).text
    assert not owner.project.schemas.exists()


def test_a_stored_schema_loads_as_it_was_read(empty):
    for name in SCHEMAS:
        assert catalogue.load(versions.add_schema(empty, FILES / name)) == read_schema(FILES / name)


def test_the_tree_shows_types_descriptions_and_values(project, owner):
    clinic = owner.page("schema", project.schemas.get(name="clinic").pk)
    assert [(row.element.name, row.depth) for row in clinic.context["page"][:3]] == [
        ("Record", 0),
        ("Patient", 1),
        ("PatientID", 2),
    ]
    assert "May be an estimate." in clinic.text and "feline" in clinic.text and ">date<" in clinic.text
    assert "Biscuit" in owner.page("schema", project.schemas.get(name="shelter").pk, q="CALLED").text


def test_markup_in_a_file_stays_text(owner, work_off):
    text = "<img src=x>,name\n<img src=y>,b\n"
    owner.send(
        "upload", files=[file("<img src=a>.csv", text), file("other.csv", text), file("third.csv", text)]
    )
    owner.send("match", target="")
    work_off()
    link = owner.project.links.filter(source_element="<img src=x>", target_element="<img src=x>")[0]
    overview = owner.page("overview")
    pages = [overview, owner.page("grid"), owner.page("review", link=link.key), owner.page("schemas")]
    assert not any("<img src=" + letter in page.text for page in pages for letter in "axy")
    assert "<img" not in str(overview.context["chart"])


def test_removing_a_schema_keeps_the_answers_for_when_it_comes_back(project, owner, link_of, work_off):
    owner.decide(owner.question(link_of("Record/Patient/Breed", "breed")), "no")
    owner.send("remove-schema", project.schemas.get(name="shelter").pk)
    assert not Job.objects.filter(task="match", state="queued")
    work_off()
    assert link_of("Record/Patient/Breed", "insuredPet/breed").accepted
    assert set(project.links.values_list("source_schema", flat=True)) == {"clinic", "insurer"}
    assert not project.links.filter(target_schema="shelter")
    owner.send("upload", files=[file("shelter.csv", "breed,age\nPug,3\n")])
    owner.send("match", target="clinic")
    work_off()
    assert "shelter,breed,clinic,Record/Patient/Breed" in owner.page("export", scope="decided").text
    assert not project.links.get(source_element="breed", target_element="Record/Patient/Breed").accepted


def test_deleting_a_project_needs_its_name(project, owner):
    owner.decide(owner.question(), "yes")
    owner.send("delete-project", confirm="pets?")
    assert owner.user.decisions.exists()
    owner.send("delete-project", confirm="Pets")
    assert not owner.user.decisions.exists()


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)


def test_a_file_is_kept_with_those_that_it_includes(owner):
    main = file("a.json", '{"properties": {"to": {"$ref": "parts/b.json"}}}')
    owner.send("upload", files=[file("b.json", '{"properties": {"city": {}}}'), main, file("c.csv", "x,y")])
    assert [schema.name for schema in owner.project.schemas.all()] == ["a", "c"]
    assert list(catalogue.load_all(owner.project)[0].by_id) == ["to", "to/city"]


def test_a_file_that_failed_is_read_once_its_encoding_is_named(owner):
    page = owner.send("upload", files=[SimpleUploadedFile("a.csv", "фамилия;город\nа;б".encode("cp1251"))])
    assert "Say how to read it" in page.text and not owner.project.schemas.exists()
    unread = versions.unread(owner.project).get()
    assert "фамилия" in owner.page("reading", unread.pk, encoding="cp1251").text
    owner.send("reading", unread.pk, encoding="cp1251")
    version = owner.project.versions.get()
    assert list(catalogue.load(version).by_id) == ["фамилия", "город"]
    owner.send("new-version", version.pk, file=SimpleUploadedFile("b.csv", "фамилия;улица".encode("cp1251")))
    assert list(catalogue.load(owner.project.versions.get(state="waiting")).by_id) == ["фамилия", "улица"]


def test_the_owner_says_which_column_of_a_dictionary_is_which(owner):
    owner.send("upload", files=[file("a.csv", "Sarake,Laji\nalter,int\n")])
    version = owner.project.schemas.get()
    assert "which column names the fields" in owner.send("reading", version.pk, dictionary="yes").text
    owner.send("reading", version.pk, dictionary="yes", field="Sarake", type="Laji")
    assert [(e.id, e.type) for e in catalogue.load_all(owner.project)[0].elements] == [("alter", "integer")]


def test_correcting_a_matched_schema_makes_a_version_to_adopt(project, owner):
    version = project.schemas.get(name="shelter")
    owner.send("reading", version.pk, header_row="0")
    assert project.schemas.get(name="shelter") == version and version.runs.exists()
    assert project.versions.get(state="waiting").options == {"header_row": 0}


def test_the_preview_offers_a_hidden_sheet_and_shows_it_only_once_chosen(owner, tmp_path):
    owner.send("upload", files=[SimpleUploadedFile("w.xlsx", xlsx(tmp_path / "w.xlsx", 1).read_bytes())])
    version = owner.project.schemas.get()
    page = owner.page("reading", version.pk).text
    assert "pay (hidden)" in page and "Rex" in page and "secret" not in page
    assert "secret" in owner.page("reading", version.pk, sheet="pay").text


def test_an_upload_does_not_swallow_a_file_that_is_only_named_like_an_import(owner):
    texts = pair("ontology", URL, "http://elsewhere.org/materials")
    owner.send("upload", files=[file(name, text) for name, text in texts.items()])
    assert [list(schema.by_id) for schema in catalogue.load_all(owner.project)] == [["A"], ["Steel"]]


def test_an_upload_keeps_an_ontology_with_the_one_that_it_imports(owner):
    owner.send("upload", files=[file(name, text) for name, text in pair("ontology", URL, URL).items()])
    assert [list(schema.by_id) for schema in catalogue.load_all(owner.project)] == [["A", "Steel"]]


def rows_by_model():
    return {model: model._base_manager.count() for model in apps.get_models() if model is not Job}


@pytest.mark.parametrize("whole", [True, False])
def test_what_is_large_is_hidden_at_once_and_then_erased_like_what_is_small(
    project, owner, work_off, monkeypatch, whole
):
    for action in "yes", "no":
        owner.decide(owner.question(), action)
    owner.undo()
    work_off()
    version = project.schemas.first()
    file = owner.url("version-file", version.pk)

    def delete():
        owner.send("delete-project", confirm=project.name) if whole else owner.send(
            "remove-schema", version.pk
        )
        assert owner.get(file).status_code == 404

    with transaction.atomic():
        delete()
        work_off()
        as_if_small = rows_by_model()
        transaction.set_rollback(True)
    monkeypatch.setattr(erasing, "FEW_STEPS", 0)
    delete()
    assert version.elements.exists()
    work_off()
    assert rows_by_model() == as_if_small


def test_deleting_a_project_cancels_its_match(project, owner):
    runs.start_match(run := Run(project=project))
    owner.send("delete-project", confirm=project.name)
    run.job.refresh_from_db()
    assert run.job.state == "cancelled"
