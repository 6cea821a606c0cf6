"""File downloads: into memory with a size limit, or to disk with resumption and a checksum."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

import requests

from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback
from pipeline.sources.http_session import TIMEOUT_SECONDS, HttpSession, get_hostname

CHUNK_SIZE_BYTES = 65_536
MAX_CHECKSUM_FILE_BYTES = 4_096


class HttpStatusError(UserError):
    """A download that the server answered with the error `status`."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def download_bytes(
    session: HttpSession, url: str, name: str, max_bytes: int, progress: ProgressCallback
) -> bytes:
    """Return the content at `url`, which messages call `name`. Any failure raises `UserError`."""
    content = bytearray()
    with _open_response(session, url, name) as response:
        for chunk in _iterate_chunks(response, name, 0, max_bytes, progress):
            content += chunk
    return bytes(content)


def download_file(
    session: HttpSession,
    url: str,
    path: Path,
    max_bytes: int,
    on_size: Callable[[int | None], None],
    progress: ProgressCallback,
) -> None:
    """Download `url` to `path` atomically, resuming an interrupted download of the same version.

    `on_size` receives the file's size in bytes, if the server states it, before any content is
    read. The file is verified against `url` + ".md5" if that exists. Failures raise `UserError`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # Ranges refer to the stored bytes, so the server must not compress them.
    headers = {"Accept-Encoding": "identity"}
    with _open_response(session, url, path.name, headers) as response:
        size = _get_content_length(response)
        on_size(size)
        url = response.url  # "-latest" redirects to a dated file, which does not change.
        partial_path = _select_partial_path(path, response)
        offset = partial_path.stat().st_size if size and partial_path.exists() else 0
        if not offset:
            _write_chunks(response, partial_path, path.name, 0, max_bytes, progress)
    if size and 0 < offset < size:
        headers["Range"] = f"bytes={offset}-"
        with _open_response(session, url, path.name, headers) as response:
            offset = offset if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
            _write_chunks(response, partial_path, path.name, offset, max_bytes, progress)
    if expected_checksum := _fetch_md5_checksum(session, url):
        with partial_path.open("rb") as stream:
            checksum = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
        if checksum.hexdigest() != expected_checksum:
            partial_path.unlink()
            raise UserError(f"The checksum of {path.name} differs; run the same command again.")
    partial_path.replace(path)


@contextmanager
def _open_response(
    session: HttpSession, url: str, name: str, headers: dict[str, str] | None = None
) -> Iterator[requests.Response]:
    try:
        with session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
            if not response.ok:
                raise HttpStatusError(
                    f"{get_hostname(url)} returned HTTP {response.status_code} for {name}; "
                    "retry later, or check the service URL.",
                    response.status_code,
                )
            yield response
    except requests.RequestException as error:
        raise UserError(
            f"Cannot download {name} from {get_hostname(url)}; check the network, and run the "
            "same command again."
        ) from error


def _select_partial_path(path: Path, response: requests.Response) -> Path:
    """Name a partial file after the version in `response`, and delete those of other versions."""
    validators = [
        response.headers.get(name) for name in ("ETag", "Last-Modified", "Content-Length")
    ]
    version = hashlib.sha256(repr([response.url, validators]).encode()).hexdigest()[:12]
    partial_path = path.with_name(f"{path.name}.{version}.partial")
    for stale_path in set(path.parent.glob(f"{path.name}.*.partial")) - {partial_path}:
        stale_path.unlink()
    return partial_path


def _write_chunks(
    response: requests.Response,
    path: Path,
    name: str,
    offset: int,
    max_bytes: int,
    progress: ProgressCallback,
) -> None:
    with path.open("ab" if offset else "wb") as stream:
        stream.writelines(_iterate_chunks(response, name, offset, max_bytes, progress))


def _iterate_chunks(
    response: requests.Response, name: str, offset: int, max_bytes: int, progress: ProgressCallback
) -> Iterator[bytes]:
    """Yield the body of `response`, which starts at byte `offset` of the file `name`."""
    remaining_bytes = _get_content_length(response)
    total_kilobytes = (offset + remaining_bytes) // 1000 if remaining_bytes else None
    for chunk in response.iter_content(CHUNK_SIZE_BYTES):
        offset += len(chunk)
        if offset > max_bytes:
            raise UserError(f"The download of {name} exceeds the limit of {max_bytes / 1e6:g} MB.")
        progress(f"Downloading {name} (kB)", offset // 1000, total_kilobytes)
        yield chunk


def _get_content_length(response: requests.Response) -> int | None:
    """Return the size of the decoded body, or None if it is compressed or unstated."""
    text = response.headers.get("Content-Length", "")
    return int(text) if text.isdecimal() and "Content-Encoding" not in response.headers else None


def _fetch_md5_checksum(session: HttpSession, url: str) -> str | None:
    """Return the checksum that is published beside `url`, or None if there is none."""
    try:
        with _open_response(session, f"{url}.md5", "the checksum") as response:
            content = next(response.iter_content(MAX_CHECKSUM_FILE_BYTES), b"")
    except HttpStatusError as error:
        if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise
        return None
    match = re.match(rb"[0-9a-f]{32}\b", content)
    return match[0].decode() if match else None
