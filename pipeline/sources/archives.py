"""Traversal of directories, zip archives and compressed files, with limits on decompression."""

import bz2
import gzip
import io
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO, Any

from pipeline.core.errors import UserError
from pipeline.sources.limits import (
    MAX_ARCHIVE_DEPTH,
    MAX_COMPRESSION_RATIO,
    MIN_DECOMPRESSION_QUOTA_BYTES,
)

HEAD_SIZE_BYTES = 65_536
RATIO_WINDOW_BYTES = 4_000_000
SUSPICIOUS_COMPRESSION_RATIO = 50
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
ZIP_ENCRYPTED_FLAG = 0x1
DECOMPRESSORS_BY_SIGNATURE: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz")
CORRUPTION_ERRORS = (
    *(OSError, EOFError, NotImplementedError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile),
)


class InputFileError(UserError):
    """An error whose message already starts with the file name."""


@dataclass(frozen=True)
class InputFile:
    name: str
    stream: IO[bytes]
    head: bytes
    """The first bytes, which have not been consumed from `stream`."""
    is_explicit: bool
    """True if the user named the file, and false if it was found in a directory or an archive."""
    path: Path | None = None
    """The location of the same bytes on disk, if they have one."""

    @property
    def suffix(self) -> str:
        """The lower-case suffix, ignoring a final compression suffix."""
        name = PurePath(self.name.lower())
        return (name.with_suffix("") if name.suffix in COMPRESSION_SUFFIXES else name).suffix

    @contextmanager
    def ensure_on_disk(self) -> Iterator[Path]:
        """Yield `path`, or else a temporary copy, for formats that need random access."""
        if self.path:
            yield self.path
            return
        with tempfile.TemporaryDirectory() as directory:
            temporary_path = Path(directory, "extracted")
            with temporary_path.open("wb") as stream:
                shutil.copyfileobj(self.stream, stream)
            yield temporary_path


@contextmanager
def translate_file_errors(name: str) -> Iterator[None]:
    """Convert read errors to an `InputFileError` whose one-line message starts with `name`."""
    try:
        yield
    except InputFileError:
        raise
    except UserError as error:
        raise InputFileError(f"{name}: {error}") from error
    except UnicodeError as error:
        raise InputFileError(
            f"{name}: cannot decode the text; specify its encoding, for example "
            "--encoding cp1252 or --encoding shift_jis."
        ) from error
    except (FileNotFoundError, PermissionError) as error:
        raise InputFileError(
            f"{name}: cannot open the file ({error.strerror}); check the path."
        ) from error
    except RecursionError as error:
        raise InputFileError(f"{name}: values are nested too deeply; flatten them.") from error
    except CORRUPTION_ERRORS as error:
        raise InputFileError(
            f"{name}: corrupt file ({error}); save or download it again."
        ) from error


def iterate_files(root: Path) -> Iterator[InputFile]:
    """Yield the decompressed files at or under `root`, in path order and without hidden files.

    A file's stream is closed when the iterator advances.
    """
    for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
        is_explicit = path == root
        if not is_explicit and (not path.is_file() or _is_hidden(path.relative_to(root))):
            continue
        with translate_file_errors(str(path)), path.open("rb", buffering=0) as raw_stream:
            file = _create_input_file(str(path), raw_stream, is_explicit)
            if raw_stream.seekable():  # A pipe cannot be opened a second time.
                file = replace(file, path=path)
            quota = _DecompressionQuota(path.stat().st_size, file)
            yield from _extract_files(file, quota, depth=0)


