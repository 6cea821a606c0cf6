"""The application factory."""

import mimetypes
from pathlib import Path

from flask import Flask, abort, request
from werkzeug.middleware.proxy_fix import ProxyFix

from wanderlens.services.shared_services import SharedServices
from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory
from wanderlens.views import (
    api,
    auth,
    context,
    curate,
    destinations,
    downloads,
    errors,
    home,
    landmarks,
    languages,
    map_data,
    maps,
    near_me,
    offline,
    recommendations,
    response_cache,
    response_headers,
    search,
    sessions,
    similar,
    site,
    static_files,
    studies,
    survey,
    tags,
    templating,
    trips,
    walks,
)

BLUEPRINT_MODULES = (
    *(home, destinations, landmarks, similar, tags, search, recommendations, walks, trips),
    *(survey, auth, curate, studies),
    *(downloads, maps, map_data, near_me, offline, api, site),
)
MAX_REQUEST_BODY_BYTES = 64 * 1024
ASSET_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def get_asset_root() -> Path:
    """Return the parent of `templates/` and `static/`: the package in a wheel, or the checkout."""
    package = Path(__file__).parents[1]
    return package if (package / "templates").is_dir() else package.parent


def create_application(settings: Settings, services: SharedServices | None = None) -> Flask:
    """Create the Flask application that serves the data directory of `settings`.

    Without the `services` of a supervisor process, it has its own rate limits and rebuild worker.
    """
    # Windows takes these from the registry, and `nosniff` blocks an asset whose type is wrong.
    for suffix, media_type in ASSET_MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = Flask("wanderlens", root_path=str(get_asset_root()))
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BODY_BYTES
    app.url_map.strict_slashes = False  # Accept a trailing slash, as in /survey/.
    context.init_app(app, settings)
    services = services or SharedServices.start(DataDirectory(settings.data))
    app.extensions.update(
        rate_limiter=services.rate_limiter, rebuild_worker=services.rebuild_worker
    )
    static_files.init_app(app)  # Hooks run in reverse, so its Cache-Control header prevails.
    response_headers.init_app(app, settings)
    templating.init_app(app)
    app.jinja_env.globals.update(
        SITE_NAME=settings.site_name, REMOVAL_CONTACT=settings.removal_contact
    )
    response_cache.init_app(app)  # The innermost middleware, which sees paths without prefixes.
    languages.init_app(app)
    errors.init_app(app)
    app.before_request(_refuse_oversized_chunked_body)
    auth.init_app(app)  # Before the CSRF check, so that an anonymous POST redirects to login.
    sessions.init_app(app)
    for module in BLUEPRINT_MODULES:
        app.register_blueprint(module.blueprint)
    if proxy_count := settings.proxies:
        middleware = ProxyFix(
            app.wsgi_app,
            x_for=proxy_count,
            x_proto=proxy_count,
            x_host=proxy_count,
            x_prefix=proxy_count,
        )
        app.wsgi_app = middleware  # type: ignore[method-assign]
    return app


def _refuse_oversized_chunked_body() -> None:
    """Abort with status 413 where Werkzeug would silently truncate a body of unknown length."""
    is_chunked = request.method == "POST" and request.content_length is None
    if is_chunked and len(request.get_data()) >= MAX_REQUEST_BODY_BYTES:
        abort(413)
