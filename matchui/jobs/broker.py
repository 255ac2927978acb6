"""Celery on Redis hands each job to a worker. The row is the record, so a lost message is sent again."""

import logging
import ssl
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Any, NoReturn

from celery import Celery
from django.conf import settings
from django.db import connection
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import RedisError

from matchui.jobs import queue
from matchui.jobs.models import Job
from matchui.jobs.shared import shared_redis
from matchui.jobs.tasks import Lane
from matchui.jobs.work_loop import patiently, rest_after

CHECK_EVERY = timedelta(seconds=5)
THREADS = {Lane.QUICK.value: 2}
"""While one project's learning takes long, the others' goes on."""
AWAY = (OperationalError, RedisError)

log = logging.getLogger(__name__)
app = Celery("matchui", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    task_acks_late=True,  # Or a busy worker would hold a further job that another could start.
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 1},
)
if settings.REDIS_URL.startswith("rediss://"):
    # Unlike redis-py, Celery would accept any certificate. `ssl_` parameters in the address still come first.
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
_free_names: list[str] = []
"""In a worker, one for each thread that is not at a job."""


@app.task(name="job")
def run_job(job_id: int, lane: str) -> None:
    def run() -> None:
        job = Job.objects.filter(pk=job_id).first()
        if job and queue.run(job, name):
            rest_after(job)
            # Its message may have come while this call ran, and been dropped.
            send(filter(None, [queue.successor(job)]))

    name = _free_names.pop()
    try:
        patiently(lane, name, run)
    finally:
        connection.close()
        _free_names.append(name)


def send(jobs: Iterable[Job]) -> None:
    for job in jobs:
        dispatch(run_job, job.lane, [(job.pk, job.lane)])


def dispatch(task: Any, lane: str, calls: Iterable[tuple]) -> None:
    try:
        with app.producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            for arguments in calls:
                task.apply_async(arguments, queue=f"matchui-{lane}", producer=producer)
    except AWAY:
        log.warning("Redis is away or its certificate is not trusted, so jobs wait")


def _send_lost(lane: str) -> None:
    """With no message left in Redis, a job that has waited a while has lost its own, or its worker."""
    waiting = Job.objects.filter(lane=lane, state=Job.State.QUEUED, created__lt=timezone.now() - CHECK_EVERY)
    with suppress(*AWAY):
        if waiting.exists() and not shared_redis().llen(f"matchui-{lane}"):
            send(waiting.order_by("pk"))


def _keep_checking(lane: str) -> NoReturn:
    while True:
        patiently(lane, "", lambda: _send_lost(lane))
        connection.close()
        time.sleep(CHECK_EVERY.total_seconds())


def serve(lane: str, worker: str) -> None:
    threads = THREADS.get(lane, 1)
    _free_names[:] = (f"{worker} {number}" for number in range(threads))
    for name in _free_names:
        patiently(lane, name, lambda: None)
    threading.Thread(target=_keep_checking, args=[lane], daemon=True).start()
    pool = ["--pool=threads", f"--concurrency={threads}"] if threads > 1 else ["--pool=solo"]
    quiet = ["--without-heartbeat", "--without-gossip", "--without-mingle"]
    if lane == Lane.LONG:
        app.conf.imports = ["matchui.projects.matching.pieces", "matchui.workbench.data.pieces"]
    app.worker_main(["--quiet", "worker", f"--queues=matchui-{lane}", *pool, *quiet])
