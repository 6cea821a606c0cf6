"""The map that every page starts from.

folium builds the map and its layers. It runs any text that it is given as a template, so it is
given none: the layers are empty, and the pages' scripts fill them in the browser.
"""

from functools import cache

import folium
from flask import Blueprint, Response, send_from_directory
from xstatic.pkg import leaflet

from wanderlens.views.context import get_application_state

blueprint = Blueprint("maps", __name__)

OSM_CREDIT = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors'
LAYERS = ("areas", "routes", "points")
CIRCLE = folium.JsCode("(point, at) => L.circleMarker(at)")


class PageMap(folium.Map):
    """folium names elements at random, but the page has to know the id of the map's container."""

    container = ""

    def get_name(self) -> str:
        return f"{self.container}_map"


@cache
def render_map_module(container: str, tiles: str | None, tile_credit: str) -> str:
    page_map = PageMap(
        location=(20, 0),
        zoom_start=2,
        tiles=None,
        control_scale=True,
        prefer_canvas=True,
        zoom_snap=0.25,
    )
    page_map.container = container
    page_map.options["maxZoom"] = 18
    if tiles:
        credit = ", ".join(filter(None, [OSM_CREDIT, tile_credit]))
        folium.TileLayer(tiles, attr=credit, class_name="basemap").add_to(page_map)
    exports = [f"{page_map.get_name()} as map"]
    for name in LAYERS:
        layer = folium.GeoJson({"type": "FeatureCollection", "features": []}, point_to_layer=CIRCLE)
        exports.append(f"{layer.add_to(page_map).get_name()} as {name}")
    figure = folium.Figure()
    figure.add_child(page_map)
    figure.render()
    return f"{figure.script.render()}\nexport {{ {', '.join(exports)} }};\n"


@blueprint.get("/maps/<any(first, second):container>.js")
def get_map_module(container: str) -> Response:
    settings = get_application_state().settings
    module = render_map_module(container, settings.tiles, settings.tile_credit)
    return Response(module, mimetype="text/javascript")


@blueprint.get("/leaflet/<path:filename>")
def get_leaflet_file(filename: str) -> Response:
    return send_from_directory(leaflet.BASE_DIR, filename)
