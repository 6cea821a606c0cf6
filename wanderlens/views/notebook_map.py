"""A self-contained folium map of one destination, for notebooks and saved HTML files."""

import base64
import re
from pathlib import Path

import folium
import polars as pl
from folium.template import Template
from xstatic.pkg import leaflet

from wanderlens.settings import Settings
from wanderlens.views.maps import OSM_CREDIT

MAX_MARKER_COUNT = 1_000
VIEWPORT_MARKER_COUNT = 10


class LandmarkMarkers(folium.MacroElement):
    """Circles sized by photographer count, whose tooltips are set through `textContent`."""

    _template = Template("""
        {% macro script(this, kwargs) %}
        for (const [lat, lon, radius, name] of {{ this.rows }}) {
            const tooltip = document.createElement("span");
            tooltip.textContent = name;
            L.circleMarker([lat, lon], {radius, color: "#c2410c", weight: 1, fillOpacity: 0.5})
                .bindTooltip(tooltip).addTo({{ this._parent.get_name() }});
        }
        {% endmacro %}
    """)

    def __init__(self, landmarks: pl.DataFrame) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        photographer_count = pl.col("photographers")
        radius = 4 + 14 * (photographer_count / photographer_count.max().clip(1)).sqrt()
        rows = landmarks.select("lat", "lon", radius.round(1), "name").iter_rows()
        literals = (f'[{lat},{lon},{size},"{_escape_text(name)}"]' for lat, lon, size, name in rows)
        self.rows = f"[{','.join(literals)}]"


def create_landmark_map(
    landmarks: pl.DataFrame, centre: tuple[float, float], credit: str, settings: Settings
) -> folium.Map:
    """Map the first `MAX_MARKER_COUNT` of `landmarks`, or the (lat, lon) `centre` if it is empty.

    `landmarks` needs `name`, `lat`, `lon` and `photographers`. `credit` is trusted HTML.
    """
    landmark_map = folium.Map(centre, zoom_start=13, tiles=None, prefer_canvas=True)
    landmark_map.default_js = [("leaflet", _encode_data_url("leaflet.js", "text/javascript"))]
    landmark_map.default_css = [("leaflet_css", _encode_data_url("leaflet.css", "text/css"))]
    landmark_map.glyphicons_css = ""
    attribution = ", ".join(filter(None, [credit, OSM_CREDIT, settings.tile_credit]))
    # With no tiles, an empty data URL still displays the attribution.
    folium.TileLayer(settings.tiles or "data:,", attr=attribution).add_to(landmark_map)
    if not landmarks.is_empty():
        LandmarkMarkers(landmarks.head(MAX_MARKER_COUNT)).add_to(landmark_map)
        viewport = landmarks.head(VIEWPORT_MARKER_COUNT).select("lat", "lon")
        landmark_map.fit_bounds([viewport.min().row(0), viewport.max().row(0)], max_zoom=16)
    return landmark_map


def _escape_text(text: str) -> str:
    """Escape all punctuation for a JavaScript string, so that neither HTML nor Jinja parses any."""
    return re.sub(r"[^\w ]", lambda match: _escape_character(match[0]), text)


def _escape_character(character: str) -> str:
    return "".join(f"\\u{unit}" for unit in character.encode("utf-16-be").hex(" ", 2).split())


def _encode_data_url(filename: str, media_type: str) -> str:
    content = Path(leaflet.BASE_DIR, filename).read_bytes()
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
