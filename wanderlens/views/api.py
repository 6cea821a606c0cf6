"""The read-only JSON API. It sets no cookies; docs/routes.md describes its parameters."""

import json
from dataclasses import asdict

from flask import Blueprint, Response, get_template_attribute, jsonify, url_for

from wanderlens.services.export_formats import OSM_NOTICE
from wanderlens.services.search import search_guide
from wanderlens.store import json_queries, similarity
from wanderlens.views.context import get_collection, get_guide_connection, needs_osm_credit
from wanderlens.views.localized_names import format_landmark_name
from wanderlens.views.map_data import make_json_response
from wanderlens.views.model_cache import cache_until_next_build
from wanderlens.views.query_parameters import (
    get_destination_or_404,
    parse_flag,
    parse_int,
    parse_search_query,
    parse_similarity_system,
)
from wanderlens.views.recommendations import RecommendationRequest, recommend_for_visitor
from wanderlens.views.search import build_result_url
from wanderlens.views.trip_planning import plan_requested_trip
from wanderlens.views.visitor_selections import VisitorSelections
from wanderlens.views.walks import plan_requested_walk

blueprint = Blueprint("api", __name__, url_prefix="/api")

MAX_AUTOCOMPLETE_RESULTS = 8


@blueprint.after_request
def add_provenance_headers(response: Response) -> Response:
    """State in headers of `response` whether its data is simulated, and whom to credit."""
    if response.status_code == 200 and needs_osm_credit():
        response.headers["Wanderlens-Attribution"] = OSM_NOTICE
    response.headers["Wanderlens-Simulated"] = json.dumps(get_collection().simulated)
    return response


@blueprint.get("/destinations")
def list_destinations() -> Response:
    """List all destinations, largest first."""
    return make_json_response(
        json_queries.select_destinations_json(get_guide_connection(), get_collection().simulated)
    )


@blueprint.get("/destinations/<slug>/landmarks")
def list_landmarks(slug: str) -> Response:
    """List the landmarks of destination `slug` as GeoJSON points, in rank order."""
    return make_json_response(_serialize_feature_collection(get_destination_or_404(slug).slug))


@blueprint.get("/destinations/<slug>/similar")
def list_similar_destinations(slug: str) -> Response:
    """List the destinations most similar to `slug`, by descending score."""
    similar_destinations = similarity.list_similar_destinations(
        get_guide_connection(),
        get_destination_or_404(slug).slug,
        parse_similarity_system(),
        abroad=parse_flag("abroad"),
        limit=parse_int("limit", default=5, minimum=1, maximum=10),
    )
    return jsonify([asdict(destination) for destination in similar_destinations])


@blueprint.get("/destinations/<slug>/recommendations")
def list_recommendations(slug: str) -> Response:
    """List the recommended landmarks of destination `slug`, by descending score."""
    destination = get_destination_or_404(slug)
    recommendations = recommend_for_visitor(destination, RecommendationRequest.from_request())
    return jsonify(
        [
            {
                "id": recommendation.landmark.id,
                "name": format_landmark_name(recommendation.landmark),
                "score": recommendation.score,
                "because": recommendation.explanation,
                "url": url_for("landmarks.show_landmark", slug=slug, id=recommendation.landmark.id),
            }
            for recommendation in recommendations
        ]
    )


@blueprint.get("/destinations/<slug>/walk")
def get_walk(slug: str) -> Response:
    """Plan a walk in destination `slug`."""
    plan = plan_requested_walk(get_destination_or_404(slug), VisitorSelections.from_request())
    return jsonify(
        stops=[
            {
                "id": landmark.id,
                "name": format_landmark_name(landmark),
                "lat": landmark.lat,
                "lon": landmark.lon,
                "stay": stop.stay_minutes,
            }
            | plan.travel.serialize_leg(stop.leg)
            for stop, landmark in plan.stops
        ],
        metres=plan.walk.distance_m,
        minutes=plan.walk.total_minutes,
        left_out=[landmark.id for landmark in plan.omitted_landmarks],
    )


@blueprint.get("/destinations/<slug>/trip")
def get_trip(slug: str) -> Response:
    """Plan a trip of one or more days in destination `slug`."""
    return jsonify(plan_requested_trip(get_destination_or_404(slug)).serialize())


@blueprint.get("/search")
def list_autocomplete_results() -> Response:
    """List the destinations, sights, tags and towns that match `q`, best first."""
    results = search_guide(get_guide_connection(), parse_search_query(), MAX_AUTOCOMPLETE_RESULTS)
    render_note = get_template_attribute("parts/search_results.html", "render_result_note")
    return jsonify(
        [
            {
                "name": format_landmark_name(result.landmark) if result.landmark else result.name,
                "note": render_note(result).unescape(),
                "url": build_result_url(result),
            }
            for result in results
        ]
    )


@cache_until_next_build
def _serialize_feature_collection(slug: str) -> bytes:
    features = json_queries.select_landmark_features_json(get_guide_connection(), slug)
    simulated = json.dumps(get_collection().simulated)
    return f'{{"type":"FeatureCollection","simulated":{simulated},"features":{features}}}'.encode()
