"""The `fetch` command group."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import click

from pipeline.core.errors import UserError
from wanderlens.cli.progress import show_progress
from wanderlens.settings import Settings
lazy from pipeline.sources.crawl.area_parsing import parse_areas
lazy from pipeline.sources.crawl.contact import validate_contact
lazy from pipeline.sources.crawl.mediawiki import (
    MAX_ANONYMOUS_REQUESTS_PER_MINUTE,
    MAX_REQUESTS_PER_MINUTE,
)
lazy from wanderlens.cli.places import format_source_import
lazy from wanderlens.services.fetch import FetchCallbacks, Fetcher, FetchResult, open_fetcher
lazy from wanderlens.services.fetch_all import fetch_from_all_services
lazy from wanderlens.services.fetch_osm import OsmFetcher, OsmOptions

DEFAULT_BUDGET = 10_000
DEFAULT_MAX_EXTRACT_MB = 1_000
PLACE_HELP = """
\b
A PLACE is one of:
  "Rome, Italy"           a town, with its region or country where needed
  45.76,4.83,5            latitude, longitude and an optional radius in km
  45.7,4.8,45.8,4.9       a bounding box: south, west, north, east
  places.txt              a file with one of these on each line
  top                     the built-in list of top destinations

An interrupted fetch resumes when it is run again.
"""


@click.group()
def command() -> None:
    """Fetch photos, places and descriptions from services, and build."""


def register_subcommand(name: str) -> Callable[[Callable[..., None]], click.Command]:
    """Return a decorator that adds `fetch NAME`, with `settings`, `places` and `radius_km`."""

    def register_function(function: Callable[..., None]) -> click.Command:
        function = click.pass_obj(function)
        function = click.argument("places", nargs=-1, required=True, metavar="PLACE...")(function)
        function = click.option(
            "--radius",
            "radius_km",
            type=float,
            metavar="KM",
            help="The radius around a town or point. A town's default depends on its population.",
        )(function)
        # Otherwise a negative latitude would be parsed as an option.
        context_settings = {"ignore_unknown_options": True}
        return command.command(name, epilog=PLACE_HELP, context_settings=context_settings)(function)

    return register_function


budget_option = click.option(
    "--budget",
    "--photos",
    type=click.IntRange(1),
    default=DEFAULT_BUDGET,
    show_default=True,
    help="The maximum number of photos to add per place, spread over its area and years.",
)
wikipedia_option = click.option(
    "--wikipedia", "with_articles", is_flag=True, help="Also fetch summaries for the landmarks."
)


def add_osm_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add an option to `function` for each field of `OsmOptions`."""
    function = click.option(
        "--max-size",
        "max_size_mb",
        type=click.FloatRange(0, 1e6, min_open=True),
        default=DEFAULT_MAX_EXTRACT_MB,
        show_default=True,
        metavar="MB",
        help="Refuse a larger OpenStreetMap extract.",
    )(function)
    function = click.option(
        "--refresh", is_flag=True, help="Download OpenStreetMap data again, even if it was kept."
    )(function)
    return click.option(
        "--overpass",
        "use_overpass",
        is_flag=True,
        help="Query the Overpass API instead of downloading an extract.",
    )(function)


@register_subcommand("all")
@budget_option
@add_osm_options
def fetch_all(
    settings: Settings,
    places: tuple[str, ...],
    radius_km: float | None,
    budget: int,
    **options: Any,
) -> None:
    """Fetch Commons photos, OpenStreetMap, Wikidata and Wikipedia, and build once.

    If a service fails, the guide is built without it, and the exit status is 1.
    """
    with _fetch_and_build(settings, places, radius_km) as fetcher:
        osm_fetcher = _create_osm_fetcher(fetcher, options)
        if failed_stages := fetch_from_all_services(fetcher, osm_fetcher, budget):
            fetcher.build_guide()
            raise UserError(
                f"The guide was built, but these are incomplete: {', '.join(failed_stages)}. Run "
                "`wanderlens` to see it, and the same command later to resume."
            )


@register_subcommand("commons")
@budget_option
@wikipedia_option
def fetch_commons(
    settings: Settings,
    places: tuple[str, ...],
    radius_km: float | None,
    budget: int,
    with_articles: bool,
) -> None:
    """Fetch photos from Wikimedia Commons, which needs no API key."""
    with _fetch_and_build(settings, places, radius_km) as fetcher:
        fetcher.fetch_commons_photos(budget)
        if with_articles:
            fetcher.fetch_wikipedia_articles()


