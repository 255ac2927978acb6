"""Counting what one person does in a minute: in Redis for all processes, or else in this one."""

import time

from django.conf import settings
from django.core.cache import cache

from matchui.jobs.shared import shared_redis

KEPT_SECONDS = 120
REDIS_RETRY_SECONDS = 5


def within_rate(key: str, most: int, step: int = 1) -> bool:
    """Redis hears only of every so many, and is asked only then. That suits a caller who then hangs up."""
    name = f"matchui rate {key} {int(time.time() // 60)}".replace(" ", ":")
    cache.add(name, 0, timeout=KEPT_SECONDS)
    own = cache.incr(name)
    return max(own, _counted_by_all(name, step) if settings.REDIS_URL and own % step == 0 else 0) <= most


def _counted_by_all(name: str, more: int) -> int:
    """Work goes on while Redis is away, and does not wait for it each time."""
    from redis import RedisError

    if cache.get("redis-is-away"):
        return 0
    try:
        together = shared_redis().pipeline()
        together.incrby(name, more)
        together.expire(name, KEPT_SECONDS)
        return together.execute()[0]
    except RedisError:
        cache.set("redis-is-away", True, REDIS_RETRY_SECONDS)
        return 0
