"""The exports of one destination as file downloads."""

import io
from collections.abc import Iterable

from flask import Blueprint, Response, send_file

from wanderlens.services.export import GuideExporter
from wanderlens.services.export_formats import EXPORT_FORMATS, MEDIA_TYPES
from wanderlens.views.context import get_collection, get_guide_connection
from wanderlens.views.errors import abort_translated
from wanderlens.views.query_parameters import get_destination_or_404

blueprint = Blueprint("downloads", __name__)


def send_attachment(chunks: Iterable[str], filename: str) -> Response:
    """Send the text in `chunks` as the download `filename`, prefixed if the data is simulated."""
    extension = filename.rpartition(".")[2]
    return send_file(
        io.BytesIO("".join(chunks).encode()),
        MEDIA_TYPES[extension],
        as_attachment=True,
        download_name=f"simulated-{filename}" if get_collection().simulated else filename,
        conditional=False,
    )


@blueprint.get("/destinations/<slug>/downloads/<export_name>.<extension>")
def download_export(slug: str, export_name: str, extension: str) -> Response:
    """Send export `export_name` of destination `slug` in the format of `extension`."""
    destination = get_destination_or_404(slug)
    if extension not in EXPORT_FORMATS.get(export_name, ()):
        abort_translated(404, "There is no such download.")
    exporter = GuideExporter(get_guide_connection(), get_collection().simulated, destination.slug)
    chunks = exporter.generate_file(export_name, extension)
    return send_attachment(chunks, f"{slug}-{export_name}.{extension}")
