"""Parsers of the fields that several edit forms share. Each raises `UserError` if invalid."""

from flask import request

from pipeline.core.errors import UserError
from pipeline.text.normalization import normalize_text
from wanderlens.store.database import Row
from wanderlens.store.destination_queries import Destination
from wanderlens.store.landmark_queries import Landmark
from wanderlens.store.photos import get_photos_by_key
from wanderlens.views.context import get_photos_connection
from wanderlens.views.query_parameters import get_landmark_or_404

MAX_NAME_LENGTH = 80


def parse_text(field_name: str) -> str:
    """Return the form field `field_name` as one line of printable characters."""
    return "".join(filter(str.isprintable, " ".join(request.form.get(field_name, "").split())))


def parse_name() -> str:
    """Return the form field `name`."""
    name = parse_text("name")
    if not normalize_text(name) or len(name) > MAX_NAME_LENGTH:
        raise UserError(
            f"A name needs a letter or a digit, and at most {MAX_NAME_LENGTH} characters."
        )
    return name


def parse_landmark(field_name: str, destination: Destination) -> Landmark:
    """Return the landmark of `destination` whose id is in the form field `field_name`."""
    landmark_id = request.form.get(field_name, type=int)
    if landmark_id is None or landmark_id < 0:
        raise UserError("No landmark is chosen; choose one.")
    return get_landmark_or_404(landmark_id, destination)


def parse_photo() -> Row:
    """Return the photo whose key is in the form field `photo`."""
    key = request.form.get("photo", "")
    photo = get_photos_by_key(get_photos_connection(), [key]).get(key)
    if photo is None:
        raise UserError("That photo is no longer in the collection; reload the page.")
    return photo
