"""Run the stages of one destination in order. This is a build's unit of work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import polars as pl

from pipeline import guide_records
from pipeline.config import BuildConfig
from pipeline.core.arrays import get_complex_coordinates, mark_members, to_int_array
from pipeline.core.catalog_schema import Catalog
from pipeline.core.destination_info import DestinationInfo
from pipeline.core.frames import cast_to_schema
from pipeline.core.model_serialization import SerializableModel
from pipeline.core.overrides import DestinationOverrides, LandmarkOverrides
from pipeline.core.parallel import run_task_pair
from pipeline.core.photo_schema import MIN_PHOTOGRAPHERS_PUBLIC, prepare_photos
from pipeline.curation.edits import Edit, Placement, compile_overrides
from pipeline.guide_identity import (
    ID_ROW_SCHEMA,
    LandmarkIdentification,
    build_id_rows,
    identify_landmarks,
)
from pipeline.guide_tables import EMPTY_LANDMARK_TABLES, LANDMARK_TABLE_SCHEMA
from pipeline.itinerary.visit_durations import estimate_visit_durations
from pipeline.landmarks.density import compute_density_thumbnails, compute_public_density
from pipeline.landmarks.detection import (
    LandmarkDetection,
    detect_destination_landmarks,
)
from pipeline.landmarks.trips import extract_trip_stops
from pipeline.landmarks.visit_statistics import VisitStatistics
from pipeline.naming.linked_places import PlaceConstraints, build_place_constraints
from pipeline.naming.stage import NamingResult, name_landmarks
from pipeline.search.index_rows import (
    SearchName,
    SearchRows,
    build_search_rows,
    iterate_sight_names,
)
from pipeline.sights.catalog_links import build_place_links, map_place_aliases
from pipeline.sights.curator_facts import (
    apply_chosen_photos,
    apply_curator_facts,
    keep_merge_target_pins,
)
from pipeline.sights.models import CLOSED_EXPRESSIONS
from pipeline.sights.seasons import describe_visits
from pipeline.sights.stage import SightArrangement, arrange_sights, select_sights
from pipeline.similarity import build_destination_profile, extract_landmark_concepts
from pipeline.tags.summary import (
    TagSummary,
    build_tag_cloud,
    rank_landmark_tags,
    summarize_tags,
)
from pipeline.tags.vocabulary import Tags, build_tags
lazy from pipeline.itinerary import count_transitions, fit_walk_planner
lazy from pipeline.itinerary.multiday.sight_table import build_sight_table
lazy from pipeline.recommend.photographer_recommender import fit_photographer_recommender
lazy from pipeline.recommend.recommender import fit_recommender
lazy from pipeline.routing.network_builder import build_travel_costs
lazy from pipeline.street_map.tiles import build_street_tiles

MIN_CONCURRENT_ROW_COUNT = 2_000
"""With fewer photos or streets, stages hold the GIL throughout and a thread only adds cost."""

_NO_ID_ROWS = ID_ROW_SCHEMA.to_frame()


@dataclass(frozen=True)
class GuideJob:
    """The inputs of one destination. Picklable, so that a worker process can receive it."""

    destination: DestinationInfo
    photos: pl.DataFrame
    edits: Sequence[Edit]
    anchors: pl.DataFrame
    """The ids that were issued in the destination's cells, oldest first, in `ANCHOR_SCHEMA`."""
    articles: pl.DataFrame
    config: BuildConfig
    catalog: Catalog = field(default_factory=Catalog)
    has_street_tiles: bool = False
    """Whether the caller has current tiles, so that the guide needs none."""


@dataclass(frozen=True)
class DestinationGuide:
    """The outputs of one destination. `guide_records` declares the schemas of the tables."""

    destination: DestinationInfo
    photo_count: int
    photographer_count: int
    sight_count: int
    card_json: str
    landmarks: pl.DataFrame
    id_rows: pl.DataFrame
    """Every id of the destination, current or not, in `ID_ROW_SCHEMA`."""
    placements: list[Placement]
    destination_tags: pl.DataFrame
    destination_concepts: pl.DataFrame
    landmark_tags: pl.DataFrame
    themes: pl.DataFrame
    search_rows: SearchRows
    profile: pl.DataFrame
    artifacts: Mapping[str, bytes | pl.DataFrame]
    """Results that are only read whole, by name. Without landmarks, the models may be absent."""


