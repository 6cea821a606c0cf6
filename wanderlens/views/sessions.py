"""Session cookies and CSRF protection for the survey and the curators' pages."""

from datetime import timedelta

from flask import Flask, Request, Response, g, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface, SessionMixin
from flask_wtf import CSRFProtect

from wanderlens.store.data_directory import load_secret_key
from wanderlens.store.database import Connection
from wanderlens.views.context import get_collection, get_read_connection
from wanderlens.views.languages import get_site_root
from wanderlens.views.translations import list_languages

SESSION_SCOPES = ("survey", "curate")
"""The first path segments under which a session exists."""


def init_app(app: Flask) -> None:
    """Enable scoped sessions and CSRF protection on `app`."""
    app.secret_key = load_secret_key(app.extensions["wanderlens"].data_directory)
    app.session_interface = ScopedSessionInterface()
    app.config.update(
        SESSION_COOKIE_SAMESITE="Lax",
        # A slow response must not restore a cookie that a later response has changed.
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        WTF_CSRF_TIME_LIMIT=None,  # A token is valid for as long as its session.
        WTF_CSRF_SSL_STRICT=False,  # Accept browsers that send no Referer header.
    )
    CSRFProtect(app)
    app.after_request(_disable_caching)


def get_session_scope() -> str | None:
    """Return the request's entry in `SESSION_SCOPES`, or None for a public URL."""
    return find_session_scope(request.path)


def find_session_scope(path: str) -> str | None:
    """Return the entry in `SESSION_SCOPES` that `path` is under, or None for a public path."""
    first_segment = path.lstrip("/").partition("/")[0]
    return first_segment if first_segment in SESSION_SCOPES else None


def get_people_connection() -> Connection:
    """Return the request's read-only connection to the database of edits and survey answers."""
    return get_read_connection(get_collection().people)


class ScopedSessionInterface(SecureCookieSessionInterface):
    """One cookie per session scope, restricted to that path. Public URLs have no session."""

    def get_cookie_name(self, app: Flask) -> str:
        return f"wanderlens-{get_session_scope()}"

    def get_cookie_path(self, app: Flask) -> str:
        return f"{get_site_root()}{g.get('cookie_path_prefix', '')}/{get_session_scope()}"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        return super().open_session(app, request) if get_session_scope() else None

    def save_session(self, app: Flask, session: SessionMixin, response: Response) -> None:
        """Repeat the survey's cookie under each language prefix, so that a switch keeps it."""
        languages = list_languages() if get_session_scope() == "survey" else ()
        for prefix in ("", *(f"/{language}" for language in languages)):
            g.cookie_path_prefix = prefix
            super().save_session(app, session, response)


def _disable_caching(response: Response) -> Response:
    if get_session_scope():
        response.headers["Cache-Control"] = "no-store"
    return response