@register_subcommand("flickr")
@budget_option
@wikipedia_option
@click.option(
    "--random-days",
    is_flag=True,
    help="Ignore the budget, and fetch 10 photos from each of 300 random days (Eynard et al.).",
)
def fetch_flickr(
    settings: Settings,
    places: tuple[str, ...],
    radius_km: float | None,
    budget: int,
    with_articles: bool,
    random_days: bool,
) -> None:
    """Fetch photos from Flickr, with the API key in WANDERLENS_FLICKR_KEY."""
    if not settings.flickr_key:
        raise UserError(
            "Flickr requires an API key, which only Pro accounts can create; set "
            "WANDERLENS_FLICKR_KEY, or use `fetch commons`, which needs none."
        )
    with _fetch_and_build(settings, places, radius_km, uses_wikimedia=with_articles) as fetcher:
        fetcher.fetch_flickr_photos(None if random_days else budget)
        if with_articles:
            fetcher.fetch_wikipedia_articles()


@register_subcommand("osm")
@add_osm_options
def fetch_osm(
    settings: Settings, places: tuple[str, ...], radius_km: float | None, **options: Any
) -> None:
    """Fetch places and streets, from the smallest BBBike or Geofabrik extract that covers each."""
    with _fetch_and_build(settings, places, radius_km, uses_wikimedia=False) as fetcher:
        _create_osm_fetcher(fetcher, options).fetch_sources()
        if not fetcher.collection.has_photos():
            click.echo("A guide also needs photos: run `import` or `fetch commons`.")
            click.get_current_context().exit()


@register_subcommand("wikidata")
def fetch_wikidata(settings: Settings, places: tuple[str, ...], radius_km: float | None) -> None:
    """Fetch names, descriptions and images for the stored places that have a Wikidata id."""
    with _fetch_and_build(settings, places, radius_km) as fetcher:
        fetcher.fetch_wikidata_items()
        fetcher.fetch_place_images()


@register_subcommand("wikipedia")
def fetch_wikipedia(settings: Settings, places: tuple[str, ...], radius_km: float | None) -> None:
    """Fetch summaries for the landmarks of the stored photos."""
    with _fetch_and_build(settings, places, radius_km) as fetcher:
        fetcher.fetch_wikipedia_articles()


@contextmanager
def _fetch_and_build(
    settings: Settings,
    places: tuple[str, ...],
    radius_km: float | None,
    uses_wikimedia: bool = True,
) -> Iterator[Fetcher]:
    """Validate all `places` before any request, yield a fetcher, and then build the guide."""
    areas = parse_areas(places, radius_km)
    if uses_wikimedia:
        settings = replace(settings, contact=_obtain_contact(settings.contact))
    with show_progress() as progress:
        callbacks = FetchCallbacks(progress, partial(click.echo, err=True), _print_result)
        with open_fetcher(settings, areas, callbacks) as fetcher:
            yield fetcher
            fetcher.build_guide()
    click.echo("The guide is current. Run `wanderlens` to see it.")


def _create_osm_fetcher(fetcher: Fetcher, options: dict[str, Any]) -> OsmFetcher:
    return OsmFetcher(
        fetcher, OsmOptions(**options), lambda result: click.echo(format_source_import(result))
    )


def _obtain_contact(contact: str) -> str:
    """Validate `contact`. If it is empty, explain the rate limit and prompt in a terminal."""
    if contact:
        validate_contact(contact)
        return contact
    click.echo(
        f"Wikimedia allows {MAX_ANONYMOUS_REQUESTS_PER_MINUTE} requests per minute without a "
        f"contact, instead of {MAX_REQUESTS_PER_MINUTE}; set WANDERLENS_CONTACT to your e-mail "
        "address or URL.",
        err=True,
    )
    while _is_interactive():
        prompt = "Contact to send to Wikimedia (Enter for none)"
        contact = click.prompt(prompt, default="", show_default=False, err=True).strip()
        try:
            if contact:
                validate_contact(contact)
            break
        except UserError as error:
            click.echo(error, err=True)
    return contact


def _is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _print_result(result: FetchResult) -> None:
    message = f"{result.area_name}: {result.added_count:,} new {result.item_type}."
    if result.truncated_location_count:
        message += f" Locations over the service's result limit: {result.truncated_location_count}."
    click.echo(message)
