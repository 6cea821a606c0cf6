"""Recommendations from one photographer's photos. They reveal where that person has been."""

from flask import Blueprint, render_template, request

from pipeline.recommend.photographer_recommender import (
    RECOMMENDATION_METHODS,
    PhotographerRecommender,
    RecommendationMethod,
)
from pipeline.recommend.recommender import Recommender
from wanderlens.store.artifacts import find_photographer_index
from wanderlens.store.destination_queries import Destination
from wanderlens.views import map_config, query_parameters
from wanderlens.views.context import get_guide_connection
from wanderlens.views.model_cache import load_model
from wanderlens.views.recommendations import ExplainedRecommendation, add_explanations

blueprint = Blueprint("photographer", __name__)


@blueprint.get("/destinations/<slug>/photographer")
def show_recommendations(slug: str) -> str:
    """Render the recommendations of `method` for the photographer whose id or name is `name`."""
    destination = query_parameters.get_destination_or_404(slug)
    name = request.args.get("name", "").strip()
    method: RecommendationMethod = query_parameters.parse_choice(
        "method", RECOMMENDATION_METHODS, "ours"
    )
    photographer_index = find_photographer_index(get_guide_connection(), destination.slug, name)
    recommendations = _recommend_landmarks(destination, photographer_index, method)
    landmarks = [recommendation.landmark for recommendation in recommendations]
    return render_template(
        "curate/photographer.html",
        destination=destination,
        name=name,
        is_known=photographer_index is not None,
        method=method,
        recommendations=recommendations,
        map_config=map_config.create_numbered_map(destination, landmarks),
    )


def _recommend_landmarks(
    destination: Destination, photographer_index: int | None, method: RecommendationMethod
) -> list[ExplainedRecommendation]:
    if photographer_index is None or not destination.sight_count:
        return []
    recommender = load_model(Recommender, destination.slug, "recommender")
    model = load_model(PhotographerRecommender, destination.slug, "photographer_recommender")
    recommendations = model.recommend_landmarks(photographer_index, recommender, method)
    return add_explanations(destination, recommendations)
