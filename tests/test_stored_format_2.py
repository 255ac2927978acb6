"""A backup, an archive and a plan of the release that brought conversions must open in every later one."""

import os
import subprocess
import sys
from uuid import uuid4

from matchui.cli import main
from tests.test_stored import STORED, downloaded, exported, work_off

VET = """pet_name,born,height_cm,sex,state
Rex,01/02/2020,52,M,open
Mia,03/04/2021,31,qq,open
Bo,05/06/2019,tall,F,open
Zed,07/08/2018,40,M,closed
"""
CONVERTED = """id,name,born,height_mm,sex,kind,_source
3,Rex,2020-02-01,520,male,dog,vet
2,Mia,2021-04-03,310,other,dog,vet
"""
REVIEWERS_TOKEN = "matchui_361b3d4f95946bc53fd478105da9f071021a169952aa182d2466bf081e4db521"


def check_project(client, project):
    address = project.get_absolute_url()
    for release, name in ("", "pet_name"), ("First", "name"):
        assert {pair: row["state"] for pair, row in exported(client, address, release).items()} == {
            (name, "animal/name"): "accepted",
            ("born", "animal/born"): "accepted",
            ("height_cm", "animal/height_mm"): "accepted",
            ("sex", "animal/sex"): "accepted",
            ("state", "animal/kind"): "rejected",
        }
    client.get(address + "data/")
    work_off()
    run = client.post(address + "data/runs/", {"client_id": uuid4(), "format": ".csv"}).url
    work_off()
    assert downloaded(client, run + "file/").decode() == CONVERTED
    assert project.decisions.count() == 11


def check_installation():
    """In a process of its own, on the restored data folder."""
    import django

    django.setup()
    from django.test import Client

    from matchui.accounts.models import Token, User
    from matchui.projects.models import Project
    from matchui.workbench.transfer.archive import read_archive

    client, project = Client(headers={"host": "localhost"}), Project.objects.get()
    assert client.login(username="owner", password="correct horse", request=client.get("/").wsgi_request)
    earlier = f"{project.get_absolute_url()}data/runs/{project.data_runs.get().pk}/file/"
    assert downloaded(client, earlier).decode() == CONVERTED
    with (STORED / "project-2.zip").open("rb") as file:
        copy = read_archive(file, file.name, User.objects.get(username="owner"))
    work_off()
    for each in project, copy:
        check_project(client, each)
    Token.objects.update(expires="2999-01-01T00:00Z")
    assert "reviewer" in client.get("/api/v1/me", headers={"Authorization": f"Bearer {REVIEWERS_TOKEN}"}).text


def test_the_backup_and_the_archive_open_whole(tmp_path):
    settings = {
        "MATCHUI_DATA": str(tmp_path),
        "DJANGO_SETTINGS_MODULE": "matchui.settings",
        "DATABASE_URL": "",
    }
    options = {"env": os.environ | settings, "cwd": STORED.parents[1], "check": True}
    subprocess.run([sys.executable, "-m", "matchui", "restore", STORED / "backup-2.zip"], **options)
    code = "from tests.test_stored_format_2 import check_installation; check_installation()"
    subprocess.run([sys.executable, "-c", code], **options)


def test_the_plan_converts_as_it_did(tmp_path):
    (tmp_path / "vet.csv").write_text(VET)
    main(["apply", str(STORED / "plan-1.json"), str(tmp_path / "vet.csv"), "-o", str(tmp_path / "out.csv")])
    assert (tmp_path / "out.csv").read_text() == CONVERTED
