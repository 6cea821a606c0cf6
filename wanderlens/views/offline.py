"""The installable web app: its manifest, its service worker, and the URLs that it saves."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from flask import Blueprint, Response, current_app, jsonify, render_template, url_for

from pipeline.street_map.tiles import find_surrounding_tiles
from wanderlens.services.fingerprints import compute_fingerprint
from wanderlens.store import landmark_queries, theme_queries
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.store.street_tiles import list_street_tile_keys
from wanderlens.views.context import get_application_state, get_guide_connection
from wanderlens.views.destinations import LANDMARKS_PER_PAGE
from wanderlens.views.query_parameters import get_destination_or_404

blueprint = Blueprint("offline", __name__)

MAX_SAVED_SIGHTS = 1_000
SAVED_ASSET_PATTERNS = ("icon.svg", "css/*.css", "js/**/*.js")
PRIVATE_ASSET_PATTERNS = ("css/curate*", "css/survey*", "js/curate/**", "js/survey*")
ICON_SIZES_PX = 192, 512
BACKGROUND_COLOR = "#fbf8f2"


@blueprint.get("/manifest.webmanifest")
def get_web_app_manifest() -> Response:
    """Return the manifest that lets a browser install the site, which may be under a sub-path."""
    root_url = url_for("home.show_home")
    response = jsonify(
        name=get_application_state().settings.site_name,
        id=root_url,
        scope=root_url,
        start_url=url_for(".show_saved_guides"),
        display="standalone",
        background_color=BACKGROUND_COLOR,
        theme_color=BACKGROUND_COLOR,
        icons=[
            {
                "src": url_for("static", filename=f"icon-{size}.png"),
                "sizes": f"{size}x{size}",
                "type": "image/png",
                "purpose": "any maskable",
            }
            for size in ICON_SIZES_PX
        ],
    )
    response.mimetype = "application/manifest+json"
    return response


@blueprint.get("/service-worker.js")
def get_service_worker() -> Response:
    """Send the service worker from the site's root, since its directory limits its scope."""
    return current_app.send_static_file("js/offline/service-worker.js")


@blueprint.get("/saved")
def show_saved_guides() -> str:
    """Show the guides saved in the browser. Offline, it replaces any page that is not saved."""
    return render_template("saved.html")


@blueprint.get("/layers/<slug>/offline.json")
def list_offline_urls(slug: str) -> Response:
    """Return the `urls` that destination `slug` needs offline, and a `version` of their content."""
    destination = get_destination_or_404(slug)
    sights = landmark_queries.list_ranked_sights(
        get_guide_connection(), destination.slug, MAX_SAVED_SIGHTS
    )
    urls = [
        *_generate_shell_urls(),
        *_generate_layer_urls(destination.slug, sights),
        *_generate_page_urls(destination, sights),
    ]
    return jsonify(
        name=destination.name,
        url=url_for("destinations.show_destination", slug=destination.slug),
        near_me_url=url_for("near_me.show_near_me", slug=destination.slug),
        version=compute_fingerprint(destination.fingerprint, urls),
        urls=urls,
    )


def _generate_shell_urls() -> Iterator[str]:
    yield url_for(".show_saved_guides")
    yield url_for(".get_web_app_manifest")
    yield url_for("maps.get_map_module", container="first")
    for filename in "leaflet.js", "leaflet.css":
        yield url_for("maps.get_leaflet_file", filename=filename)
    static_directory = Path(str(current_app.static_folder))
    for pattern in SAVED_ASSET_PATTERNS:
        for path in sorted(static_directory.glob(pattern)):
            asset = path.relative_to(static_directory)
            if not any(map(asset.full_match, PRIVATE_ASSET_PATTERNS)):
                yield url_for("static", filename=asset.as_posix())


def _generate_layer_urls(slug: str, sights: Sequence[Landmark]) -> Iterator[str]:
    """Yield the map's layers, with only those street tiles that surround one of `sights`."""
    yield url_for("map_data.get_photo_density", slug=slug)
    yield url_for("map_data.list_landmark_markers", slug=slug)
    yield url_for("map_data.list_street_tiles", slug=slug)
    keys = set(list_street_tile_keys(get_guide_connection(), slug))
    lats, lons = [sight.lat for sight in sights], [sight.lon for sight in sights]
    for zoom in sorted({int(key.partition("/")[0]) for key in keys}):
        for key in sorted(keys & find_surrounding_tiles(lats, lons, zoom)):
            yield url_for("map_data.get_street_tile", slug=slug, key=key)


def _generate_page_urls(destination: Destination, sights: Sequence[Landmark]) -> Iterator[str]:
    slug = destination.slug
    yield url_for("near_me.show_near_me", slug=slug)
    sight_counts = {
        "": destination.sight_count,
        **theme_queries.count_sights_by_theme(get_guide_connection(), slug),
    }
    for key, sight_count in sight_counts.items():
        theme = key or None
        yield url_for("destinations.show_destination", slug=slug, theme=theme)
        page_count = math.ceil(min(sight_count, MAX_SAVED_SIGHTS) / LANDMARKS_PER_PAGE)
        for page in range(1, page_count + 1) if page_count > 1 else ():
            yield url_for("destinations.show_destination", slug=slug, theme=theme, page=page)
    for sight in sights:
        yield url_for("landmarks.show_landmark", slug=slug, id=sight.id)
