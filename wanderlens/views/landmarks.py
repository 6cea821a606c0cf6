"""The page of one landmark."""

from flask import Blueprint, redirect, render_template, url_for
from werkzeug import Response

from wanderlens.services.similarity import find_similar_landmarks
from wanderlens.store import landmark_queries
from wanderlens.views import sight_facts
from wanderlens.views.context import get_guide_connection
from wanderlens.views.map_config import (
    compute_bounds,
    create_destination_map,
    create_landmark_marker,
    create_numbered_markers,
)
from wanderlens.views.photos import load_credited_photos
from wanderlens.views.query_parameters import get_destination_or_404, get_landmark_or_404
from wanderlens.views.travel import DestinationTravel

blueprint = Blueprint("landmarks", __name__)

MAX_NEARBY_LANDMARKS = 6
NEARBY_CANDIDATE_COUNT = 12
"""The nearest by straight line, which are then ordered by the distance on foot."""
MAP_MARGIN_M = 300


@blueprint.get("/destinations/<slug>/landmarks/<int:id>")
def show_landmark(slug: str, id: int) -> str | Response:
    """Show landmark `id`, or redirect to its canonical URL if `slug` or `id` is outdated."""
    destination = get_destination_or_404(slug)
    landmark = get_landmark_or_404(id)
    if (landmark.destination, landmark.id) != (slug, id):
        return redirect(url_for(".show_landmark", slug=landmark.destination, id=landmark.id))
    connection = get_guide_connection()
    details = landmark_queries.get_landmark_details(connection, id)
    photo_keys = {entry["photo_index"]: entry["key"] for entry in details["keys"] or []}
    photos = load_credited_photos(photo_keys.values())
    transitions = details["next"] or []
    landmarks_by_rank = landmark_queries.get_landmarks_by_rank(
        connection, slug, [transition["rank"] for transition in transitions]
    )
    nearby = landmark_queries.find_nearest_sights(connection, landmark, NEARBY_CANDIDATE_COUNT)
    parent_ids = [landmark.parent_id] if landmark.parent_id else []
    parent = next(iter(landmark_queries.get_landmarks_by_id(connection, parent_ids).values()), None)
    setting = sight_facts.find_setting(connection, landmark, nearby, destination)
    spots = sight_facts.list_photo_spots(connection, landmark)
    spot_landmarks = [spot.landmark for spot in spots]
    spot_markers = [
        marker | {"is_name_hidden": spot.is_name_redundant}
        for spot, marker in zip(spots, create_numbered_markers(spot_landmarks), strict=True)
    ]
    return render_template(
        "landmark.html",
        destination=destination,
        landmark=landmark,
        details=details,
        parent=parent,
        setting=sight_facts.compute_offset(parent, landmark) if parent else setting,
        subjects=sight_facts.list_subjects(landmark, details["topics"]),
        distinction=sight_facts.find_distinction(connection, landmark),
        spots=spots,
        photos_by_index={index: photos[key] for index, key in photo_keys.items() if key in photos},
        next_landmarks=[
            (landmarks_by_rank[transition["rank"]], transition["photographer_count"])
            for transition in transitions
        ],
        nearby_landmarks=DestinationTravel.load(destination).find_nearest(
            landmark, [other for other, _ in nearby], MAX_NEARBY_LANDMARKS
        ),
        similar_landmarks=find_similar_landmarks(connection, id),
        map_config=create_destination_map(
            destination,
            compute_bounds([landmark, *spot_landmarks], MAP_MARGIN_M),
            markers=[create_landmark_marker(landmark), *spot_markers],
            outlines=[details["outline"]],
        ),
    )
