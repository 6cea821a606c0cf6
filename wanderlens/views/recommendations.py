"""The personalized pages, and the plain-language explanation of each recommendation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from flask import Blueprint, Response, jsonify, render_template
from flask_babel import gettext

from pipeline.recommend.photographer_recommender import (
    RECOMMENDATION_METHODS,
    PhotographerRecommender,
)
from pipeline.recommend.preferences import Preferences
from pipeline.recommend.recommendation import Recommendation
from pipeline.recommend.recommender import Recommender
from pipeline.text.themes import THEME_LABELS
from wanderlens.services.similarity import find_destinations_by_concepts
from wanderlens.store import destination_queries, landmark_queries, similarity, theme_queries
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.views import map_config, query_parameters
from wanderlens.views.context import get_guide_connection
from wanderlens.views.errors import abort_translated
from wanderlens.views.localized_names import format_landmark_name, translate_term
from wanderlens.views.model_cache import load_model
from wanderlens.views.template_filters import format_count, format_distance, format_inline_theme
from wanderlens.views.visitor_selections import VisitorSelections, load_current_landmarks

DEFAULT_RECOMMENDATION_COUNT = 10
MAX_RECOMMENDATIONS = 100

blueprint = Blueprint("recommendations", __name__)


@dataclass(frozen=True)
class ExplainedRecommendation:
    landmark: Landmark
    score: float
    explanation: str


@dataclass(frozen=True)
class RecommendationRequest:
    selections: VisitorSelections
    themes: list[str]
    novelty: float
    limit: int
    method: str = "ours"
    """One of `RECOMMENDATION_METHODS`. The paper's method reads neither themes nor novelty."""

    @classmethod
    def from_request(cls) -> Self:
        """Parse the query string of the current request."""
        return cls(
            VisitorSelections.from_request(),
            query_parameters.parse_choices("themes", THEME_LABELS),
            query_parameters.parse_optional_float("gems", 0, 1) or 0,
            query_parameters.parse_int(
                "limit", DEFAULT_RECOMMENDATION_COUNT, 1, MAX_RECOMMENDATIONS
            ),
            query_parameters.parse_choice("method", RECOMMENDATION_METHODS, "ours"),
        )


@blueprint.get("/destinations/<slug>/for-you")
def show_recommendations(slug: str) -> str:
    destination = query_parameters.get_destination_or_404(slug)
    parameters = RecommendationRequest.from_request()
    recommendations = recommend_for_visitor(destination, parameters)
    landmarks = [recommendation.landmark for recommendation in recommendations]
    return render_template(
        "for_you.html",
        destination=destination,
        parameters=parameters,
        recommendations=recommendations,
        themes=theme_queries.count_sights_by_theme(get_guide_connection(), slug),
        map_config=map_config.create_numbered_map(destination, landmarks),
    )


@blueprint.get("/list/ids")
def resolve_selection_ids() -> Response:
    """Map each id in `liked` and `seen` to its current id. An id that leads nowhere is omitted."""
    # Browsers delete the omitted ids, so a guide that is still being built must not answer.
    if not destination_queries.list_largest_destinations(get_guide_connection(), limit=1):
        abort_translated(503, "There is no guide yet.")
    ids = [
        *query_parameters.parse_landmark_ids("liked"),
        *query_parameters.parse_landmark_ids("seen"),
    ]
    landmarks_by_id = load_current_landmarks(ids)
    return jsonify({issued_id: landmark.id for issued_id, landmark in landmarks_by_id.items()})


@blueprint.get("/list")
def show_selections() -> str:
    db, selections = get_guide_connection(), VisitorSelections.from_request()
    landmarks_by_id = {landmark.id: landmark for landmark in [*selections.liked, *selections.seen]}
    landmarks_by_slug: dict[str, list[Landmark]] = {}
    for landmark in landmarks_by_id.values():
        landmarks_by_slug.setdefault(landmark.destination, []).append(landmark)
    slugs = list(landmarks_by_slug)
    concepts = similarity.get_mean_concept_weights(db, selections.ids["liked"])
    matches = find_destinations_by_concepts(db, concepts, exclude=slugs) if concepts else []
    destinations = destination_queries.get_destinations_by_slug(
        db, slugs + [match.slug for match in matches]
    )
    return render_template(
        "selections.html",
        selections=selections,
        landmark_groups=[
            (destinations[slug], landmarks) for slug, landmarks in landmarks_by_slug.items()
        ],
        recommended_destinations=[
            (destinations[match.slug], match.shared_tags) for match in matches
        ],
    )


def recommend_for_visitor(
    destination: Destination, parameters: RecommendationRequest
) -> list[ExplainedRecommendation]:
    """Recommend landmarks of `destination` for the selections and options in `parameters`."""
    if not destination.sight_count:
        return []
    liked_ranks, seen_ranks = parameters.selections.get_ranks(destination.slug)
    recommender = load_model(Recommender, destination.slug, "recommender")
    if parameters.method == "paper":
        model = load_model(PhotographerRecommender, destination.slug, "photographer_recommender")
        return add_explanations(
            destination,
            model.recommend_for_likes(liked_ranks, seen_ranks, recommender, parameters.limit),
        )
    liked_elsewhere = [
        landmark
        for landmark in parameters.selections.liked
        if landmark.destination != destination.slug
    ]
    recommendations = recommender.recommend_landmarks(
        liked_ranks,
        seen_ranks,
        parameters.themes,
        _infer_preferences(liked_elsewhere),
        parameters.novelty,
        parameters.limit,
    )
    return add_explanations(destination, recommendations, parameters.themes, liked_elsewhere)


