"""Routes for other sites and for crawlers: the embeddable map, the sitemap and robots.txt."""

import math
from collections.abc import Iterable
from xml.etree import ElementTree

from flask import Blueprint, Response, abort, render_template, request, url_for

from pipeline.text.themes import THEME_LABELS
from wanderlens.store import landmark_queries, sitemap_queries
from wanderlens.views.context import get_guide_connection
from wanderlens.views.map_config import create_overview_map
from wanderlens.views.query_parameters import (
    get_destination_or_404,
    parse_choice,
    parse_page_number,
)

blueprint = Blueprint("site", __name__)

MAX_SIGHTS_IN_VIEWPORT = 20
SITEMAP_PAGE_SIZE = 10_000
"""The protocol allows 50,000 URLs, which would take over a second to generate."""
SITEMAP_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
GENERAL_ENDPOINTS = ("home.show_home", "destinations.list_destinations", "home.show_about")


@blueprint.get("/destinations/<slug>/map")
def show_embedded_map(slug: str) -> str:
    """Show only the map of destination `slug`, optionally limited to the `theme` parameter."""
    destination = get_destination_or_404(slug)
    theme = parse_choice("theme", THEME_LABELS, default="")
    sights = landmark_queries.list_ranked_sights(
        get_guide_connection(), slug, MAX_SIGHTS_IN_VIEWPORT, 0, theme
    )
    return render_template(
        "embedded_map.html",
        destination=destination,
        map_config=create_overview_map(destination, sights, theme=theme),
    )


@blueprint.get("/sitemap.xml")
def show_sitemap() -> Response:
    """List the pages of all destinations and sights or, if they are many, the sitemap's pages."""
    db = get_guide_connection()
    page_count = max(math.ceil(sitemap_queries.count_pages(db) / SITEMAP_PAGE_SIZE), 1)
    if page_count > 1 and "page" not in request.args:
        pages = range(1, page_count + 1)
        urls = [url_for(".show_sitemap", page=page, _external=True) for page in pages]
        return _create_sitemap_response("sitemapindex", "sitemap", urls)
    if (page := parse_page_number()) > page_count:
        abort(404, "The sitemap has no such page.")
    urls = [url_for(endpoint, _external=True) for endpoint in GENERAL_ENDPOINTS if page == 1]
    offset = (page - 1) * SITEMAP_PAGE_SIZE
    for slug, sight_id in sitemap_queries.list_pages(db, SITEMAP_PAGE_SIZE, offset):
        endpoint = "landmarks.show_landmark" if sight_id else "destinations.show_destination"
        urls.append(url_for(endpoint, slug=slug, id=sight_id, _external=True))
    return _create_sitemap_response("urlset", "url", urls)


@blueprint.get("/robots.txt")
def show_robots_rules() -> Response:
    """Return the rules for crawlers, with the URL of the sitemap."""
    return Response(render_template("robots.txt"), mimetype="text/plain")


def _create_sitemap_response(root_tag: str, entry_tag: str, urls: Iterable[str]) -> Response:
    root = ElementTree.Element(root_tag, xmlns=SITEMAP_NAMESPACE)
    for url in urls:
        ElementTree.SubElement(ElementTree.SubElement(root, entry_tag), "loc").text = url
    body = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return Response(body, mimetype="application/xml")
