"""A cache of rendered and compressed public responses, in front of Flask.

A hit costs less than Flask's dispatch of an empty route. Every request first checks that its
data is unchanged, so a response is never stale, whichever process wrote to it.
"""

import sys
import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cachetools import LRUCache, cached
from flask import Flask, Response
from werkzeug import Response as BaseResponse
from werkzeug.http import parse_etags, parse_set_header, remove_entity_headers

from wanderlens.views.context import ApplicationState, has_read_people_database
from wanderlens.views.languages import PREFIX_KEY, negotiate_language
from wanderlens.views.sessions import find_session_scope

SHARED_PARAMETERS = frozenset({"abroad", "lang", "limit", "month", "page", "system", "theme"})
"""A URL with any other parameter, such as a visitor's likes, search or position, is not cached."""
VARY_HEADERS = frozenset({"accept-encoding", "accept-language", "origin"})
"""The request headers in the key. A response that varies on any other is not cached."""
KEY_VARIABLES = (
    *("wsgi.url_scheme", "HTTP_HOST", "SCRIPT_NAME", "PATH_INFO", "QUERY_STRING"),
    *(PREFIX_KEY, "HTTP_ACCEPT_ENCODING", "HTTP_ORIGIN"),
)
ENTRY_OVERHEAD_BYTES = 3_000
"""The memory of an entry's headers and Python objects."""


@dataclass(frozen=True, slots=True)
class BufferedResponse:
    """A complete WSGI response."""

    status: str
    headers: list[tuple[str, str]]
    body: bytes
    etag: str | None
    size_bytes: int
    """The memory of its entry, or `sys.maxsize`, which no cache admits, if it is not cacheable."""


class ResponseCache:
    """WSGI middleware that keeps up to `max_bytes` of the responses of `app`, by LRU.

    All entries are discarded when the result of `read_version` changes. Concurrent misses of one
    key wait for a single call of `app`.
    """

    def __init__(
        self, app: WSGIApplication, read_version: Callable[[], Hashable], max_bytes: int
    ) -> None:
        self._app = app
        self._read_version = read_version
        self._version: Hashable = None
        self._fetch_response = cached(
            LRUCache[Hashable, BufferedResponse](max_bytes, lambda response: response.size_bytes),
            key=_compute_key,
            condition=threading.Condition(),
        )(self._render_response)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not _is_shared_request(environ):
            return self._app(environ, start_response)
        version = self._read_version()
        if version != self._version:
            self._version = version
            self._fetch_response.cache_clear()
        response = self._fetch_response(environ, version)
        headers, client_etags = response.headers.copy(), environ.get("HTTP_IF_NONE_MATCH")
        if (
            client_etags
            and response.etag
            and parse_etags(client_etags).contains_weak(response.etag)
        ):
            remove_entity_headers(headers)
            start_response("304 Not Modified", headers)
            return []
        start_response(response.status, headers)
        return [response.body]

    def _render_response(self, environ: WSGIEnvironment, version: Hashable) -> BufferedResponse:
        unconditional = {name: environ[name] for name in environ if not name.startswith("HTTP_IF_")}
        response = BaseResponse.from_app(self._app, unconditional, buffered=True)
        del response.headers["Date"]  # The server adds the current one.
        body = response.get_data()
        key_bytes = sum(len(environ.get(name, "")) for name in KEY_VARIABLES)
        size_bytes = len(body) + key_bytes + ENTRY_OVERHEAD_BYTES
        return BufferedResponse(
            status=response.status,
            headers=response.headers.to_wsgi_list(),
            body=body,
            etag=response.get_etag()[0],
            size_bytes=size_bytes if _is_shared_response(response) else sys.maxsize,
        )


def init_app(app: Flask) -> None:
    """Put a cache of `Settings.cache_mb` megabytes in front of `app`."""
    state: ApplicationState = app.extensions["wanderlens"]
    app.after_request(_mark_private_response)
    if max_bytes := state.settings.cache_mb * 10**6:
        cache = ResponseCache(app.wsgi_app, state.public_state.read_version, max_bytes)
        app.wsgi_app = cache  # type: ignore[method-assign]


def _compute_key(environ: WSGIEnvironment, version: Hashable) -> tuple[Hashable, ...]:
    """Include `version`, so that a response whose rendering spans a commit is not reused."""
    language = negotiate_language(environ.get("HTTP_ACCEPT_LANGUAGE"))
    return version, language, *map(environ.get, KEY_VARIABLES)


def _mark_private_response(response: Response) -> Response:
    """Exclude a response that read people.db, of which the version covers only the public study."""
    if has_read_people_database():
        response.cache_control.private = True
    return response


def _is_shared_request(environ: WSGIEnvironment) -> bool:
    query = environ.get("QUERY_STRING")
    return (
        environ["REQUEST_METHOD"] == "GET"
        and "HTTP_RANGE" not in environ
        and not find_session_scope(environ.get("PATH_INFO", ""))
        and (not query or SHARED_PARAMETERS.issuperset(name for name, _ in parse_qsl(query)))
    )


def _is_shared_response(response: BaseResponse) -> bool:
    vary_headers = parse_set_header(", ".join(response.headers.getlist("Vary")))
    return (
        response.status_code == 200
        and not (response.cache_control.no_store or response.cache_control.private)
        and "Set-Cookie" not in response.headers
        and vary_headers.as_set() <= VARY_HEADERS
    )
