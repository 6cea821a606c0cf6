"""Who may use an OpenStreetMap way, in which direction and how fast.

The profile columns are `speed` (metres per minute), `direction` (1, -1, or 0 for both) and
`is_accessible` (whether a route can start or end on the way).
"""

import polars as pl

from pipeline.routing.config import RoutingConfig

FOOTWAY_CLASSES = ("footway", "pedestrian", "path", "steps", "track", "corridor", "platform")
MOTORWAY_CLASSES = ("motorway", "motorway_link")
DRIVING_SPEEDS_KMH = {
    "motorway": 100,
    "trunk": 70,
    "primary": 45,
    "secondary": 40,
    "tertiary": 35,
    "motorway_link": 50,
    "trunk_link": 40,
    "primary_link": 30,
    "secondary_link": 30,
    "tertiary_link": 25,
    "unclassified": 30,
    "road": 25,
    "residential": 22,
    "service": 12,
    "living_street": 8,
}
"""Mean speeds including junctions, by the value of `highway`."""
WALKABLE_CLASSES = {*FOOTWAY_CLASSES, *DRIVING_SPEEDS_KMH, "bridleway", "elevator"}
WALKABLE_CLASSES -= {*MOTORWAY_CLASSES}
"""Any other way, such as a cycleway, needs a `foot` tag."""
GRANTED_VALUES = ("yes", "designated", "permissive", "destination")
DENIED_VALUES = ("no", "private", "permit", "agricultural", "forestry", "delivery", "military")
KILOMETRES_PER_MILE = 1.609


def select_walkable_ways(streets: pl.DataFrame, config: RoutingConfig) -> pl.DataFrame:
    """Return the `streets` that are open to pedestrians, with the profile columns."""
    highway = pl.col("highway")
    is_public = pl.col("service").ne_missing("driveway")
    is_walkable = (highway.is_in(WALKABLE_CLASSES) & is_public) | pl.col("foot").is_in(
        GRANTED_VALUES
    )
    speed_factor = pl.when(highway == "steps").then(config.network.steps_speed_factor).otherwise(1)
    ways = streets.filter(highway.is_not_null(), is_walkable, _is_permitted("foot", "access"))
    return ways.with_columns(
        speed=speed_factor * config.travel.walk.speed_m_per_minute,
        direction=pl.lit(0),
        is_accessible=pl.lit(True),
    )


def select_drivable_ways(streets: pl.DataFrame, config: RoutingConfig) -> pl.DataFrame:
    """Return the `streets` that are open to cars, with the profile columns."""
    highway, oneway, maxspeed = pl.col("highway"), pl.col("oneway"), pl.col("maxspeed")
    unit_km = pl.when(maxspeed.str.contains("mph")).then(KILOMETRES_PER_MILE).otherwise(1)
    limit_kmh = maxspeed.str.extract(r"^([1-9][0-9]{0,2})\b").cast(pl.Float64) * unit_km
    speed_kmh = pl.min_horizontal(
        highway.replace_strict(DRIVING_SPEEDS_KMH, return_dtype=pl.Float64),
        config.network.speed_limit_factor * limit_kmh,
    )
    is_implied_oneway = pl.col("junction").is_in(("roundabout", "circular")) | (
        highway == "motorway"
    )
    direction = (
        pl.when(oneway.is_in(("-1", "reverse")))
        .then(-1)
        .when(oneway.is_in(("yes", "true", "1")) | (oneway.is_null() & is_implied_oneway))
        .then(1)
        .otherwise(0)
    )
    ways = streets.filter(
        highway.is_in([*DRIVING_SPEEDS_KMH]),
        pl.col("area").ne_missing("yes"),
        _is_permitted("motorcar", "motor_vehicle", "vehicle", "access"),
    )
    is_accessible = pl.col("tunnel").is_null() & ~highway.is_in(MOTORWAY_CLASSES)
    return ways.with_columns(
        speed=speed_kmh * 1000 / 60, direction=direction, is_accessible=is_accessible
    )


def compute_footway_share(streets: pl.DataFrame) -> float:
    """Return the share of footways among the non-empty `streets`."""
    return float(streets["highway"].is_in(FOOTWAY_CLASSES).sum() / streets.height)


def _is_permitted(*keys: str) -> pl.Expr:
    """Test the first of the access tags `keys` that is set; they go from specific to general."""
    return ~pl.coalesce(*keys, pl.lit("yes")).is_in(DENIED_VALUES)
