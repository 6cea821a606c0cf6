"""The page of the closest sights. The browser finds them, so the position never reaches us."""

from flask import Blueprint, render_template, url_for

from wanderlens.store import landmark_queries
from wanderlens.views.context import get_guide_connection
from wanderlens.views.map_config import create_overview_map, create_world_map
from wanderlens.views.query_parameters import get_destination_or_404

blueprint = Blueprint("near_me", __name__)

INITIAL_SIGHT_COUNT = 10
"""The top sights that the map fits until the position is known."""


@blueprint.get("/near-me")
@blueprint.get("/destinations/<slug>/near-me")
def show_near_me(slug: str | None = None) -> str:
    """Show the sights of destination `slug` by distance; without it, open the nearest one."""
    if slug is None:
        destination = None
        map_config = create_world_map(marker_layer_url=url_for("map_data.list_destination_markers"))
    else:
        destination = get_destination_or_404(slug)
        sights = landmark_queries.list_ranked_sights(
            get_guide_connection(), slug, INITIAL_SIGHT_COUNT
        )
        map_config = create_overview_map(destination, sights)
    return render_template("near_me.html", destination=destination, map_config=map_config)
