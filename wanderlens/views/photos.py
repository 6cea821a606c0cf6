"""Loading the photos of a page with their credits, within the per-page limit."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from urllib.parse import urlsplit

from flask import g

from pipeline.text.title_redaction import redact_title
from wanderlens.store.database import Row
from wanderlens.store.photos import get_photos_by_key
from wanderlens.views.context import get_application_state, get_photos_connection

MAX_PHOTOS_PER_PAGE = 30
"""The limit in Flickr's API terms."""


@dataclass(frozen=True)
class CreditedPhoto:
    """A photo with the attribution that must accompany it."""

    key: str
    title: str
    author: str
    licence: str | None
    page_url: str | None
    """The URL of the photo's page at its source."""
    image_url: str | None
    """The image URL; None if offline, without an open licence and a page, or on another host."""
    licence_url: str | None = None
    """The URL of the licence's text, if the source gave one."""


def load_credited_photos(keys: Iterable[str | None]) -> dict[str, CreditedPhoto]:
    """Load the photos `keys` in order, until the request has loaded `MAX_PHOTOS_PER_PAGE`.

    Outside the curators' pages, omit each photo whose image is not shown, and redact the titles.
    """
    is_public = not g.get("curator")
    requested_keys = list(dict.fromkeys(key for key in keys if key))
    if not requested_keys or (is_public and get_application_state().settings.offline):
        return {}
    rows = get_photos_by_key(get_photos_connection(), requested_keys)
    loaded_keys: set[str] = g.setdefault("loaded_photo_keys", set())
    photos = {}
    for row in (rows[key] for key in requested_keys if key in rows):
        key, image_url = row["key"], _get_allowed_image_url(row)
        is_within_limit = key in loaded_keys or len(loaded_keys) < MAX_PHOTOS_PER_PAGE
        if is_within_limit and (image_url or not is_public):
            loaded_keys.add(key)
            title = row["title"]
            photos[key] = CreditedPhoto(
                key=key,
                title=redact_title(title) if is_public else title,
                author=row["author"],
                licence=row["licence"],
                page_url=row["page_url"],
                image_url=image_url,
                licence_url=row["licence_url"],
            )
    return photos


def load_cover_photos(keys: Iterable[str | None]) -> dict[str, CreditedPhoto]:
    """Load the photos among `keys` that have an image; other cards show a density thumbnail."""
    return {key: photo for key, photo in load_credited_photos(keys).items() if photo.image_url}


def _get_allowed_image_url(row: Row) -> str | None:
    settings = get_application_state().settings
    if settings.offline or not row["showable"]:
        return None
    url = urlsplit(row["image_url"])
    origin = f"{url.scheme}://{url.netloc}"
    is_allowed = any(fnmatch(origin, pattern) for pattern in settings.image_hosts.split())
    return str(row["image_url"]) if is_allowed else None
