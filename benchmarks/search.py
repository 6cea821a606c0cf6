"""Search: typos of destinations, names of sights, and the latency of suggestions."""

import statistics
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from urllib.parse import quote

from benchmarks.datasets import REAL_DATA_DIRECTORY, Datasets
from benchmarks.server import EMPTY_ROUTE, start_server
from benchmarks.timing import Row, format_target, report_slowdown, run_wanderlens
from pipeline.gazetteer.cache import load_column
from pipeline.gazetteer.lookup import count_towns, load_town
from pipeline.search.words import format_facet, list_area_facets, list_name_terms, split_words
from pipeline.text.edit_distance import generate_single_edits
from wanderlens.services.search import ResultKind, SearchResult, search_guide
from wanderlens.store import destination_queries, landmark_queries, search_index
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.database import Connection
from wanderlens.views.api import MAX_AUTOCOMPLETE_RESULTS

PHOTO_SOURCES = "div400", "lyon", "dresden", "acadia"
DESTINATION_COUNT = 30
SIGHT_COUNT = 20
TOP_RESULT_COUNT = 3
LARGE_DESTINATION_COUNT = 10_000
TIMED_QUERIES = (
    *("ro", "lou", "sain", "Romme", "Fourvière", "France", "cathedral"),
    *("Paris Texas", "Lyon cathedral", "Dresden Frauenkirche", "notre dame de par"),
)


def run(datasets: Datasets) -> Iterator[Row]:
    data_directory = datasets.get_path("search-guide")
    if not data_directory.exists():
        paths = [REAL_DATA_DIRECTORY / source for source in PHOTO_SOURCES]
        run_wanderlens(data_directory, "import", *paths)
    run_wanderlens(data_directory, "build")
    yield from measure_accuracy(data_directory)
    yield from measure_latency(data_directory)
    large_directory = datasets.copy_directory(data_directory)
    add_destinations(large_directory, LARGE_DESTINATION_COUNT)
    yield from measure_latency(large_directory)


def measure_accuracy(data_directory: Path) -> Iterator[Row]:
    """Report how often the intended result is among the first `TOP_RESULT_COUNT` suggestions."""
    typo_hits, name_hits, qualified_hits = [], [], []
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        for destination in destination_queries.list_largest_destinations(db, DESTINATION_COUNT):
            typo_hits += [
                any(
                    result.kind is ResultKind.DESTINATION and result.destination == destination
                    for result in _list_top_results(db, typo)
                )
                for typo in sorted(generate_single_edits(destination.name.lower()))
            ]
            for sight in landmark_queries.list_ranked_sights(db, destination.slug, SIGHT_COUNT):
                names = sight.name, destination.name
                first_hit, *other_hits = (
                    any(result.landmark == sight for result in _list_top_results(db, query))
                    for query in (sight.name, " ".join(names), " ".join(reversed(names)))
                )
                name_hits.append(first_hit)
                qualified_hits += other_hits
    yield _report_share("One-slip typos of a destination", typo_hits, 0.99)
    yield _report_share("A sight's name", name_hits, 0.98)
    yield _report_share("A sight's name before or after its city", qualified_hits, 0.98)


def measure_latency(data_directory: Path) -> Iterator[Row]:
    """Time `TIMED_QUERIES` over loopback, alternating with the empty route; the best run counts."""
    with start_server(data_directory, cache_mb=0) as server:
        destination_count = len(server.fetch_json("/api/destinations"))
        urls = [EMPTY_ROUTE, *(f"/api/search?q={quote(query)}" for query in TIMED_QUERIES)]
        rounds = [[server.time_requests(url, repeat_count=3) for url in urls] for _ in range(60)]
    empty_seconds, *query_seconds = map(min, zip(*rounds, strict=True))
    for label, aggregate in ("median", statistics.median), ("slowest", max):
        yield report_slowdown(
            f"Suggestions with {destination_count:,} destinations, {label} query",
            aggregate(query_seconds),
            "an empty route",
            empty_seconds,
            10,
        )


def add_destinations(data_directory: Path, total_count: int) -> None:
    """Pad the search tables to `total_count` destinations, with the most populous towns.

    Each has its real aliases, and the names of the top sights of an existing destination.
    """
    town_indices = (-load_column("places", "population")[: count_towns()]).argsort()
    with DataDirectory(data_directory).real.guide.open_write_transaction() as db:
        existing = destination_queries.list_largest_destinations(db)
        added_indices = town_indices[: total_count - len(existing)].tolist()
        for index, template in zip(added_indices, cycle(existing), strict=False):
            town, slug = load_town(index), f"town-{index}"
            weight = template.photographer_count
            db.execute(
                """INSERT INTO destinations SELECT ?, ?, ?, ?, ?, population, timezone, ?, lat, lon,
                    photos, photographers, landmarks, fingerprint, card, sights
                FROM destinations WHERE slug = ?""",
                [
                    *(slug, town.name, town.country_code, town.country, town.region),
                    *(town.geonameid, template.slug),
                ],
            )
            db.execute(
                """INSERT INTO search_names SELECT NULL, ?, landmark, search_names.name, is_alias,
                    weight, words, terms, facets
                FROM search_names JOIN landmarks ON landmarks.id = landmark
                WHERE search_names.destination = ? AND rank < ?""",
                [slug, template.slug, SIGHT_COUNT],
            )
            area_facets = list_area_facets(town.country_code, town.region)
            for name in town.name, *sorted(town.aliases):
                words, is_alias = split_words(name), name != town.name
                terms, key = () if is_alias else list_name_terms(words), "".join(words)
                lists = words, terms, [format_facet("name", key), *area_facets]
                db.execute(
                    "INSERT INTO search_names VALUES (NULL, ?, NULL, ?, ?, ?, ?, ?, ?)",
                    [slug, name, is_alias, weight, *map(" ".join, lists)],
                )
                db.execute(
                    "INSERT INTO search_terms VALUES ('destination', ?, ?, ?, ?)",
                    [key, slug, weight, slug],
                )
        search_index.index_names(db, (f"town-{index}" for index in added_indices))


def _list_top_results(db: Connection, query: str) -> list[SearchResult]:
    return search_guide(db, query, MAX_AUTOCOMPLETE_RESULTS)[:TOP_RESULT_COUNT]


def _report_share(label: str, hits: Sequence[bool], target: float) -> Row:
    share = statistics.fmean(hits)
    return Row(
        f"{label}, {len(hits):,} queries",
        "",
        result=f"{share:.1%} in the first {TOP_RESULT_COUNT}",
        target=format_target(f"{target:.0%}", share >= target),
    )
