"""Curator login and logout, and access control for every URL under /curate."""

import re

from flask import Blueprint, Flask, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.urls import iri_to_uri

from wanderlens.store import curators
from wanderlens.store.database import Database
from wanderlens.views.context import get_application_state, get_read_connection
from wanderlens.views.rate_limits import RateLimit
from wanderlens.views.sessions import get_session_scope

blueprint = Blueprint("auth", __name__, url_prefix="/curate")

# Both limits include the IP address in their key. A limit per name alone would let anyone lock
# a curator out.
LOGIN_LIMIT_PER_NAME = RateLimit("tries at this name", max_per_minute=10)
LOGIN_LIMIT_PER_IP_ADDRESS = RateLimit("logins from your network", max_per_minute=120)
MAX_NAME_LENGTH = 100
CURATOR_URL_PATTERN = re.compile(r"/curate([/?][!-~]*)?")


def init_app(app: Flask) -> None:
    """Register the login check on `app`."""
    app.before_request(_require_login)


def get_curator_name() -> str:
    """Return the name of the logged-in curator."""
    return str(g.curator)


@blueprint.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    """Show the login form, or verify its credentials and redirect to the URL in `next`."""
    name = request.form.get("name", "").strip()[:MAX_NAME_LENGTH]
    is_submitted = request.method == "POST"
    if is_submitted:
        LOGIN_LIMIT_PER_NAME.record_request(request.remote_addr, name.casefold())
        LOGIN_LIMIT_PER_IP_ADDRESS.record_request(request.remote_addr)
        password = request.form.get("password", "")
        if token := curators.create_login(_get_accounts_database(), name, password):
            LOGIN_LIMIT_PER_NAME.reset_count(request.remote_addr, name.casefold())
            session.clear()
            session.permanent = True
            session["login"] = token
            return redirect(_get_next_url(), 303)
    elif g.curator:
        return redirect(_get_next_url())
    has_curators = bool(curators.list_curator_names(get_read_connection(_get_accounts_database())))
    page = render_template(
        "curate/login.html", name=name, is_rejected=is_submitted, has_curators=has_curators
    )
    return page, 403 if is_submitted else 200


@blueprint.post("/logout")
def log_out() -> ResponseReturnValue:
    """Revoke the login token, which also invalidates any copy of the cookie."""
    curators.delete_login(_get_accounts_database(), session["login"])
    session.clear()
    return redirect(url_for(".log_in"), 303)


def _require_login() -> ResponseReturnValue | None:
    """Redirect anonymous requests under /curate to the login page.

    The check is by path and not by decorator, so that a new route is protected by default.
    """
    if get_session_scope() != "curate":
        return None
    connection = get_read_connection(_get_accounts_database())
    g.curator = curators.find_curator_by_token(connection, session.get("login", ""))
    if g.curator or request.endpoint == "auth.log_in":
        return None
    requested_url = request.url.removeprefix(request.url_root.removesuffix("/"))
    next_url = iri_to_uri(requested_url) if request.method == "GET" else None
    # A form can only have been opened during a login, even if its cookie has since expired.
    has_ended = "login" in session or request.method == "POST"
    return redirect(url_for("auth.log_in", next=next_url, ended=1 if has_ended else None))


def _get_next_url() -> str:
    """Return the `next` parameter if it is under /curate, which prevents open redirects."""
    requested_url = request.args.get("next", "")
    home_url = url_for("curate.index")
    if CURATOR_URL_PATTERN.fullmatch(requested_url):
        return home_url + requested_url.removeprefix("/curate")
    return home_url


def _get_accounts_database() -> Database:
    """Return the real collection's database, whose accounts also apply to simulated data."""
    return get_application_state().data_directory.real.people
