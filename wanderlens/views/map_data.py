"""The JSON layers that a map fetches after its page has loaded."""

import json
from functools import lru_cache

from flask import Blueprint, Response, abort, jsonify, url_for

from pipeline import gazetteer
from pipeline.core.geo import METRES_PER_DEGREE
from pipeline.guide_records import encode_point_layer
from wanderlens.store import json_queries, landmark_queries
from wanderlens.store.artifacts import read_artifact
from wanderlens.store.street_tiles import list_street_tile_keys, read_street_tile
from wanderlens.views.context import get_guide_connection
from wanderlens.views.languages import get_language
from wanderlens.views.localized_names import format_landmark_name, translate_name
from wanderlens.views.model_cache import cache_until_next_build
from wanderlens.views.query_parameters import (
    get_destination_or_404,
    parse_int,
    parse_optional_float,
)
from wanderlens.views.translations import SOURCE_LANGUAGE

blueprint = Blueprint("map_data", __name__, url_prefix="/layers")


def make_json_response(body: str | bytes) -> Response:
    """Wrap `body`, which is already serialized JSON, in a response."""
    return Response(body, mimetype="application/json")


@blueprint.get("/world.json")
def get_world_density() -> Response:
    """Return the inhabited grid cells of the world, or of `width` degrees around `lat`, `lon`."""
    lat = parse_optional_float("lat", -90, 90) or 0
    # Longitudes exceed ±180 in a view that crosses the antimeridian.
    lon = parse_optional_float("lon", -540, 540) or 0
    width_degrees = parse_int("width", default=360, minimum=1, maximum=360)
    return make_json_response(_serialize_world_density(lat, lon, width_degrees))


@blueprint.get("/destinations.json")
def list_destination_markers() -> Response:
    """Return the marker layer of all destinations."""
    url_prefix = url_for("destinations.list_destinations") + "/"
    return make_json_response(_serialize_destination_markers(url_prefix))


@blueprint.get("/<slug>/density.json")
def get_photo_density(slug: str) -> Response:
    """Return the photographer density grid of destination `slug`."""
    destination = get_destination_or_404(slug)
    return make_json_response(read_artifact(get_guide_connection(), destination.slug, "density"))


@blueprint.get("/<slug>/landmarks.json")
def list_landmark_markers(slug: str) -> Response:
    """Return the marker layer of the landmarks and districts of destination `slug`."""
    destination = get_destination_or_404(slug)
    url_prefix = url_for("landmarks.show_landmark", slug=destination.slug, id=0).removesuffix("0")
    return make_json_response(_serialize_landmark_markers(slug, url_prefix, get_language()))


@blueprint.get("/<slug>/streets.json")
def list_street_tiles(slug: str) -> Response:
    """Return the URL of each street tile of destination `slug`, by its key "zoom/x/y"."""
    slug = get_destination_or_404(slug).slug
    keys = list_street_tile_keys(get_guide_connection(), slug)
    return jsonify({key: url_for(".get_street_tile", slug=slug, key=key) for key in keys})


@blueprint.get("/<slug>/streets/<path:key>.json")
def get_street_tile(slug: str, key: str) -> Response:
    """Return the street tile of destination `slug` whose `key` is "zoom/x/y"."""
    tile = read_street_tile(get_guide_connection(), get_destination_or_404(slug).slug, key)
    return make_json_response(tile or abort(404, "The street map has no such tile."))


@cache_until_next_build
def _serialize_destination_markers(url_prefix: str) -> str:
    markers_json = json_queries.select_destination_points_json(get_guide_connection())
    return _serialize_marker_layer(url_prefix, markers_json, districts=[])


@cache_until_next_build
def _serialize_landmark_markers(slug: str, url_prefix: str, language: str) -> str:
    connection = get_guide_connection()
    overview = json.loads(read_artifact(connection, slug, "page"))
    markers_json = json_queries.select_landmark_points_json(connection, slug)
    if language != SOURCE_LANGUAGE:
        markers_json = _translate_markers(markers_json, slug)
        for district in overview["districts"]:
            district["name"] = translate_name(district["name"], slug)
    return _serialize_marker_layer(url_prefix, markers_json, overview["districts"])


def _translate_markers(markers_json: str, slug: str) -> str:
    """Replace the name in each marker of `markers_json` with that in the request's language."""
    markers = json.loads(markers_json)
    sights = landmark_queries.list_ranked_sights(get_guide_connection(), slug, len(markers))
    names = {sight.id: format_landmark_name(sight) for sight in sights}
    return json.dumps(
        [[id, names.get(id, name), *fields] for id, name, *fields in markers],
        ensure_ascii=False,
        separators=(",", ":"),
    )


def _serialize_marker_layer(url_prefix: str, markers_json: str, districts: list[object]) -> str:
    """Serialize a layer in which each marker links to `url_prefix` followed by its id."""
    url_json, districts_json = json.dumps(url_prefix), json.dumps(districts)
    return f'{{"url":{url_json},"districts":{districts_json},"markers":{markers_json}}}'


@lru_cache(64)
def _serialize_world_density(lat: float, lon: float, width_degrees: float) -> str:
    cells, spacing_degrees = gazetteer.compute_inhabited_grid(lat, lon, width_degrees)
    layer = encode_point_layer(cells, METRES_PER_DEGREE * spacing_degrees)
    return json.dumps([layer], separators=(",", ":"))
