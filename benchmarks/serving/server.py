"""A real server on loopback with a throwaway data folder, and simulated reviewers who use its pages."""

import html
import os
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from benchmarks.generated import network
from matchui.commands.startup import start_django

if TYPE_CHECKING:
    from matchui.projects.models import Project

CSRF = "b" * 32
KEEP_ALIVE_SECONDS = 4
PATIENCE_SECONDS = 600


@contextmanager
def installation() -> Iterator[None]:
    """Points this process, and the servers that it starts, at a new data folder."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ.update(MATCHUI_DATA=folder, DJANGO_SETTINGS_MODULE="matchui.settings")
        start_django()
        yield


class Worker:
    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self._process: subprocess.Popen = subprocess.Popen([sys.executable, "-m", "matchui", "worker"])

    @property
    def pid(self) -> int:
        return self._process.pid

    def megabytes(self, measure: str = "VmRSS") -> float:
        """From Linux's /proc, as the next is."""
        return int(re.findall(rf"{measure}:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()


class Server(Worker):
    port = 0

    def start(self) -> None:
        command = [sys.executable, "-m", "matchui", "serve", "--port", str(self.port)]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self._process.stdout
        self.port = int(re.findall(r":(\d+)/", self._process.stdout.readline())[0])


def new_project(files: Iterable[Path], **settings: Any) -> "Project":
    from matchui.projects.models import Project
    from matchui.projects.schemas import versions

    project = Project.objects.create(name="Benchmark", **settings)
    for path in files:
        versions.add_schema(project, path)
    return project


def large_project() -> "Project":
    """One that takes minutes to match."""
    with TemporaryDirectory() as folder:
        return new_project(network(Path(folder), schemas=40, elements=200))


def match(project: "Project", wait: bool = True) -> None:
    from matchui.projects.matching.runs import start_match
    from matchui.projects.models import Run

    start_match(Run(project=project, target=project.target))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while wait and (project.run is None or project.stale):
        if time.monotonic() > deadline:
            raise TimeoutError("The match did not end.")
        time.sleep(0.2)
        project.refresh_from_db()


class Reviewer:
    """Sends what the review page's script sends."""

    def __init__(self, project: "Project", name: str, port: int, role: str = "reviewer") -> None:
        from django.test import Client

        from matchui.accounts.models import User
        from matchui.review.mouse.batches import set_consent

        self.user = User.objects.create(username=name)
        project.members.create(user=self.user, role=role)
        set_consent(self.user, True)
        client = Client()
        client.force_login(self.user)
        self.cookie = f"matchui_session={client.cookies['matchui_session'].value}; matchui_csrf={CSRF}"
        self.home, self.port, self.page = project.get_absolute_url(), port, ""
        self._connection, self._used = HTTPConnection("127.0.0.1", port, timeout=30), 0.0

    def request(self, path: str, fields: dict | None = None) -> str:
        """Raises OSError unless the reply is 200."""
        headers = {
            "Cookie": self.cookie,
            "X-CSRFToken": CSRF,
            "Content-Type": "application/x-www-form-urlencoded",
        }
        connection = self._connection
        if time.monotonic() - self._used > KEEP_ALIVE_SECONDS:
            connection.close()  # It opens again by itself.
        self._used = time.monotonic()
        try:
            connection.request(
                "POST" if fields else "GET", self.home + path, fields and urlencode(fields), headers
            )
            reply = connection.getresponse()
            if reply.status != 200:
                raise OSError(f"HTTP {reply.status}")
            return reply.read().decode()
        except (OSError, HTTPException):
            connection.close()
            raise

    def open(self) -> None:
        self.page = self.request("review/")

    def decision(self, verdict: bool) -> dict | None:
        """The fields for an answer to the question on the page; None if there is none."""
        ticket = re.search(r'name="ticket"\s+value="([^"]+)"', self.page)
        return ticket and {
            "ticket": html.unescape(ticket[1]),
            "candidate": re.findall(r'data-candidate="(\d+)"[^>]*data-asked', self.page)[0],
            "action": "yes" if verdict else "no",
            "confidence": 0.97,
            "client_id": uuid.uuid4(),
            "client_time": datetime.now(UTC).isoformat(),
            "seconds": 3,
            "hidden_seconds": 0,
            "device": "keyboard",
            "seen": re.findall(r'data-seen="(\d+)"', self.page)[0],
        }

    def send(self, decision: dict) -> float:
        """Returns the seconds until the next question was here."""
        started = time.perf_counter()
        self.page = self.request("review/decide/", decision)
        return time.perf_counter() - started
