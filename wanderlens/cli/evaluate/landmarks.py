"""The `evaluate landmarks` command."""

from pathlib import Path

import click
lazy import polars as pl

from pipeline.core.errors import UserError
from pipeline.evaluate.tables import Measurement, Row
from wanderlens.cli.evaluate.report import Report, pass_report
from wanderlens.cli.progress import show_progress
from wanderlens.services.prerequisites import require_guide
from wanderlens.settings import Settings
from wanderlens.store.data_directory import Collection
lazy from pipeline.evaluate.labelled_places import Verdict, evaluate_sights, read_labelled_places
lazy from pipeline.evaluate.landmarks import (
    MAX_MATCH_DISTANCE_M,
    RANK_CUTOFFS,
    DetectionScore,
    count_matched_sights,
    find_nearest_destination,
    read_reference_sights,
    score_baselines,
    select_best_settings,
)
lazy from pipeline.evaluate.names import NAME_MATCH_RULE, evaluate_names
lazy from wanderlens.store.artifacts import load_destination_snapshot, read_artifact_table
lazy from wanderlens.store.destination_queries import list_largest_destinations


@click.command()
@click.option(
    "--sights",
    "sights_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file of one destination's known sights, with columns lat and lon.",
)
@click.option(
    "--names",
    "names_directory",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The directory of Div400's XML files, which label each photo with its monument.",
)
@click.option(
    "--labels",
    "label_paths",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file of one destination's places worth a stop, with names and themes; repeatable.",
)
@pass_report
@click.pass_obj
def command(
    settings: Settings,
    sights_path: Path | None,
    names_directory: Path | None,
    label_paths: tuple[Path, ...],
    report: Report,
) -> None:
    """Compare the guide's landmarks with known sights, and their names with known monuments."""
    if not (sights_path or names_directory or label_paths):
        raise UserError("No reference data was given; pass --sights, --labels or --names.")
    collection = require_guide(settings)
    with collection.guide.open_read_transaction() as db:
        coordinates_by_slug = {
            destination.slug: (destination.lat, destination.lon)
            for destination in list_largest_destinations(db)
        }
    if collection.simulated:
        report.add_note("These photos are simulated.")
    if sights_path:
        _report_detection_scores(report, collection, coordinates_by_slug, sights_path)
    for path in label_paths:
        _report_sight_quality(report, collection, coordinates_by_slug, path)
    if names_directory:
        _report_name_accuracy(report, collection, list(coordinates_by_slug), names_directory)


def _report_detection_scores(
    report: Report,
    collection: Collection,
    coordinates_by_slug: dict[str, tuple[float, float]],
    sights_path: Path,
) -> None:
    sights = read_reference_sights(sights_path)
    slug = find_nearest_destination(sights, coordinates_by_slug)
    snapshot = load_destination_snapshot(collection, slug)
    destination, photos = snapshot.destination, snapshot.photos
    sight_xy = destination.projection.to_metres(sights["lat"], sights["lon"])
    match_counts = count_matched_sights(snapshot.landmarks.select("x", "y").to_numpy(), sight_xy)
    with show_progress() as progress:
        baseline_scores = select_best_settings(score_baselines(photos, sight_xy, progress))

    report.add_note(f"{destination.name}: {photos.height:,} photos, {sights.height} known sights.")
    headings = [f"Top {cutoff}" for cutoff in RANK_CUTOFFS]
    report.add_table(
        f"Sights paired one to one with a landmark within {MAX_MATCH_DISTANCE_M:.0f} m",
        (
            {"Method": score.method, "Setting": score.setting}
            | dict(zip(headings, map(int, score.match_counts), strict=True))
            for score in [DetectionScore("Wanderlens", "as built", match_counts), *baseline_scores]
        ),
    )


def _report_sight_quality(
    report: Report,
    collection: Collection,
    coordinates_by_slug: dict[str, tuple[float, float]],
    labels_path: Path,
) -> None:
    places = read_labelled_places(labels_path)
    coordinates = pl.DataFrame([{"lat": place.lat, "lon": place.lon} for place in places])
    slug = find_nearest_destination(coordinates, coordinates_by_slug)
    with collection.guide.open_read_transaction() as db:
        scores = evaluate_sights(read_artifact_table(db, slug, "landmarks"), places)

    named_share = scores.named_count / max(scores.clustered_count, 1)
    report.add_note(
        f"{slug}: {scores.named_count} of {scores.clustered_count} sights with a cluster have a "
        f"real name ({named_share:.0%}). {len(scores.reached_places)} of {len(places)} labelled "
        f"places are a sight or a spot. {scores.correct_count} of the top {len(scores.top_sights)} "
        "sights are distinct labelled places, correctly named and pinned."
    )
    for position, sight in enumerate(scores.top_sights, 1):
        if sight.verdict is not Verdict.CORRECT:
            place_name = f" ({sight.place.name})" if sight.place else ""
            report.add_note(f"{position}. {sight.name}: {sight.verdict}{place_name}")
    summary: Row = {
        "Destination": slug,
        "Sights with a cluster": scores.clustered_count,
        "Named": scores.named_count,
        "Labelled places": len(places),
        "Reached": len(scores.reached_places),
        "Top sights": len(scores.top_sights),
        "Correct": scores.correct_count,
    }
    report.add_data(f"Sights of {slug}", [summary])
    report.add_table(
        f"Themes of {slug}",
        (
            {
                "Theme": score.theme,
                "Correct": score.correct_count,
                "Listed": score.listed_count,
                "Incorrect": "; ".join(score.incorrect),
                "Unlabelled": "; ".join(score.unlabelled),
                "Missing": "; ".join(score.missing),
            }
            for score in scores.themes
        ),
    )


def _report_name_accuracy(
    report: Report, collection: Collection, slugs: list[str], names_directory: Path
) -> None:
    with collection.guide.open_read_transaction() as db:
        names_by_photo = pl.concat(
            read_artifact_table(db, slug, "labels")
            .join(read_artifact_table(db, slug, "landmarks"), on="landmark_rank")
            .select("key", "name", "local_name", "is_named")
            for slug in slugs
        )
    scores = evaluate_names(names_directory, names_by_photo)
    report.add_note(f"{NAME_MATCH_RULE}\n")
    accuracies = {"All": scores.compute_accuracy(), "Held out": scores.compute_accuracy("held out")}
    report.add_data(
        f"Names of {scores.monuments.height} of {scores.monument_count} monuments",
        (
            {"Monuments": half, "Identified": Measurement(share)}
            for half, share in accuracies.items()
        ),
    )
    # Listing the errors of the held-out half would invite tuning on them.
    misses = scores.monuments.filter(identified=False, half="development")
    for monument, name in misses["monument", "name"].rows():
        report.add_note(f"Missed: {monument} is named {name}")
    report.add_note(
        f"{scores.monuments.height} of {scores.monument_count} monuments found; "
        f"{scores.compute_accuracy():.1%} get a name that identifies them "
        f"({scores.compute_accuracy('held out'):.1%} of the held-out half)."
    )
