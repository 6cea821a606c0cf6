"""Download of the Div400 sample of monument photos, from an archive of its repository."""

import io
import re
import zlib
from collections.abc import Iterable
from hashlib import sha256
from zipfile import BadZipFile, ZipFile

import polars as pl

from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback
from pipeline.sources.cleaning import CleanedBatch, clean_photos
from pipeline.sources.downloads import download_bytes
from pipeline.sources.http_session import HttpSession, get_hostname
from pipeline.sources.xml_reader import read_xml

ATTRIBUTION = (
    "The Div400 sample is by Ionescu, Radu, Menéndez, Müller, Popescu and Loni (ACM MMSys 2014): "
    "Flickr photos, each under its photographer's own licence."
)
MEMBER_PATH_PATTERN = r"(?:[^/]+/)?gps/places/[^/]+\.xml"
# Covers only the XML documents, because GitHub's archives are not byte-for-byte reproducible.
CHECKSUM = "4f3db0acbbd1cc25b71b5e8943d37c737d61135d21c07085e9b4d1a0b7af98b1"
MAX_ARCHIVE_BYTES = 200_000_000  # Compressed or extracted. The whole repository has 26 MB.


def download_sample(session: HttpSession, url: str, progress: ProgressCallback) -> CleanedBatch:
    """Download the archive at `url`, verify it against `CHECKSUM` and return its photos.

    Any failure raises `UserError`.
    """
    archive = download_bytes(session, url, "the sample of monuments", MAX_ARCHIVE_BYTES, progress)
    documents = _extract_documents(io.BytesIO(archive))
    if compute_checksum(documents) != CHECKSUM:
        raise UserError(
            f"The archive from {get_hostname(url)} is not the Div400 sample: its checksum differs; "
            "retry, or check WANDERLENS_SAMPLE_URL."
        )
    tables = [table for document in documents for table in read_xml(io.BytesIO(document))]
    return clean_photos(pl.concat(tables, how="diagonal_relaxed", rechunk=True), "flickr")


def compute_checksum(documents: Iterable[bytes]) -> str:
    """Return a SHA-256 checksum of `documents` that is independent of their order."""
    return sha256(b"".join(sorted(sha256(document).digest() for document in documents))).hexdigest()


def _extract_documents(archive: io.BytesIO) -> list[bytes]:
    """Return the XML documents, or an empty list if `archive` is corrupt or too large."""
    try:
        with ZipFile(archive) as zip_file:
            members = [
                member
                for member in zip_file.infolist()
                if re.fullmatch(MEMBER_PATH_PATTERN, member.filename)
            ]
            if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
                return []
            return [zip_file.read(member) for member in members]
    except BadZipFile, zlib.error, EOFError, RuntimeError:
        return []
