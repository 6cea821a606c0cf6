"""The photo table, which every source produces and every stage reads."""

import polars as pl

from pipeline.core.arrays import factorize_strings
from pipeline.core.geo import LocalProjection
from pipeline.core.photographers import unify_photographers

PHOTO_SCHEMA = pl.Schema(
    {
        "key": pl.String,  # identifies the photo across files
        "source": pl.String,  # flickr, commons, file or simulated
        "photographer": pl.String,
        "author": pl.String,  # the name to credit, if it differs from `photographer`
        "lat": pl.Float64,
        "lon": pl.Float64,
        "accuracy": pl.Int8,  # Flickr's scale: 1 world, 11 city, 16 street
        "taken": pl.Int64,  # camera time in seconds since 1970, without a time zone
        "has_time": pl.Boolean,  # false if only the date is known, or the date is unreliable
        "title": pl.String,  # "" if absent
        "tags": pl.String,  # lower case, joined by TAG_SEPARATOR; "" if absent
        "licence": pl.String,  # a short name such as "CC BY-SA 2.0"
        "image_url": pl.String,
        "page_url": pl.String,
        "views": pl.Int64,
    }
)
TAG_SEPARATOR = ","

MIN_PHOTOGRAPHERS_PUBLIC = 3
"""The privacy threshold for publishing a destination, a cluster, a density cell or a transition.

It keeps a private home from becoming a landmark, so it is deliberately not configurable.
"""


def prepare_photos(photos: pl.DataFrame, projection: LocalProjection) -> pl.DataFrame:
    """Sort one destination's `photos` by key and add the columns that the stages need.

    These are `photo_index`, `photographer_index` (dense, in name order), and `x` and `y` (metres
    in `projection`). Each person gets one `photographer` value. The input order has no effect.
    """
    photos = unify_photographers(photos).sort("key").with_row_index("photo_index")
    xy = projection.to_metres(photos["lat"].to_numpy(), photos["lon"].to_numpy())
    photographers, codes = factorize_strings(photos["photographer"])
    photographer_indices = (photographers.rank("dense") - 1)[codes]
    return photos.with_columns(photographer_index=photographer_indices, x=xy[:, 0], y=xy[:, 1])
