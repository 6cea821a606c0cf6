"""Content fingerprints in the URLs of static files, which let browsers keep them for a year.

The fingerprint covers a whole directory and is a path segment, so the relative URLs of ES module
imports and of stylesheets inherit it without a build step.
"""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from flask import Flask, Response, g
from xstatic.pkg import leaflet

FINGERPRINT_BYTES = 6
FINGERPRINT_SEGMENT_PATTERN = re.compile(rf"([0-9a-f]{{{2 * FINGERPRINT_BYTES}}})/")
IMMUTABLE_CACHE_CONTROL = "public, max-age=31536000, immutable"


def init_app(app: Flask) -> None:
    """Make `url_for` prefix the `filename` of each static endpoint of `app` with a fingerprint."""
    fingerprints = {
        "static": compute_directory_fingerprint(Path(str(app.static_folder))),
        "maps.get_leaflet_file": compute_directory_fingerprint(Path(leaflet.BASE_DIR)),
    }

    @app.url_defaults
    def add_fingerprint(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint in fingerprints:
            values["filename"] = f"{fingerprints[endpoint]}/{values['filename']}"

    @app.url_value_preprocessor
    def remove_fingerprint(endpoint: str | None, values: dict[str, Any] | None) -> None:
        if endpoint not in fingerprints or not values:
            return
        if match := FINGERPRINT_SEGMENT_PATTERN.match(values["filename"]):
            values["filename"] = values["filename"][match.end() :]
            # A page from before an upgrade gets the current file, which must be revalidated.
            g.is_immutable = match[1] == fingerprints[endpoint]

    @app.after_request
    def mark_immutable(response: Response) -> Response:
        if g.get("is_immutable") and response.status_code < 400:
            response.headers["Cache-Control"] = IMMUTABLE_CACHE_CONTROL
            del response.headers["Expires"]
        return response


@cache
def compute_directory_fingerprint(directory: Path) -> str:
    """Hash the relative paths and the contents of all files under `directory`."""
    digest = hashlib.blake2b(digest_size=FINGERPRINT_BYTES)
    for path in sorted(filter(Path.is_file, directory.rglob("*"))):
        digest.update(path.relative_to(directory).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()
