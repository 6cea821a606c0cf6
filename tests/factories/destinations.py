"""Factories for synthetic destinations: a few collinear landmarks with the same photographers."""

import random

from tests.factories.photos import make_photo_table
from wanderlens.services.build import build_collection
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.photos import add_photos

LYON, TURIN, GHENT = (45.76, 4.835), (45.07, 7.686), (51.054, 3.722)
DEFAULT_LANDMARKS = [
    ("Old Cathedral", "church,gothic"),
    ("Iron Bridge", "bridge,river"),
    ("Rose Park", "park"),
]


def make_destination_rows(
    centre, photographer_count=12, landmarks=DEFAULT_LANDMARKS, prefix="p", **fields
):
    """Return rows for `make_photo_table`, with `landmarks` (title, tags) 450 m apart.

    The first landmark is at `centre` and has `photographer_count` photographers, whose names start
    with `prefix`. Each subsequent one has one fewer. `fields` override columns in every row.
    """
    rng = random.Random(f"{centre}{prefix}")
    return [
        {
            "key": f"test:{centre}:{prefix}{photographer_index}:{landmark_index}",
            "photographer": f"{prefix}{photographer_index}",
            "lat": centre[0] + 0.004 * landmark_index + rng.gauss(0, 0.0001),
            "lon": (centre[1] + rng.gauss(0, 0.0001) + 180) % 360 - 180,
            "taken": 1_500_000_000 + photographer_index * 2_000_000 + landmark_index * 1800,
            "has_time": True,
            "title": title,
            "tags": f"{title.lower()},{tags}",
        }
        | fields
        for landmark_index, (title, tags) in enumerate(landmarks)
        for photographer_index in range(photographer_count - landmark_index)
    ]


def make_sparse_destination_rows(centre):
    """Return three photographers' rows, 450 m apart: enough for a destination, but no landmark."""
    return [
        {"key": f"test:{centre}:{index}", "lat": centre[0] + 0.004 * index, "lon": centre[1]}
        for index in range(3)
    ]


def store_photo_rows(data_directory, rows):
    """Add `rows` to the real collection in `data_directory`."""
    collection = DataDirectory(data_directory).real
    collection.apply_migrations()
    with collection.photos.open_write_transaction() as db:
        add_photos(db, make_photo_table(rows))


def build_guide_from_rows(data_directory, rows=(), **options):
    """Store `rows`, run `build_collection` with `options`, and return its result."""
    if rows:
        store_photo_rows(data_directory, rows)
    return build_collection(DataDirectory(data_directory).real, **options)
