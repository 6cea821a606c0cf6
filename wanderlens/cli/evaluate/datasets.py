"""The dataset options that `evaluate recommend` and `evaluate walks` share."""

from collections.abc import Callable
from pathlib import Path

import click


def add_dataset_options(callback: Callable[..., None]) -> Callable[..., None]:
    """Add `--visits` and `--destination` to `callback`, as `visits` and `slugs`."""
    add_visits_option = click.option(
        "--visits",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="A directory of trip benchmarks: poi-CITY.csv and traj-CITY.csv.",
    )
    add_destination_option = click.option(
        "--destination",
        "slugs",
        metavar="SLUG",
        multiple=True,
        help="A built destination; repeatable. With neither option, the largest is used.",
    )
    return add_visits_option(add_destination_option(callback))