@dataclass(frozen=True)
class LandmarkDescriptions:
    """The results of the tag and naming stages."""

    landmarks: pl.DataFrame
    """The columns of `NAME_SCHEMA` and `TAG_SUMMARY_SCHEMA`, in rank order."""
    scores: pl.DataFrame
    """`TAG_SCORE_SCHEMA`."""
    tag_summary: TagSummary
    naming: NamingResult


@dataclass(frozen=True)
class _LandmarkResults:
    """The part of a guide that depends on its landmarks."""

    photos: pl.DataFrame
    """With the final `landmark_rank`."""
    visits: VisitStatistics
    profile: pl.DataFrame
    records: guide_records.LandmarkRecords
    id_rows: pl.DataFrame
    placements: list[Placement]
    search_names: list[SearchName]
    artifacts: Mapping[str, bytes | pl.DataFrame]


def build_destination_guide(job: GuideJob) -> DestinationGuide | None:
    """Build the guide of `job.destination`. Return None if it has too few photographers."""
    if job.has_street_tiles:
        return _run_photo_stages(job)
    # The street map needs no other stage, and Shapely releases the GIL.
    guide, tiles = run_task_pair(
        partial(_run_photo_stages, job),
        partial(build_street_tiles, job.catalog, job.destination.projection, job.config.street_map),
        is_concurrent=job.catalog.streets.height >= MIN_CONCURRENT_ROW_COUNT,
    )
    return guide and replace(guide, artifacts={**guide.artifacts, **tiles})


def _run_photo_stages(job: GuideJob) -> DestinationGuide | None:
    destination, overrides, config = job.destination, compile_overrides(job.edits), job.config
    photos = prepare_photos(_drop_hidden_photos(job.photos, overrides), destination.projection)
    photographer_count = photos["photographer_index"].n_unique()
    if photographer_count < MIN_PHOTOGRAPHERS_PUBLIC:
        return None
    tags = build_tags(photos, destination, overrides.tags, config.tags)
    detection = detect_destination_landmarks(photos, tags, destination, config.landmarks)
    density = compute_public_density(photos, detection.reliable_photo_indices, config.landmarks)
    # Most destinations of a worldwide collection have a few photos and no landmark.
    if _involves_landmarks(job, detection):
        results = _run_landmark_stages(job, photos, tags, detection, density)
    else:
        results = _skip_landmark_stages(job, photos.with_columns(detection.labels), tags)

    records, display_name = results.records, overrides.name or destination.name
    cloud = build_tag_cloud(tags, config.tags.cloud_size)
    photographers = photos["photographer_index", "photographer", "author"].unique()
    return DestinationGuide(
        destination=replace(destination, name=display_name),
        photo_count=photos.height,
        photographer_count=photographer_count,
        sight_count=records.sight_count,
        card_json=guide_records.encode_destination_card(records, cloud, config.records),
        landmarks=records.rows,
        id_rows=results.id_rows,
        placements=results.placements,
        destination_tags=guide_records.build_destination_tag_rows(tags),
        destination_concepts=guide_records.build_destination_concept_rows(results.profile),
        landmark_tags=records.tag_rows,
        themes=guide_records.build_theme_rows(records, results.visits, photographer_count),
        search_rows=build_search_rows(destination, display_name, photos, results.search_names),
        profile=results.profile,
        artifacts={
            **results.artifacts,
            "page": guide_records.encode_destination_page(
                records, cloud, results.visits, detection.sigma_m
            ),
            "density": guide_records.encode_density_layers(density, destination.projection),
            "photographers": photographers.sort(photographers.columns),
            "vocabulary": tags.vocabulary,
            "labels": results.photos["key", "landmark_rank"],
        },
    )


def _involves_landmarks(job: GuideJob, detection: LandmarkDetection) -> bool:
    """Test whether the destination has a cluster, a place, a former id or an edited landmark."""
    tables = detection.landmarks, job.catalog.places, job.anchors
    return any(table.height for table in tables) or any(edit.landmark for edit in job.edits)


