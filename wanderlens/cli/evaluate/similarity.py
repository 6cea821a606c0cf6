"""The `evaluate similarity` command."""

from statistics import fmean

import click

from pipeline.core.errors import UserError
from pipeline.evaluate.tables import Measurement, Row
from wanderlens.cli.evaluate.report import Report, pass_report
from wanderlens.cli.progress import show_progress
from wanderlens.services.prerequisites import require_guide
from wanderlens.settings import Settings
lazy from pipeline.evaluate import similarity as evaluation
lazy from pipeline.similarity import Similarities, compare_destinations
lazy from wanderlens.store import artifacts
lazy from wanderlens.store.build_settings import load_build_config
lazy from wanderlens.store.similarity import comparison
lazy from wanderlens.store.similarity.profiles import read_profiles

LEGEND = """\
Same country      share of the top five that is in the destination's own country
Top hub           share of lists that contain the most frequently listed destination
Toponyms          share of shared tags that name a country, a region or a city
Split-half        how often half of a destination's photographers rank the other half first,
                  with toponyms dropped: the mean, min and max of {seed_count} splits
Shared tags only  the same, without tags unique to one destination, such as landmark names

D differs from the cosine of photographer counts by at most {deviation:.0e}."""


@click.command()
@click.option(
    "--seeds",
    "seed_count",
    type=click.IntRange(1),
    default=5,
    show_default=True,
    help="Splits to try.",
)
@click.option(
    "--lists",
    "list_count",
    type=click.IntRange(0),
    default=0,
    help="Also print this many of E's lists.",
)
@pass_report
@click.pass_obj
def command(settings: Settings, seed_count: int, list_count: int, report: Report) -> None:
    """Compare systems A to E on the destinations with ten or more photographers."""
    collection = require_guide(settings)
    config = load_build_config(collection).similarity
    min_photographers = evaluation.MIN_EVALUATED_PHOTOGRAPHERS
    with (
        collection.guide.open_read_transaction() as guide_db,
        collection.photos.open_read_transaction() as photos_db,
        show_progress() as progress,
    ):
        destinations = artifacts.read_destination_table(guide_db)
        destinations = destinations.filter(destinations["photographer_count"] >= min_photographers)
        if destinations.height < 2:
            raise UserError(
                f"The guide needs two destinations with {min_photographers} or more "
                "photographers to compare; import more photos and run `build`."
            )
        destinations = destinations.sort("name", "lat", "lon")
        sections = *comparison.PAPER_SECTIONS, *comparison.CONCEPT_SECTIONS
        profiles = read_profiles(guide_db, destinations["slug"].to_list(), sections)
        splits_by_destination = []
        for index, slug in enumerate(destinations["slug"]):
            progress("Splitting photographers", index, destinations.height)
            snapshot = artifacts.read_destination_snapshot(guide_db, photos_db, slug)
            splits_by_destination.append(
                evaluation.build_half_profiles(
                    snapshot.photos, snapshot.destination, seed_count, config
                )
            )

    similarities = compare_destinations(destinations, profiles)
    splits = [
        [half for halves in split for half in halves]
        for split in zip(*splits_by_destination, strict=True)
    ]
    all_tag_accuracies, shared_tag_accuracies = (
        [
            evaluation.compute_split_half_accuracy(destinations, split, keep_unique_tags=keep)
            for split in splits
        ]
        for keep in (True, False)
    )
    rows: list[Row] = []
    for system in similarities.vectors:
        metrics = evaluation.compute_list_metrics(similarities.tabulate_neighbors(system))
        rows.append(
            {
                "System": system,
                "Lists": metrics.list_count,
                "Same country": Measurement(metrics.same_country_share, format_spec=".1%"),
                "Top hub": Measurement(metrics.top_hub_share, format_spec=".1%"),
                "Toponyms": Measurement(metrics.toponym_share, format_spec=".1%"),
                **_measure_accuracy("Split-half", all_tag_accuracies, system),
                **_measure_accuracy("Shared tags only", shared_tag_accuracies, system),
            }
        )

    noun = "simulated destinations" if collection.simulated else "destinations"
    title = f"{destinations.height} {noun} with {min_photographers} or more photographers"
    report.add_table(title, rows)
    _report_example_lists(report, similarities, list_count)
    deviation = evaluation.measure_system_d_deviation(profiles, destinations.height)
    report.add_note(LEGEND.format(seed_count=seed_count, deviation=deviation))


def _measure_accuracy(
    heading: str, accuracies_by_split: list[dict[str, float]], system: str
) -> dict[str, Measurement]:
    values = [accuracies[system] for accuracies in accuracies_by_split]
    statistics = {
        heading: fmean(values),
        f"{heading} min": min(values),
        f"{heading} max": max(values),
    }
    return {name: Measurement(value, format_spec=".2f") for name, value in statistics.items()}


def _report_example_lists(report: Report, similarities: Similarities, list_count: int) -> None:
    """Add `list_count` evenly spaced lists of system E to `report`."""
    slugs = similarities.destinations["slug"]
    neighbor_lists = similarities.tabulate_neighbors("E").partition_by("destination_index")
    stride = max(1, len(neighbor_lists) // max(1, list_count))
    for neighbors in neighbor_lists[::stride][:list_count]:
        entries = neighbors["neighbor_index", "score", "shared_tags"].rows()
        report.add_table(
            f"Similar to {slugs[neighbors['destination_index'][0]]}",
            (
                {
                    "Destination": slugs[index],
                    "Score": Measurement(score, format_spec=".2f"),
                    "Shared tags": ", ".join(shared_tags),
                }
                for index, score, shared_tags in entries
            ),
        )
