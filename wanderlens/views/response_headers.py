"""Security headers, ETag validation and compression for every response."""

from urllib.parse import urlsplit

from flask import Flask, Response, request
from flask_compress import Compress

from wanderlens.services.export_formats import MEDIA_TYPES
from wanderlens.settings import Settings
from wanderlens.views.cross_origin import add_cors_headers, get_frame_ancestors

COMPRESSIBLE_MEDIA_TYPES = (
    *("text/html", "text/css", "text/javascript", "text/plain"),
    *("application/javascript", "application/json", "application/xml", "image/svg+xml"),
    *MEDIA_TYPES.values(),
)
MIN_COMPRESSED_BODY_BYTES = 600
GZIP_LEVEL = 4
"""Gives within 10% of the smallest size in a third of the time."""


def init_app(app: Flask, settings: Settings) -> None:
    """Register the response hooks on `app`; `settings` determine the allowed hosts."""
    app.config.update(
        COMPRESS_MIMETYPES=COMPRESSIBLE_MEDIA_TYPES,
        COMPRESS_MIN_SIZE=MIN_COMPRESSED_BODY_BYTES,
        COMPRESS_LEVEL=GZIP_LEVEL,
        COMPRESS_STREAMS=False,
        COMPRESS_EVALUATE_CONDITIONAL_REQUEST=False,
    )
    # Hooks run in reverse order of registration, so compression comes last.
    Compress(app)
    app.after_request(_apply_etag)
    policy, origins = _build_content_security_policy(settings), settings.origins
    security_headers = {
        "X-Content-Type-Options": "nosniff",
        # OpenStreetMap rejects tile requests that have no Referer header.
        "Referrer-Policy": "strict-origin-when-cross-origin",
    }

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(security_headers)
        frame_ancestors = get_frame_ancestors(origins)
        response.headers["Content-Security-Policy"] = f"{policy}; frame-ancestors {frame_ancestors}"
        add_cors_headers(response, origins)
        return response


def _apply_etag(response: Response) -> Response:
    """Add a hash of the body as the ETag of `response`, and answer a matching request with 304."""
    is_generator = response.is_streamed and not response.direct_passthrough
    if response.status_code != 200 or is_generator:
        return response
    # Buffer files, so that they are hashed and compressed like any other body.
    response.direct_passthrough = False
    response.make_sequence()
    if not response.cache_control.no_store:
        response.cache_control.no_cache = True
        # A weak ETag is valid for every content encoding.
        response.add_etag(overwrite=True, weak=True)
        response.make_conditional(request)
    return response


def _build_content_security_policy(settings: Settings) -> str:
    image_sources = ["'self'", "data:"]
    if not settings.offline:
        image_sources += settings.image_hosts.split()
    if settings.tiles:
        tile_url = urlsplit(settings.tiles.replace("{s}", "*"))
        if tile_url.netloc:
            image_sources.append(f"{tile_url.scheme}://{tile_url.netloc}")
    return (
        f"default-src 'self'; img-src {' '.join(image_sources)}; object-src 'none'; "
        "base-uri 'none'; form-action 'self'"
    )