class _DecompressionQuota:
    """The bytes that one file on disk may decompress to, summed over all members and depths."""

    def __init__(self, file_size: int, unverified_file: InputFile | None = None) -> None:
        self._file_size = file_size
        self._remaining_bytes = max(
            MIN_DECOMPRESSION_QUOTA_BYTES, MAX_COMPRESSION_RATIO * file_size
        )
        self._unverified_file = unverified_file
        self._window_bytes = self._window_start = 0

    def verify_if_suspicious(self, byte_count: int) -> None:
        """Count `byte_count` decompressed bytes, and verify the whole file if the ratio is high.

        Decompressing without parsing reaches the quota a hundred times sooner than an import.
        """
        self._window_bytes += byte_count
        file = self._unverified_file
        if not (file and file.path) or self._window_bytes < RATIO_WINDOW_BYTES:
            return
        compressed_bytes = file.stream.tell() - self._window_start
        self._window_bytes, self._window_start = 0, file.stream.tell()
        if compressed_bytes * SUSPICIOUS_COMPRESSION_RATIO < RATIO_WINDOW_BYTES:
            self._unverified_file = None
            with file.path.open("rb", buffering=0) as raw_stream:
                copy = replace(_create_input_file(file.name, raw_stream, True), path=file.path)
                for member in _extract_files(copy, _DecompressionQuota(self._file_size), depth=0):
                    while member.stream.read(RATIO_WINDOW_BYTES):
                        pass

    def consume_bytes(self, byte_count: int) -> None:
        self._remaining_bytes -= byte_count
        if self._remaining_bytes < 0:
            raise UserError(
                f"the compression ratio exceeds {MAX_COMPRESSION_RATIO}; if you trust the file, "
                "extract it first."
            )


class _QuotaReader(io.RawIOBase):
    """A stream that deducts the bytes it reads from a quota."""

    def __init__(self, source: io.BufferedIOBase, quota: _DecompressionQuota) -> None:
        self._source, self._quota = source, quota

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        byte_count = self._source.readinto(buffer)
        self._quota.consume_bytes(byte_count)
        self._quota.verify_if_suspicious(byte_count)
        return byte_count


def _extract_files(file: InputFile, quota: _DecompressionQuota, depth: int) -> Iterator[InputFile]:
    if depth > MAX_ARCHIVE_DEPTH:
        raise UserError(f"archives are nested over {MAX_ARCHIVE_DEPTH} deep; extract them first.")
    for signature, decompress in DECOMPRESSORS_BY_SIGNATURE.items():
        if file.head.startswith(signature):
            stream = _QuotaReader(decompress(file.stream), quota)
            decompressed_file = _create_input_file(file.name, stream, file.is_explicit)
            yield from _extract_files(decompressed_file, quota, depth + 1)
            return
    if file.head.startswith(ZIP_SIGNATURES):
        yield from _extract_zip_members(file, quota, depth)
    else:
        yield file


def _extract_zip_members(
    file: InputFile, quota: _DecompressionQuota, depth: int
) -> Iterator[InputFile]:
    with file.ensure_on_disk() as path, zipfile.ZipFile(path) as archive:
        members = sorted(archive.infolist(), key=lambda member: member.filename)
        # The declared sizes are reliable, because zipfile never reads beyond them.
        quota.consume_bytes(sum(member.file_size for member in members))
        if "[Content_Types].xml" in archive.namelist():  # An Office document is read as one file.
            yield replace(file, path=path)
            return
        for member in members:
            if member.is_dir() or _is_hidden(PurePath(member.filename)):
                continue
            if member.flag_bits & ZIP_ENCRYPTED_FLAG:
                raise UserError("the archive is password-protected; extract it first.")
            name = f"{file.name}/{member.filename}"
            with translate_file_errors(name), archive.open(member) as stream:
                member_file = _create_input_file(name, stream, is_explicit=False)
                yield from _extract_files(member_file, quota, depth + 1)


def _create_input_file(name: str, raw_stream: Any, is_explicit: bool) -> InputFile:
    stream = io.BufferedReader(raw_stream, HEAD_SIZE_BYTES)
    return InputFile(name, stream, stream.peek(), is_explicit)


def _is_hidden(path: PurePath) -> bool:
    """Return whether `path` is a dotfile, macOS metadata or an Office lock file."""
    return any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
