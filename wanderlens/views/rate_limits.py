"""Rate limits. Their counters, and therefore IP addresses, are held only in memory."""

from dataclasses import dataclass
from typing import cast

from flask import current_app
from flask_babel import gettext
from limits import RateLimitItemPerMinute
from limits.strategies import FixedWindowRateLimiter
from werkzeug.exceptions import TooManyRequests


@dataclass(frozen=True)
class RateLimit:
    """A fixed-window limit with a separate counter for each key."""

    description: str
    """A plural noun phrase that identifies the limit and completes "Too many ..."."""
    max_per_minute: int

    def record_request(self, *key: object) -> None:
        """Increment the counter of `key`, and abort with status 429 if it exceeds the limit."""
        limit = RateLimitItemPerMinute(self.max_per_minute)
        if not _get_limiter().hit(limit, self.description, *map(str, key)):
            message = gettext(
                "Too many %(events)s; wait a minute, then go back and try again.",
                events=gettext(self.description),
            )
            raise TooManyRequests(message, retry_after=60)

    def reset_count(self, *key: object) -> None:
        """Reset the counter of `key` to zero."""
        limit = RateLimitItemPerMinute(self.max_per_minute)
        _get_limiter().clear(limit, self.description, *map(str, key))


def _get_limiter() -> FixedWindowRateLimiter:
    return cast(FixedWindowRateLimiter, current_app.extensions["rate_limiter"])
