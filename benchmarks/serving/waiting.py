"""How long one project's answers, and the health check, wait while another does something large. For Linux."""

import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from benchmarks.serving.script import Script
from benchmarks.serving.server import CSRF, Reviewer, Server, installation, match, new_project

ELEMENTS, CSV_MEGABYTES, DOWNLOADS = 99_000, 55, 8


def write_files(folder: Path) -> tuple[Path, list[Path]]:
    fields = "".join(f'<element name="field{number}" type="string"/>' for number in range(99))
    groups = "".join(
        f'<element name="group{number}"><complexType><sequence>{fields}</sequence></complexType></element>'
        for number in range(ELEMENTS // 100)
    )
    (folder / "large.xsd").write_text(f'<schema xmlns="http://www.w3.org/2001/XMLSchema">{groups}</schema>')
    tables = [folder / "north.csv", folder / "south.csv"]
    for table in tables:
        rows = (f"{number:09},{number * 7919 % 10**9:09}\n" for number in range(CSV_MEGABYTES * 50_000))
        table.write_text("id,amount\n" + "".join(rows))
    return folder / "large.xsd", tables


def report(name: str, work: Callable[[], object], reviewer: Reviewer, server: Server) -> None:
    """The reviewer answers the same question again and again, so that they never run out."""
    question = reviewer.page
    slowest = {"answer": 0.0, "health": 0.0}
    Path(f"/proc/{server.pid}/clear_refs").write_text("5")
    before, started = server.megabytes(), time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while not running.done():
            slowest["answer"] = max(
                slowest["answer"], reviewer.send((reviewer.decision(True) or {}) | {"seen": ""})
            )
            reviewer.page = question
            began = time.monotonic()
            urllib.request.urlopen(f"http://127.0.0.1:{server.port}/health/").close()
            slowest["health"] = max(slowest["health"], time.monotonic() - began)
            time.sleep(0.3)
        running.result()
    waits = "".join(f"{1000 * each:12.0f}" for each in slowest.values())
    print(
        f"{name:34}{time.monotonic() - started:8.0f}{waits}{before:11.0f}{server.megabytes('VmHWM'):8.0f}",
        flush=True,
    )


def main() -> None:
    with installation(), closing(Server()) as server, TemporaryDirectory() as folder:
        from matchui.demo import FILES, SCHEMAS
        from matchui.projects.models import Project

        xsd, tables = write_files(Path(folder))
        match(project := new_project(FILES / name for name in SCHEMAS))
        reviewer, large, wide = (
            Reviewer(project, "simulated", server.port),
            Script(server.port),
            Script(server.port),
        )
        reviewer.open()
        archives: list[bytes] = []

        def download_many() -> None:
            with ThreadPoolExecutor(DOWNLOADS) as pool:
                list(pool.map(lambda _: large.call("GET", "/archive").raise_for_status(), range(DOWNLOADS)))

        def open_archive() -> None:
            address = f"http://127.0.0.1:{server.port}/projects/import/"
            headers = {"Cookie": reviewer.cookie, "X-CSRFToken": CSRF}
            reply = requests.post(
                address, files={"archive": archives[0]}, headers=headers, allow_redirects=False
            )
            assert "/new/" not in reply.headers["Location"]

        def delete_both() -> None:
            for script in large, wide:
                script.call("DELETE", "", params={"confirm": "Script"}).raise_for_status()
            while Project.objects.filter(pk__in=[large.project, wide.project]).exists():
                time.sleep(0.2)

        print(f"{'':34}{'seconds':>8}{'answer, ms':>12}{'health, ms':>12}{'server MB':>11}{'peak':>8}")
        for name, work in {
            f"upload {2 * CSV_MEGABYTES} MB of CSV": lambda: large.upload(
                "/schemas", "files", *tables
            ).raise_for_status(),
            "archive that": lambda: large.call("GET", "/archive").raise_for_status(),
            f"{DOWNLOADS} such archives at once": download_many,
            f"upload an XSD of {ELEMENTS:,} elements": lambda: wide.upload(
                "/schemas", "files", xsd
            ).raise_for_status(),
            "archive the XSD": lambda: archives.append(wide.call("GET", "/archive").content),
            "open that archive": open_archive,
            "delete both projects": delete_both,
        }.items():
            report(name, work, reviewer, server)


if __name__ == "__main__":
    main()