def pair_landmarks_by_theme(
    landmarks: Sequence[Landmark], candidates: Sequence[Landmark]
) -> list[tuple[str, Landmark, Landmark]]:
    """Pair each of `landmarks` with the first unused one of `candidates` with its main theme.

    Return (theme, landmark, candidate) for each landmark that has a match.
    """
    unused = [candidate for candidate in candidates if candidate.themes]
    pairs = []
    for landmark in landmarks:
        matches = (candidate for candidate in unused if candidate.themes[:1] == landmark.themes[:1])
        if match := next(matches, None):
            unused.remove(match)
            pairs.append((landmark.themes[0], landmark, match))
    return pairs


def _infer_preferences(liked: Sequence[Landmark]) -> Preferences:
    if not liked:
        return Preferences()
    theme_counts = Counter(theme for landmark in liked for theme in landmark.themes)
    landmark_ids = [landmark.id for landmark in liked]
    return Preferences(
        themes={theme: count / len(liked) for theme, count in theme_counts.items()},
        concepts=similarity.get_mean_concept_weights(get_guide_connection(), landmark_ids),
    )


def add_explanations(
    destination: Destination,
    recommendations: Sequence[Recommendation],
    selected_themes: Sequence[str] = (),
    liked_elsewhere: Sequence[Landmark] = (),
) -> list[ExplainedRecommendation]:
    """Pair each of `recommendations` with its landmark and a sentence that says why."""
    ranks = [
        rank
        for recommendation in recommendations
        for rank in (recommendation.landmark_rank, recommendation.reason.liked_rank)
        if rank is not None
    ]
    landmarks = landmark_queries.get_landmarks_by_rank(
        get_guide_connection(), destination.slug, ranks
    )
    return [
        ExplainedRecommendation(
            landmarks[recommendation.landmark_rank],
            recommendation.score,
            _format_explanation(recommendation, landmarks, selected_themes, liked_elsewhere),
        )
        for recommendation in recommendations
    ]


def _format_explanation(
    recommendation: Recommendation,
    landmarks_by_rank: Mapping[int, Landmark],
    selected_themes: Sequence[str],
    liked_elsewhere: Sequence[Landmark],
) -> str:
    reason, landmark = recommendation.reason, landmarks_by_rank[recommendation.landmark_rank]
    liked = None if reason.liked_rank is None else landmarks_by_rank[reason.liked_rank]
    liked_name = format_landmark_name(liked) if liked else ""
    theme, concept = format_inline_theme(reason.theme or ""), translate_term(reason.concept or "")
    photographers = format_count(
        reason.photographer_count or landmark.photographer_count, "photographer"
    )
    match reason.kind:
        case "covisit":
            return gettext(
                "You liked %(liked_name)s, and %(photographers)s went to both.",
                liked_name=liked_name,
                photographers=photographers,
            )
        case "neighbors":
            return gettext(
                "Among those with a taste closest to yours, %(photographers)s came here.",
                photographers=photographers,
            )
        case "similar" if reason.concept:
            return gettext(
                "You liked %(liked_name)s, and photos of both say “%(concept)s”.",
                liked_name=liked_name,
                concept=concept,
            )
        case "similar":
            return gettext(
                "More %(theme)s, since you liked %(liked_name)s.",
                theme=theme,
                liked_name=liked_name,
            )
        case "nearby":
            distance = format_distance(reason.distance_m or 0)
            return gettext(
                "It is about %(distance)s from %(liked_name)s, which you liked.",
                distance=distance,
                liked_name=liked_name,
            )
        case "theme" if reason.theme in selected_themes:
            return gettext("You picked %(theme)s.", theme=theme)
        case "theme":
            liked = next(like for like in liked_elsewhere if reason.theme in like.themes)
            liked_name = format_landmark_name(liked)
            return gettext(
                "More %(theme)s, since you liked %(liked_name)s.",
                theme=theme,
                liked_name=liked_name,
            )
        case "concept":
            return gettext(
                "Its photos say “%(concept)s”, like those of your likes elsewhere.", concept=concept
            )
        case "popular" | "long_tail" | "history" if not landmark.photographer_count:
            return gettext("A known place that few people photograph.")
        case "popular":
            return gettext(
                "One of the classics: %(photographers)s came here.", photographers=photographers
            )
        case "long_tail" if landmark.themes:
            main_theme = format_inline_theme(landmark.themes[0])
            return gettext(
                "Less known, and good for %(main_theme)s: %(photographers)s came here.",
                main_theme=main_theme,
                photographers=photographers,
            )
        case "long_tail":
            return gettext(
                "Less known than the classics: %(photographers)s came here.",
                photographers=photographers,
            )
        case "history":
            return gettext(
                "Chosen from what people photograph together; %(photographers)s came.",
                photographers=photographers,
            )
