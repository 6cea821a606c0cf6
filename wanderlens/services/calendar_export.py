"""The iCalendar writer."""

import datetime
import uuid
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zoneinfo import ZoneInfo

lazy import icalendar

from wanderlens.services.export_formats import Waypoint, remove_control_characters


class CalendarEvent(NamedTuple):
    """A visit to `waypoint`. `start` and `end` are naive local times."""

    waypoint: Waypoint
    start: datetime.datetime
    end: datetime.datetime
    url: str


def generate_calendar(
    title: str, events: Iterable[CalendarEvent], timezone: str | None
) -> Iterator[str]:
    """Yield a calendar named `title`. Without a `timezone`, its times are floating."""
    zone = ZoneInfo(timezone) if timezone else None
    calendar = icalendar.Calendar.new(name=remove_control_characters(title), prodid="Wanderlens")
    dates = []
    for waypoint, start, end, url in events:
        name = remove_control_characters(waypoint.name)
        event = icalendar.Event.new(
            # Importing an edited plan then updates its events instead of duplicating them.
            uid=uuid.uuid5(uuid.NAMESPACE_URL, f"{url}#{start.date()}"),
            summary=name,
            location=name,
            description=remove_control_characters(waypoint.note),
            start=start.replace(tzinfo=zone),
            end=end.replace(tzinfo=zone),
            url=url,
        )
        event.add("geo", (waypoint.lat, waypoint.lon))
        calendar.add_component(event)
        dates.append(start.date())
    if dates:
        margin = datetime.timedelta(days=2)
        calendar.add_missing_timezones(min(dates) - margin, max(dates) + margin)
    yield calendar.to_ical().decode()