def _skip_landmark_stages(job: GuideJob, photos: pl.DataFrame, tags: Tags) -> _LandmarkResults:
    """Return what `_run_landmark_stages` gives without landmarks, except the models."""
    config, no_sight_ranks = job.config, np.empty(0, np.int64)
    return _LandmarkResults(
        photos=photos,
        visits=describe_visits(
            no_sight_ranks, photos, tags, config.landmarks, config.sights.seasons
        ),
        profile=build_destination_profile(photos, tags, job.destination, config=config.similarity),
        records=guide_records.LandmarkRecords(),
        id_rows=_NO_ID_ROWS,
        placements=[],
        search_names=[],
        artifacts=EMPTY_LANDMARK_TABLES,
    )


def _run_landmark_stages(
    job: GuideJob,
    photos: pl.DataFrame,
    tags: Tags,
    detection: LandmarkDetection,
    density: pl.DataFrame,
) -> _LandmarkResults:
    config, projection = job.config, job.destination.projection
    identification = identify_landmarks(
        detection,
        photos,
        job.anchors,
        job.edits,
        partial(_generate_names, job, photos, tags),
        projection,
        config.landmarks,
    )
    photos = photos.with_columns(identification.detection.labels)
    descriptions, arrangement, overrides = _find_sights(job, photos, tags, identification)

    # From here on, `landmark_rank` is the final rank and not the cluster's.
    photos = arrangement.convert_ranks(photos)
    landmarks = apply_chosen_photos(arrangement.landmarks, photos, overrides)
    sights, sight_photos = select_sights(landmarks, photos)
    stops = extract_trip_stops(sight_photos, config.trip_gap_hours)
    durations = estimate_visit_durations(sights, stops, overrides, config.itinerary.stay)
    landmarks = guide_records.add_geographic_coordinates(landmarks, projection).join(
        durations.with_row_index("landmark_rank"), "landmark_rank", "left", maintain_order="left"
    )
    sight_ranks = to_int_array(landmarks["sight_rank"])
    visits = describe_visits(sight_ranks, photos, tags, config.landmarks, config.sights.seasons)
    thumbnails = pl.Series(compute_density_thumbnails(density, landmarks), dtype=pl.String)
    landmarks = landmarks.with_columns(*visits.landmarks, density_thumbnail=thumbnails)
    sights = landmarks.head(sights.height)

    concepts = _extract_open_sight_concepts(sights, job.destination, config)
    profile, models = run_task_pair(
        lambda: build_destination_profile(
            sight_photos, tags, job.destination, concepts, config.similarity, sights
        ),
        lambda: _fit_models(job, sight_photos, tags, stops, sights, concepts),
        is_concurrent=photos.height >= MIN_CONCURRENT_ROW_COUNT,
    )
    naming, districts = descriptions.naming, identification.detection.districts
    return _LandmarkResults(
        photos=photos,
        visits=visits,
        profile=profile,
        records=guide_records.build_landmark_records(
            photos,
            landmarks,
            sights,
            count_transitions(stops, config.itinerary),
            guide_records.add_geographic_coordinates(districts, projection),
            naming.districts,
            descriptions.tag_summary.gallery,
            config.records,
        ),
        id_rows=build_id_rows(
            identification.cluster_ids,
            landmarks,
            map_place_aliases(naming.place_matches, landmarks),
        ),
        placements=identification.placements,
        search_names=list(iterate_sight_names(landmarks, naming.place_matches)),
        artifacts={
            **{name: model.to_bytes() for name, model in models.items()},
            "scores": arrangement.convert_ranks(descriptions.scores),
            "name_alternatives": arrangement.convert_ranks(naming.alternatives),
            "landmarks": cast_to_schema(landmarks, LANDMARK_TABLE_SCHEMA),
        },
    )


