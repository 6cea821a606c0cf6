"""Walk planning: a stop-choice model fitted on photographers' trips, and route optimization."""

lazy from pipeline.itinerary.models import MAX_HOURS, MAX_SELECTED_LANDMARKS, MAX_STOPS, Stop, Walk
lazy from pipeline.itinerary.planner import WalkPlanner, fit_walk_planner
lazy from pipeline.itinerary.trip_statistics import count_transitions

__all__ = [
    "MAX_HOURS",
    "MAX_SELECTED_LANDMARKS",
    "MAX_STOPS",
    "Stop",
    "Walk",
    "WalkPlanner",
    "count_transitions",
    "fit_walk_planner",
]
