"""Many simulated reviewers who answer and move their mice at once, and an audit of what was acknowledged."""

import asyncio
import itertools
import json
import random
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPException

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException
from websockets.typing import Origin

from benchmarks.serving.server import Reviewer

ANSWER_EVERY_SECONDS, EVENTS_A_BATCH, RETRY_SECONDS = 3, 30, 0.5
ARRIVAL_SECONDS = 3
"""The sockets open over this time, and then the answers begin."""
MOST_TRIES = 240
PANES = dict.fromkeys(("source", "target", "reason", "candidates", "answers"), [20, 105, 614, 230])


@dataclass
class Record:
    seconds: list[float] = field(default_factory=list)
    decisions: list[uuid.UUID] = field(default_factory=list)
    batches: list[tuple[uuid.UUID, int]] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)

    def audit(self) -> str:
        """What was acknowledged but is not stored exactly once; empty if nothing."""
        from matchui.review.models import Decision, MouseBatch

        decisions = Counter(Decision.objects.values_list("client_id", flat=True))
        batches = Counter(MouseBatch.objects.values_list("visit", "number"))
        wrong_decisions = sum(decisions[each] != 1 for each in self.decisions)
        wrong_batches = sum(batches[each] != 1 for each in self.batches)
        if wrong_decisions or wrong_batches:
            return f"{wrong_decisions} decisions and {wrong_batches} batches were lost or stored twice"
        return ""


def run_crowd(
    reviewers: Sequence[Reviewer], going: Callable[[], bool], answering: bool = True, moving: bool = True
) -> Record:
    """As the page does, each sends a thing again until it is acknowledged."""
    record, acts = Record(), [_answer] * answering + [_move] * moving

    async def crowd() -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(len(reviewers)))
        chances = (random.Random(number) for number in itertools.count())
        await asyncio.gather(*(act(each, next(chances), going, record) for each in reviewers for act in acts))

    asyncio.run(crowd())
    return record


async def _answer(
    reviewer: Reviewer, chance: random.Random, going: Callable[[], bool], record: Record
) -> None:
    due = time.monotonic() + ARRIVAL_SECONDS + chance.random() * ANSWER_EVERY_SECONDS
    while going():
        await asyncio.sleep(due - time.monotonic())
        due = max(due + ANSWER_EVERY_SECONDS, time.monotonic())
        decision = reviewer.decision(chance.random() < 0.4)
        for _ in range(MOST_TRIES):
            try:
                if decision is None:
                    await asyncio.to_thread(reviewer.open)
                else:
                    record.seconds.append(await asyncio.to_thread(reviewer.send, decision))
                    record.decisions.append(decision["client_id"])
                break
            except (OSError, HTTPException) as error:
                record.failures[f"answer: {str(error)[:40]}"] += 1
                await asyncio.sleep(RETRY_SECONDS)


async def _move(reviewer: Reviewer, chance: random.Random, going: Callable[[], bool], record: Record) -> None:
    visit, number, origin = uuid.uuid4(), 0, Origin(f"http://127.0.0.1:{reviewer.port}")
    url = f"ws://127.0.0.1:{reviewer.port}{reviewer.home}mouse/"
    start = time.monotonic() + ARRIVAL_SECONDS * chance.random()
    await asyncio.sleep(start - time.monotonic())
    for _ in range(MOST_TRIES):
        try:
            async with connect(
                url, origin=origin, additional_headers={"Cookie": reviewer.cookie}, proxy=None
            ) as socket:
                while going():
                    await asyncio.sleep(start + number - time.monotonic())
                    events = [
                        [30 * at, "move", (number * 7 + at) % 1280, at * 9] for at in range(EVENTS_A_BATCH)
                    ]
                    batch = {
                        "visit": str(visit),
                        "number": number,
                        "time": time.time() * 1000,
                        "events": events,
                    }
                    await socket.send(json.dumps(batch | {"width": 1280, "height": 720, "panes": PANES}))
                    record.batches.append((visit, json.loads(await socket.recv())["number"]))
                    number += 1
                return
        except (OSError, WebSocketException) as error:
            record.failures[f"socket: {type(error).__name__}"] += 1
            await asyncio.sleep(RETRY_SECONDS)
