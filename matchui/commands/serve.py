"""`matchui serve`: migrate, then serve pages, websockets and jobs."""

import argparse
import os
import socket
import sys
from contextlib import nullcontext

import uvicorn
from django.conf import settings

from matchui.commands.startup import start_service
from matchui.jobs.memory import spare_the_collector
from matchui.operating.connections import Impatient
from matchui.schemas.errors import InputError

EVERY_ADDRESS = ("0.0.0.0", "::")
LARGEST_MESSAGE = 256 * 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="add a small project to try things on")
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
    )
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free one")


def run(args: argparse.Namespace) -> None:
    listener = _listen(args.host, args.port)
    name = f"[{args.host}]" if ":" in args.host else args.host
    os.environ.setdefault("MATCHUI_HOSTS", "*" if args.host in EVERY_ADDRESS else name)
    start_service()

    # These import models, which needs the set-up above.
    from matchui.accounts.invitations import first_admin_path
    from matchui.asgi import application
    from matchui.demo import add_demo
    from matchui.jobs.supervisor import workers

    if args.demo:
        add_demo()
    address = f"http://{'localhost' if args.host in EVERY_ADDRESS else name}:{listener.getsockname()[1]}"
    print(f"MatchUI is at {address}/", flush=True)
    address = settings.PUBLIC_URL.geturl().rstrip("/") or address
    if path := first_admin_path():
        print(f"Create the first admin with this link, which works once:\n{address}{path}", flush=True)
    print("Press Ctrl+C to stop.", file=sys.stderr)
    spare_the_collector()
    # A thread gives up the interpreter at each query, and would wait the usual 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    config = uvicorn.Config(
        application,
        http=Impatient,
        lifespan="off",
        log_config=None,
        access_log=False,
        ws_per_message_deflate=False,
        ws_max_size=LARGEST_MESSAGE,
        timeout_graceful_shutdown=5,
    )
    # With Redis, `matchui worker` runs the jobs.
    with nullcontext() if settings.REDIS_URL else workers():
        uvicorn.Server(config).run(sockets=[listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), backlog=2048, family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host} port {port}: {error}. Try another --port.") from error