def _find_sights(
    job: GuideJob, photos: pl.DataFrame, tags: Tags, identification: LandmarkIdentification
) -> tuple[LandmarkDescriptions, SightArrangement, dict[int, LandmarkOverrides]]:
    """Describe the clusters, add the catalog's and the curators' facts, and arrange the sights.

    Also return the overrides by landmark id, with those that landmarks inherit from their places.
    """
    config, projection = job.config, job.destination.projection
    clusters, overrides = identification.detection.landmarks, identification.overrides.landmarks
    ids = clusters["id"].to_list()
    descriptions = describe_landmarks(
        photos,
        tags,
        clusters,
        job.destination,
        {rank: overrides[key] for rank, key in enumerate(ids) if key in overrides},
        job.articles,
        config,
        job.catalog.places,
        build_place_constraints(ids, overrides),
    )
    matches = descriptions.naming.place_matches
    place_links = build_place_links(matches, clusters, overrides, config.catalog.sights)
    curated = apply_curator_facts(
        place_links, matches, clusters, overrides, projection, config.catalog.sights
    )
    arrangement = arrange_sights(
        clusters.hstack(descriptions.landmarks),
        photos,
        keep_merge_target_pins(descriptions.naming, ids, overrides),
        curated.place_links,
        curated.overrides_by_rank,
        identification.detection.is_snapped,
        projection,
        config.sights,
    )
    return descriptions, arrangement, curated.overrides_by_id


def describe_landmarks(
    photos: pl.DataFrame,
    tags: Tags,
    landmarks: pl.DataFrame,
    destination: DestinationInfo,
    overrides: Mapping[int, LandmarkOverrides],
    articles: pl.DataFrame,
    config: BuildConfig,
    places: pl.DataFrame | None = None,
    place_constraints: PlaceConstraints = PlaceConstraints(),
) -> LandmarkDescriptions:
    """Rank the tags of `landmarks`, name the landmarks, and select their topics and photos.

    `photos` needs a `landmark_rank` column, and `overrides` is keyed by landmark rank.
    """
    landmark_tags = rank_landmark_tags(photos, tags, landmarks, overrides, config.tags)
    naming = name_landmarks(
        photos,
        tags,
        landmarks,
        landmark_tags,
        destination,
        overrides,
        articles,
        config.naming,
        places,
        config.catalog,
        place_constraints,
    )
    proper_names = [name.proper_name for name in naming.names]
    summary = summarize_tags(photos, tags, landmark_tags, proper_names, config.tags)
    columns = naming.landmarks.hstack(summary.landmarks)
    return LandmarkDescriptions(columns, landmark_tags.scores, summary, naming)


def _drop_hidden_photos(photos: pl.DataFrame, overrides: DestinationOverrides) -> pl.DataFrame:
    if not overrides.hidden_photos and not overrides.hidden_photographers:
        return photos
    return photos.filter(
        ~pl.col("key").is_in(overrides.hidden_photos),
        ~pl.col("photographer").is_in(overrides.hidden_photographers),
    )


def _generate_names(
    job: GuideJob, photos: pl.DataFrame, tags: Tags, detection: LandmarkDetection
) -> list[str]:
    """Return the name that each landmark has without edits to landmarks, or "" if positional."""
    photos = photos.with_columns(landmark_rank=detection.labels)
    descriptions = describe_landmarks(
        photos,
        tags,
        detection.landmarks,
        job.destination,
        {},
        job.articles,
        job.config,
        job.catalog.places,
    )
    return [name.text if name.is_named else "" for name in descriptions.naming.names]


def _extract_open_sight_concepts(
    sights: pl.DataFrame, destination: DestinationInfo, config: BuildConfig
) -> pl.DataFrame:
    # Concepts make a sight a suggestion on the pages of other destinations.
    concepts = extract_landmark_concepts(sights, destination, config.similarity)
    is_closed = mark_members(sights["opening_hours"].to_list(), set(CLOSED_EXPRESSIONS))
    return concepts.filter(~is_closed[concepts["landmark_rank"].to_numpy()])


def _fit_models(
    job: GuideJob,
    photos: pl.DataFrame,
    tags: Tags,
    stops: pl.DataFrame,
    sights: pl.DataFrame,
    concepts: pl.DataFrame,
) -> dict[str, SerializableModel]:
    """Fit the models that answer visitors' requests, by artifact name."""
    config, coordinates = job.config, get_complex_coordinates(sights)
    recommender = fit_recommender(photos, stops, sights, concepts, config.recommend)
    return {
        "recommender": recommender,
        "photographer_recommender": fit_photographer_recommender(
            photos, tags, stops, sights, recommender, config.trip_gap_hours
        ),
        "walk_planner": fit_walk_planner(photos, stops, sights, config.itinerary),
        "sight_table": build_sight_table(sights, job.destination),
        "travel_costs": build_travel_costs(
            job.catalog.streets, job.destination.projection, coordinates, config.routing, stops
        ),
    }
