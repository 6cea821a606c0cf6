"""The dense samples of the first run: every photo of one destination, in one CSV file each."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback
from pipeline.sources.downloads import download_bytes
from pipeline.sources.http_session import HttpSession, get_hostname

MAX_SAMPLE_BYTES = 20_000_000  # Each has 3.3 MB.


@dataclass(frozen=True)
class CsvSample:
    """A published file of photo metadata."""

    name: str
    checksum: str
    """The SHA-256 checksum of the file at its pinned commit."""
    attribution: str


DRESDEN = CsvSample(
    "Dresden",
    "dbec49404a9ffc10d3f2f2372a366d3b3bde1aa496a323c84b8a295aa8827fb5",
    "The Dresden sample is from TagMaps, by Alexander Dunkel: Creative Commons photos on Flickr.",
)
ACADIA = CsvSample(
    "Acadia",
    "d1a501306c97f01b674cb70536c883dced6d2edc3d558b5bce881f295f57b4e0",
    "The Acadia sample is Flickr metadata by Shi et al. (AGILE 2021), under Apache-2.0.",
)


def download_csv_sample(
    session: HttpSession,
    sample: CsvSample,
    url: str,
    output_directory: Path,
    progress: ProgressCallback,
) -> Path:
    """Download `sample` from `url` into `output_directory`, and return the path of the file.

    A failed download or a different checksum raises `UserError`.
    """
    content = download_bytes(session, url, f"the {sample.name} sample", MAX_SAMPLE_BYTES, progress)
    if sha256(content).hexdigest() != sample.checksum:
        raise UserError(
            f"The file from {get_hostname(url)} is not the {sample.name} sample: its checksum "
            f"differs; retry, or check WANDERLENS_{sample.name.upper()}_URL."
        )
    path = output_directory / f"{sample.name}.csv"
    path.write_bytes(content)
    return path
