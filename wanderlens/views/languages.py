"""The language of a request: from the URL's first path segment, or else from the browser."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import flask_babel
from babel import Locale
from babel.support import NullTranslations
from flask import Flask, Response, g, has_request_context, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import LanguageAccept
from werkzeug.http import parse_accept_header

from wanderlens.views.translations import (
    SOURCE_LANGUAGE,
    compile_catalog,
    list_languages,
    load_script_messages,
)

PREFIX_KEY = "wanderlens.language"
"""The WSGI environment key of the language that the URL starts with."""
JSON_BLUEPRINTS = ("api", "map_data")
"""Programs read these routes, so only the URL selects their language."""
SOURCE_LOCALE = Locale("en", "GB")


class LanguagePrefixMiddleware:
    """Move a leading `/de` to `SCRIPT_NAME`, so that routes ignore it and `url_for` keeps it."""

    def __init__(self, application: WSGIApplication) -> None:
        self._application = application

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        language, _, path = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if language in list_languages():
            environ[PREFIX_KEY] = language
            environ["SCRIPT_NAME"] = f"{environ.get('SCRIPT_NAME', '').rstrip('/')}/{language}"
            environ["PATH_INFO"] = f"/{path}"
        return self._application(environ, start_response)


class CatalogDomain(flask_babel.Domain):
    """A Flask-Babel domain that reads .po files, where the base class needs compiled .mo files."""

    def get_translations(self) -> NullTranslations:
        return compile_catalog(get_language())


def init_app(app: Flask) -> None:
    """Enable translation and language prefixes on `app`. Call this before adding `ProxyFix`."""
    flask_babel.Babel(app, locale_selector=get_locale)
    flask_babel.get_babel(app).domain_instance = CatalogDomain()
    app.wsgi_app = LanguagePrefixMiddleware(app.wsgi_app)  # type: ignore[method-assign]
    app.before_request(_redirect_workbench)
    app.after_request(_add_language_headers)
    app.url_defaults(_pass_language_to_json_route)
    app.jinja_env.policies["ext.i18n.trimmed"] = True
    app.jinja_env.globals.update(
        get_language=get_language,
        list_languages=list_languages,
        get_native_language_name=get_native_language_name,
        build_language_url=build_language_url,
        get_script_messages=lambda: load_script_messages(get_language()),
    )


def get_language() -> str:
    """Return the request's tag from `list_languages`, or the source language outside a request."""
    if not has_request_context():
        return SOURCE_LANGUAGE
    if "language" not in g:
        g.language = _get_fixed_language() or negotiate_language(
            request.headers.get("Accept-Language")
        )
    return str(g.language)


def get_locale() -> Locale:
    """Return the locale that formats numbers, dates and units in the request's language."""
    return _parse_locale(get_language())


def get_native_language_name(language: str) -> str:
    """Return the name of `language` in that language, such as "Deutsch"."""
    name = Locale.parse(language, sep="-").display_name or language
    return name[:1].upper() + name[1:]


def get_site_root() -> str:
    """Return the URL-encoded path at which the site is mounted, without a language prefix."""
    prefix = request.environ.get(PREFIX_KEY)
    return quote(request.script_root.removesuffix(f"/{prefix}") if prefix else request.script_root)


def build_language_url(language: str | None) -> str:
    """Return the current URL with the prefix of `language`, or with no prefix for None."""
    prefix = f"/{language}" if language else ""
    query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "lang"])
    return f"{get_site_root()}{prefix}{quote(request.path)}{'?' if query else ''}{query}"


@cache
def _parse_locale(language: str) -> Locale:
    return SOURCE_LOCALE if language == SOURCE_LANGUAGE else Locale.parse(language, sep="-")


def _is_workbench_request() -> bool:
    return request.path.split("/")[1] == "curate"


def _get_fixed_language() -> str | None:
    """Return the language that the URL determines, or None if it depends on the browser."""
    if _is_workbench_request():
        return SOURCE_LANGUAGE
    language = request.environ.get(PREFIX_KEY) or request.args.get("lang")
    if language in list_languages():
        return str(language)
    is_json_route = request.blueprint in JSON_BLUEPRINTS or request.path.startswith("/api/")
    return SOURCE_LANGUAGE if is_json_route else None


@lru_cache(256)
def negotiate_language(accept_language: str | None) -> str:
    """Return the tag from `list_languages` that best suits the header value `accept_language`."""
    # `best_match` would prefer an exact "en" of lower quality to a regional "de-AT".
    languages = {language.lower(): language for language in list_languages()}
    for tag, quality in parse_accept_header(accept_language, LanguageAccept):
        language = languages.get(tag.lower()) or languages.get(tag.lower().partition("-")[0])
        if language and quality > 0:
            return language
    return SOURCE_LANGUAGE


def _pass_language_to_json_route(endpoint: str, values: dict[str, Any]) -> None:
    is_json_route = endpoint.partition(".")[0] in JSON_BLUEPRINTS
    if is_json_route and get_language() != SOURCE_LANGUAGE and PREFIX_KEY not in request.environ:
        values.setdefault("lang", get_language())


def _redirect_workbench() -> ResponseReturnValue | None:
    """Remove the language prefix from a workbench URL, whose session cookie has one path."""
    if PREFIX_KEY in request.environ and _is_workbench_request():
        return redirect(build_language_url(None))
    return None


def _add_language_headers(response: Response) -> Response:
    # Static files never call `get_language`, and do not vary.
    if "language" in g or response.mimetype == "text/html":
        response.headers["Content-Language"] = get_language()
        if _get_fixed_language() is None:
            response.vary.add("Accept-Language")
    return response
