"""The websocket that takes a reviewer's mouse batches and acknowledges each one once it is on disk."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import DatabaseError

from matchui.accounts.models import User
from matchui.accounts.rates import within_rate
from matchui.accounts.sockets import NOT_ALLOWED, current_user, same_origin
from matchui.projects.access import access_to
from matchui.projects.models import Project
from matchui.review.mouse import batches
from matchui.review.mouse.collector import Delivery, deliver

NOT_A_BATCH = 4400
TRY_LATER = 4429
"""The browser keeps its batches, and connects again."""
BATCHES_A_MINUTE = 1500
"""Above the 1,200 at which a browser sends a backlog."""


class MouseConsumer(AsyncWebsocketConsumer):
    channel_layer_alias = "none"  # So that recording does not depend on Redis.
    refused = closed = False
    replying: asyncio.Task | None = None

    async def connect(self) -> None:
        found = await self._reviewing() if same_origin(self.scope) else None
        if found is None:
            await self.close()
        else:
            self.project, self.user = found
            await self.accept()

    async def dispatch(self, message: Any) -> None:
        """Without Channels' hop to the database thread before each message, which this has no need of."""
        await getattr(self, message["type"].replace(".", "_"))(message)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """It does not wait for the commit, so that one commit takes many batches of a backlog."""
        if not self.refused:
            self.replying = asyncio.create_task(self._reply(text_data or "", self.replying))

    async def disconnect(self, code: int) -> None:
        self.closed = True
        if self.replying:
            await self.replying

    async def _reply(self, text: str, earlier: asyncio.Task | None) -> None:
        outcome = await self._take(text)
        self.refused |= isinstance(outcome, int)
        if earlier:
            await earlier  # The browser counts on replies in order.
        if not self.closed:
            self.closed = isinstance(outcome, int)
            with suppress(OSError):  # The browser has just left.
                await (self.close(outcome) if isinstance(outcome, int) else self.send(outcome))

    async def _take(self, text: str) -> str | int:
        """The acknowledgement or, if the batch was not stored, the code to close with."""
        if not within_rate(f"mouse {self.user.pk}", BATCHES_A_MINUTE, step=20):
            return TRY_LATER
        try:
            batch = batches.read_batch(json.loads(text), self.project, self.user)
        except (ValueError, RecursionError):
            return NOT_A_BATCH
        scope: Any = self.scope
        try:
            if not await deliver(Delivery(batch, scope["session"].session_key, self.user.password)):
                return NOT_ALLOWED
        except DatabaseError:
            return TRY_LATER
        return json.dumps({"visit": str(batch.visit), "number": batch.number})

    @database_sync_to_async
    def _reviewing(self) -> tuple[Project, User] | None:
        scope: Any = self.scope
        user = current_user(scope)
        access = user and access_to(scope["url_route"]["kwargs"]["project_id"], user)
        return (access.project, user) if user and access and access.reviews else None
