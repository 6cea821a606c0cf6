"""The encoding of landmark ids.

An id is a function of what it identifies, never of a counter, so no loss or restore of a database
can issue it for another place. There are three disjoint ranges, all exact in JavaScript:

- below `FIRST_POSITION_ID`, the sequential ids of release 0.1.0;
- from `FIRST_POSITION_ID`, the grid cell of about 11 m in which a cluster was first detected;
- from `FIRST_KEYED_ID`, the hash of a key, for a landmark that has no cluster.
"""

import hashlib
import math

FIRST_POSITION_ID = 10**12
FIRST_KEYED_ID = 8 * 10**12
ID_LIMIT = 10**13
STEPS_PER_DEGREE = 10_000
STEPS_PER_ROW = 360 * STEPS_PER_DEGREE


def encode_position_id(lat: float, lon: float) -> int:
    """Return the id of a cluster whose peak is at (`lat`, `lon`), in degrees."""
    row = math.floor((lat + 90) * STEPS_PER_DEGREE)
    column = math.floor((lon + 180) * STEPS_PER_DEGREE) % STEPS_PER_ROW
    return FIRST_POSITION_ID + row * STEPS_PER_ROW + column


def decode_position_id(landmark_id: int) -> tuple[float, float] | None:
    """Return the latitude and longitude that `landmark_id` encodes, or None if it encodes none."""
    row, column = divmod(landmark_id - FIRST_POSITION_ID, STEPS_PER_ROW)
    if not 0 <= row <= 180 * STEPS_PER_DEGREE:
        return None
    return (row + 0.5) / STEPS_PER_DEGREE - 90, (column + 0.5) / STEPS_PER_DEGREE - 180


def derive_keyed_id(key: str) -> int:
    """Return the id of the landmark that `key` identifies, such as "osm:way/123"."""
    digest = hashlib.blake2b(key.encode(), digest_size=8).digest()
    return FIRST_KEYED_ID + int.from_bytes(digest) % (ID_LIMIT - FIRST_KEYED_ID)


def is_keyed_id(landmark_id: int) -> bool:
    """Return whether `landmark_id` is in the range of `derive_keyed_id`."""
    return FIRST_KEYED_ID <= landmark_id < ID_LIMIT
