"""The comparison of the stored profiles, which each process computes on first use and caches.

Every weight depends on all profiles. If a build stored weights or neighbors, it would have to
rewrite them all for one changed destination.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from pipeline.similarity.compare import SYSTEMS, Similarities, compare_destinations
from pipeline.similarity.concept_index import LandmarkIndex, index_landmark_concepts
from pipeline.similarity.config import ConceptIndexConfig
from wanderlens.store.database import Connection
from wanderlens.store.dataframe_io import select_frame
from wanderlens.store.similarity.profiles import LANDMARK_SECTION, read_checksums, read_profiles

PAPER_SECTIONS = "top100", "random", "random_total"
CONCEPT_SECTIONS = "concept", "concept_total", "unlisted"
COMPARED_DESTINATION_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(["slug", "name", "country", "country_code"], pl.String()),
        "population": pl.Int64(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
    }
)


class ProfileCache[Result]:
    """The result of a function of destinations and profile `sections`, kept until those change."""

    def __init__(
        self, sections: Sequence[str], compute: Callable[[pl.DataFrame, pl.DataFrame], Result]
    ) -> None:
        self._sections, self._compute = sections, compute
        self._entry: tuple[list[int], Result] | None = None
        self._lock = threading.Lock()  # Concurrent requests wait for one computation.

    def load_result(self, db: Connection) -> Result:
        """Return the result for the snapshot of `db`."""
        checksums = read_checksums(db, self._sections)
        with self._lock:
            if self._entry is None or self._entry[0] != checksums:
                destinations = read_compared_destinations(db)
                profiles = read_profiles(db, destinations["slug"].to_list(), self._sections)
                self._entry = checksums, self._compute(destinations, profiles)
            return self._entry[1]


def _index_landmarks(destinations: pl.DataFrame, profiles: pl.DataFrame) -> LandmarkIndex:
    concepts = profiles.select("landmark_id", "landmark_rank", "weight", concept="label")
    is_comparable = destinations.height > 1
    return index_landmark_concepts(concepts.filter(is_comparable), ConceptIndexConfig())


_PAPER_CACHE = ProfileCache(PAPER_SECTIONS, partial(compare_destinations, systems=SYSTEMS[:-1]))
_CONCEPT_CACHE = ProfileCache(CONCEPT_SECTIONS, partial(compare_destinations, systems=["E"]))
_LANDMARK_CACHE = ProfileCache([LANDMARK_SECTION], _index_landmarks)


def load_similarities(db: Connection, system: str) -> Similarities:
    """Return a comparison of all destinations that includes `system`."""
    return (_CONCEPT_CACHE if system == "E" else _PAPER_CACHE).load_result(db)


def load_all_similarities(db: Connection) -> Similarities:
    """Return a comparison of all destinations in every system."""
    paper, concepts = _PAPER_CACHE.load_result(db), _CONCEPT_CACHE.load_result(db)
    return replace(concepts, vectors=paper.vectors | concepts.vectors)


def load_landmark_index(db: Connection) -> LandmarkIndex:
    """Return the concepts of all landmarks. There are none with under two destinations."""
    return _LANDMARK_CACHE.load_result(db)


def read_compared_destinations(db: Connection) -> pl.DataFrame:
    """Return the destinations with a profile, in an order independent of the build history."""
    sql = f"""SELECT {", ".join(COMPARED_DESTINATION_SCHEMA)} FROM destinations
        WHERE EXISTS (SELECT 1 FROM profiles WHERE destination = slug)
        ORDER BY name, lat, lon, slug"""
    return select_frame(db, COMPARED_DESTINATION_SCHEMA, sql)
