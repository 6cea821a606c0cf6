"""The HTTP session that every outgoing request uses."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import requests

from pipeline.core.errors import UserError

USER_AGENT_PRODUCT = "Wanderlens/0.2"
TIMEOUT_SECONDS = (5, 60)  # connect, read


class HttpSession(requests.Session):
    """A session that sends `contact` in its User-Agent.

    If `offline` is set, it ignores proxies and rejects non-loopback URLs, including redirects.
    """

    def __init__(self, offline: bool, contact: str = "") -> None:
        super().__init__()
        self._offline = offline
        self.trust_env = not offline
        # A header value must be one line of ASCII.
        contact = " ".join(contact.split()).encode("ascii", "backslashreplace").decode()
        comment = f"travel guide from geotagged photos; {contact}".removesuffix("; ")
        library = requests.utils.default_user_agent()
        self.headers["User-Agent"] = f"{USER_AGENT_PRODUCT} ({comment}) {library}"

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if self._offline and not is_loopback(request.url or ""):
            raise UserError(
                f"WANDERLENS_OFFLINE forbids contacting {get_hostname(request.url or '')}; "
                "unset it to download."
            )
        return super().send(request, **options)


def get_hostname(url: str) -> str:
    """Return the hostname of `url`, or `url` itself if it has none."""
    try:
        return urlsplit(url).hostname or url
    except ValueError:
        return url


def is_loopback(url: str) -> bool:
    """Return whether the host of `url` is `localhost` or a loopback IP address."""
    hostname = get_hostname(url)
    try:
        return hostname == "localhost" or ip_address(hostname).is_loopback
    except ValueError:
        return False
