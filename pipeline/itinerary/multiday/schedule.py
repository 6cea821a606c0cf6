"""The times of one day's stops, in a given order."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.itinerary.multiday.models import Lunch, TripDay, TripStop
from pipeline.itinerary.multiday.problem import BASE_INDEX, TripProblem
from pipeline.routing.travel_costs import Leg


def schedule_day(
    problem: TripProblem, day_index: int, route: Sequence[int], legs: Sequence[Leg] | None = None
) -> TripDay:
    """Schedule the landmark ranks in `route`, each as early as its opening hours allow.

    `legs` lead from the base through `route` and back; without them, legs have only a duration.
    """
    request, lunch_start = problem.request, problem.config.lunch.start_minute
    lunch_minutes = problem.lunch_minutes
    indices = [BASE_INDEX, *(problem.visits[rank].index for rank in route), BASE_INDEX]
    leg_minutes = problem.travel_minutes[indices[:-1], indices[1:]].tolist()
    *stop_legs, return_leg = (
        replace(leg, minutes=minutes)
        for leg, minutes in zip(legs or [Leg()] * len(leg_minutes), leg_minutes, strict=True)
    )
    stops: list[TripStop] = []
    lunch = None
    net_minute = departure_minute = request.start_minute
    for position, (rank, leg) in enumerate(zip(route, stop_legs, strict=True)):
        visit = problem.visits[rank]
        arrival = net_minute + leg_minutes[position]
        windows = problem.list_start_windows(rank, day_index)
        start = next((max(first, arrival) for first, last in windows if arrival <= last), arrival)
        is_after_lunch = lunch_minutes > 0 and start >= lunch_start
        if position == 0:  # Leave the base later instead of waiting at the first stop.
            delay_minutes = max((lunch_start if is_after_lunch else start) - arrival, 0)
            departure_minute += delay_minutes
            arrival += delay_minutes
        if is_after_lunch and not lunch:
            is_after_leg = net_minute < lunch_start
            lunch_minute = max(arrival, lunch_start) if is_after_leg else net_minute
            lunch = Lunch(position, lunch_minute, lunch_minute + lunch_minutes, is_after_leg)
        start_minute = problem.to_clock_minute(start)
        stops.append(
            TripStop(
                rank,
                leg,
                start_minute,
                end_minute=start_minute + visit.stay_minutes,
                stay_source=visit.stay_source,
                wait_minutes=start - arrival,
                opening=visit.openings[day_index],
                is_excursion=visit.is_excursion,
            )
        )
        net_minute = start + visit.stay_minutes
    if lunch_minutes and stops and not lunch and net_minute >= lunch_start:
        lunch = Lunch(len(stops), net_minute, net_minute + lunch_minutes, is_after_leg=False)
    end_minute = net_minute + leg_minutes[-1] + (lunch_minutes if lunch else 0)
    date = request.dates[day_index]
    return TripDay(date, tuple(stops), lunch, return_leg, departure_minute, end_minute)
